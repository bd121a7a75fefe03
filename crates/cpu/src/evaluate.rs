//! Folds the ranges of a tally in parallel, and combines them in key order.

use bineval_core::fold::{Everything, Fold, Plan, RocArea, Walk};
use bineval_core::tally::{Range, Scratch, Tally};
use bineval_core::{Error, Evaluation, Settings};
use rayon::prelude::*;

use crate::Isa;
use crate::pool::Pool;

pub fn evaluate(tally: &mut Tally, score: &str, settings: &Settings, isa: Isa) -> Result<Evaluation, Error> {
    let (plan, ranges) = prepare(tally, settings)?;
    Ok(fold::<Everything>(&plan, &ranges, isa).evaluation(&plan, score, &ranges))
}

/// `None` unless both classes have weight.
pub fn roc_auc(tally: &mut Tally, isa: Isa) -> Result<Option<f64>, Error> {
    let (plan, ranges) = prepare(tally, &Settings::default())?;
    Ok(fold::<RocArea>(&plan, &ranges, isa).auc(&plan))
}

fn prepare<'a>(tally: &'a mut Tally, settings: &Settings) -> Result<(Plan, Vec<Range<'a>>), Error> {
    let census = tally.census();
    let sides: Vec<_> = tally.sides().map(|(_, side)| side).collect();
    sides.into_par_iter().with_max_len(1).for_each(|side| side.seal());
    let ranges = tally.ranges();
    let masses: Vec<_> = ranges.par_iter().map(Range::masses).collect();
    Ok((Plan::new(settings, census, &masses)?, ranges))
}

fn fold<F: Fold>(plan: &Plan, ranges: &[Range], isa: Isa) -> F {
    let scratches = Pool::<Scratch>::new();
    let fold_range = |(index, range): (usize, &Range)| {
        let mut walk = Walk::<F>::new(plan, index);
        scratches.with(|scratch| {
            isa.run(
                #[inline(always)]
                || {
                    range.for_each_block(
                        scratch,
                        #[inline(always)]
                        |block| walk.add(block),
                    );
                },
            );
        });
        walk.fold
    };
    // Ranges differ in size a thousandfold, so each is its own task.
    let folds: Vec<F> = ranges.par_iter().enumerate().with_max_len(1).map(fold_range).collect();
    folds.into_iter().fold(F::default(), |mut upper, lower| {
        upper.combine(plan, lower);
        upper
    })
}

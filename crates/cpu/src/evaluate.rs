//! Folds the ranges of a tally in parallel, and combines them in key order.

use bineval_core::fold::{Everything, Fold, Plan, RocArea, Walk};
use bineval_core::tally::{Range, Scratch, Tally};
use bineval_core::{Error, Evaluation, Settings};
use rayon::prelude::*;

use crate::Isa;
use crate::pool::Pool;

pub fn evaluate(tally: &mut Tally, score: &str, settings: &Settings, isa: Isa) -> Result<Evaluation, Error> {
    let (plan, ranges) = prepare(tally, settings)?;
    fold::<Everything>(&plan, &ranges, isa)?.evaluation(&plan, score, &ranges)
}

/// `None` unless both classes have weight.
pub fn roc_auc(tally: &mut Tally, isa: Isa) -> Result<Option<f64>, Error> {
    let (plan, ranges) = prepare(tally, &Settings::default())?;
    Ok(fold::<RocArea>(&plan, &ranges, isa)?.auc(&plan))
}

fn prepare<'a>(tally: &'a mut Tally, settings: &Settings) -> Result<(Plan, Vec<Range<'a>>), Error> {
    let census = tally.census();
    let ranges = tally.ranges();
    let masses = ranges.par_iter().map(Range::masses).collect::<Result<Vec<_>, _>>()?;
    Ok((Plan::new(settings, census, &masses)?, ranges))
}

fn fold<F: Fold>(plan: &Plan, ranges: &[Range], isa: Isa) -> Result<F, Error> {
    let scratches = Pool::<Scratch>::new();
    let fold_range = |(index, range): (usize, &Range)| {
        let mut walk = Walk::<F>::new(plan, index);
        scratches.try_with(|scratch| {
            isa.run(
                #[inline(always)]
                || {
                    range.for_each_block(
                        scratch,
                        #[inline(always)]
                        |block| walk.add(block),
                    )
                },
            )
        })?;
        Ok(walk.fold)
    };
    // Ranges differ in size a thousandfold, so each is its own task.
    let folds =
        ranges.par_iter().enumerate().with_max_len(1).map(fold_range).collect::<Result<Vec<F>, Error>>()?;
    let mut whole = F::default();
    folds.into_iter().for_each(|lower| whole.combine(plan, lower));
    Ok(whole)
}

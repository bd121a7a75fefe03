//! Folds the ranges of a tally in parallel, and combines them in key order.

use bineval_core::fold::{Everything, Fold, Plan, RocArea, Walk};
use bineval_core::tally::{Range, Scratch, Tallied, Tally};
use bineval_core::{Error, Evaluation, Masses, Settings};
use rayon::prelude::*;

use crate::Isa;
use crate::pool::Pool;

/// Answers questions about any number of tallies, from any thread.
pub struct Evaluator<'a> {
    settings: &'a Settings,
    pub(crate) isa: Isa,
    pub(crate) scratches: Pool<Scratch>,
}

impl<'a> Evaluator<'a> {
    pub fn new(settings: &'a Settings, isa: Isa) -> Self {
        Self { settings, isa, scratches: Pool::new() }
    }

    pub fn plan(&self, tallied: &Tallied) -> Result<Plan, Error> {
        let masses = map_ranges(&tallied.ranges, |_, range| range.masses())?;
        Plan::new(self.settings, tallied.census, &masses)
    }

    pub fn evaluate(&self, plan: &Plan, tallied: &Tallied, score: &str) -> Result<Evaluation, Error> {
        self.fold::<Everything>(plan, &tallied.ranges)?.evaluation(plan, score, &tallied.ranges)
    }

    /// The weight of each class, and the area unless either has none.
    pub fn roc_auc(&self, tallied: &Tallied) -> Result<(Masses, Option<f64>), Error> {
        let plan = self.plan(tallied)?;
        let area = self.combined(
            &plan,
            &tallied.ranges,
            #[inline(always)]
            |index, range, scratch| RocArea::of_range(&plan, index, range, scratch),
        )?;
        Ok((plan.total, area.auc(&plan)))
    }

    pub fn fold<F: Fold>(&self, plan: &Plan, ranges: &[Range]) -> Result<F, Error> {
        self.combined(
            plan,
            ranges,
            #[inline(always)]
            |index, range, scratch| Walk::over(plan, index, range, scratch),
        )
    }

    fn combined<F: Fold>(
        &self,
        plan: &Plan,
        ranges: &[Range],
        fold: impl Fn(usize, &Range, &mut Scratch) -> Result<F, Error> + Sync,
    ) -> Result<F, Error> {
        let folds = map_ranges(ranges, |index, range| {
            self.scratches.try_with(|scratch| {
                self.isa.run(
                    #[inline(always)]
                    || fold(index, range, scratch),
                )
            })
        })?;
        let mut whole = F::default();
        folds.into_iter().for_each(|lower| whole.combine(plan, lower));
        Ok(whole)
    }
}

/// Every metric of one tally.
pub fn evaluate(tally: &mut Tally, score: &str, settings: &Settings, isa: Isa) -> Result<Evaluation, Error> {
    let (evaluator, tallied) = (Evaluator::new(settings, isa), tally.tallied());
    evaluator.evaluate(&evaluator.plan(&tallied)?, &tallied, score)
}

/// Flat ranges stay on the calling thread. It is one of many with a small tally each, and were it
/// to wait for others it would take up another tally, with no bound on the memory of them all.
pub(crate) fn map_ranges<R: Send>(
    ranges: &[Range],
    work: impl Fn(usize, &Range) -> Result<R, Error> + Sync,
) -> Result<Vec<R>, Error> {
    let work = |(index, range)| work(index, range);
    if ranges.first().is_none_or(Range::is_flat) {
        return ranges.iter().enumerate().map(work).collect();
    }
    // Ranges differ in size a thousandfold, so each is its own task.
    ranges.par_iter().enumerate().with_max_len(1).map(work).collect()
}

//! Folds the ranges of a tally in parallel, and combines them in key order.

use bineval_core::fold::{AllMetrics, Fold, Plan, RocArea, Walk};
use bineval_core::tally::{ScoreRange, Scratch, Tally, TallyView};
use bineval_core::{ClassWeights, Error, Evaluation, Settings};
use rayon::prelude::*;

use crate::Isa;
use crate::scratch_pool::ScratchPool;

/// Answers questions about any number of tallies, from any thread.
pub struct Evaluator<'a> {
    settings: &'a Settings,
    pub(crate) isa: Isa,
    pub(crate) scratches: ScratchPool<Scratch>,
}

impl<'a> Evaluator<'a> {
    pub fn new(settings: &'a Settings, isa: Isa) -> Self {
        Self { settings, isa, scratches: ScratchPool::new() }
    }

    pub fn plan(&self, view: &TallyView) -> Result<Plan, Error> {
        let class_weights = map_ranges(&view.ranges, |_, range| range.class_weights())?;
        Plan::new(self.settings, view.row_counts, &class_weights)
    }

    pub fn evaluate(&self, plan: &Plan, view: &TallyView, score: &str) -> Result<Evaluation, Error> {
        self.fold::<AllMetrics>(plan, &view.ranges)?.evaluation(plan, score, &view.ranges)
    }

    /// The weight of each class, and the area unless either has none.
    pub fn roc_auc(&self, view: &TallyView) -> Result<(ClassWeights, Option<f64>), Error> {
        let plan = self.plan(view)?;
        let area = self.combined(
            &plan,
            &view.ranges,
            #[inline(always)]
            |index, range, scratch| RocArea::of_range(&plan, index, range, scratch),
        )?;
        Ok((plan.total, area.auc(&plan)))
    }

    pub fn fold<F: Fold>(&self, plan: &Plan, ranges: &[ScoreRange]) -> Result<F, Error> {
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
        ranges: &[ScoreRange],
        fold: impl Fn(usize, &ScoreRange, &mut Scratch) -> Result<F, Error> + Sync,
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
    let (evaluator, view) = (Evaluator::new(settings, isa), tally.view());
    evaluator.evaluate(&evaluator.plan(&view)?, &view, score)
}

/// Flat ranges stay on the calling thread. It is one of many with a small tally each, and were it
/// to wait for others it would take up another tally, with no bound on the memory of them all.
pub(crate) fn map_ranges<R: Send>(
    ranges: &[ScoreRange],
    work: impl Fn(usize, &ScoreRange) -> Result<R, Error> + Sync,
) -> Result<Vec<R>, Error> {
    let work = |(index, range)| work(index, range);
    if ranges.first().is_none_or(ScoreRange::is_flat) {
        return ranges.iter().enumerate().map(work).collect();
    }
    // Ranges differ in size a thousandfold, so each is its own task.
    ranges.par_iter().enumerate().with_max_len(1).map(work).collect()
}

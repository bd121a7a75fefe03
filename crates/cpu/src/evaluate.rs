//! Folds the ranges of a tally in parallel, and combines them in key order.

use bineval_core::fold::{AllMetrics, Fold, Plan, RocArea, Walk};
use bineval_core::tally::{ScoreRange, Scratch, TallyView};
use bineval_core::{Block, Error};
use bineval_model::{Cancellation, ClassWeights, Measurements, Settings};
use rayon::prelude::*;

use crate::Isa;
use crate::scratch_pool::ScratchPool;

/// The folds that wait to be combined may take this much. Scores of any bits make 65,536 ranges.
const WAITING_FOLD_BYTES: usize = 8 << 20;

/// Answers questions about any number of tallies, from any thread.
pub struct Evaluator<'a> {
    pub settings: &'a Settings,
    pub(crate) isa: Isa,
    pub(crate) scratches: ScratchPool<Scratch>,
    cancellation: Cancellation,
}

impl<'a> Evaluator<'a> {
    pub fn new(settings: &'a Settings, isa: Isa, cancellation: Cancellation) -> Self {
        Self { settings, isa, scratches: ScratchPool::new(), cancellation }
    }

    pub fn plan(&self, view: &TallyView) -> Result<Plan, Error> {
        self.plan_under(self.settings, view)
    }

    /// For a score whose thresholds or direction are its own.
    pub fn plan_under(&self, settings: &Settings, view: &TallyView) -> Result<Plan, Error> {
        let class_weights = self.map_ranges(&view.ranges, |_, range| range.class_weights())?;
        Plan::new(settings, view.row_counts, &class_weights)
    }

    pub fn measure(&self, plan: &Plan, view: &TallyView) -> Result<Measurements, Error> {
        self.fold::<AllMetrics>(plan, &view.ranges)?.measurements(plan, &view.ranges)
    }

    /// The weight of each class, and the area unless either has none.
    pub fn roc_auc(&self, view: &TallyView) -> Result<(ClassWeights, Option<f64>), Error> {
        let plan = self.plan(view)?;
        let area = self.combined(&plan, &view.ranges, |index, range| {
            self.scratches.try_with(|scratch| {
                self.isa.run(
                    #[inline(always)]
                    || RocArea::of_range(&plan, index, range, scratch),
                )
            })
        })?;
        Ok((plan.total, area.auc(&plan)))
    }

    pub fn fold<F: Fold>(&self, plan: &Plan, ranges: &[ScoreRange]) -> Result<F, Error> {
        self.combined(plan, ranges, |index, range| self.fold_range(plan, index, range, &mut |_| ()))
    }

    /// `also` is shown each block of the range.
    pub(crate) fn fold_range<F: Fold>(
        &self,
        plan: &Plan,
        index: usize,
        range: &ScoreRange,
        also: &mut dyn FnMut(&Block),
    ) -> Result<F, Error> {
        self.scratches.try_with(|scratch| {
            self.isa.run(
                #[inline(always)]
                || Walk::over(plan, index, range, scratch, also),
            )
        })
    }

    fn combined<F: Fold>(
        &self,
        plan: &Plan,
        ranges: &[ScoreRange],
        fold: impl Fn(usize, &ScoreRange) -> Result<F, Error> + Sync,
    ) -> Result<F, Error> {
        let mut whole = F::default();
        self.map_ranges_in_turns(ranges, self.folds_at_once::<F>(), fold, |lower| {
            whole.combine(plan, lower);
            Ok(())
        })?;
        Ok(whole)
    }

    pub(crate) fn folds_at_once<F>(&self) -> usize {
        // A fold has up to two sums for each class between any two thresholds.
        let Settings { thresholds, at, .. } = self.settings;
        let fold_bytes = size_of::<F>() + 80 * (thresholds.len() + at.len());
        (WAITING_FOLD_BYTES / fold_bytes).max(256)
    }

    /// Gives `take` what `work` makes of each range, in order. No more than `at_once` wait for it.
    pub(crate) fn map_ranges_in_turns<R: Send>(
        &self,
        ranges: &[ScoreRange],
        at_once: usize,
        work: impl Fn(usize, &ScoreRange) -> Result<R, Error> + Sync,
        mut take: impl FnMut(R) -> Result<(), Error>,
    ) -> Result<(), Error> {
        for (turn, ranges) in ranges.chunks(at_once).enumerate() {
            let results = self.map_ranges(ranges, |index, range| work(turn * at_once + index, range))?;
            results.into_iter().try_for_each(&mut take)?;
        }
        Ok(())
    }

    /// Flat ranges stay on the calling thread. It is one of many with a small tally each, and were it
    /// to wait for others it would take up another tally, with no bound on the memory of them all.
    pub(crate) fn map_ranges<R: Send>(
        &self,
        ranges: &[ScoreRange],
        work: impl Fn(usize, &ScoreRange) -> Result<R, Error> + Sync,
    ) -> Result<Vec<R>, Error> {
        let work = |(index, range)| {
            self.cancellation.check()?;
            work(index, range)
        };
        if are_flat(ranges) {
            return ranges.iter().enumerate().map(work).collect();
        }
        // Ranges differ in size a thousandfold, so each is its own task.
        ranges.par_iter().enumerate().with_max_len(1).map(work).collect()
    }
}

pub(crate) fn are_flat(ranges: &[ScoreRange]) -> bool {
    ranges.first().is_none_or(ScoreRange::is_flat)
}

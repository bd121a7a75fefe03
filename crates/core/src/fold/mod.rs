//! Metrics as folds over blocks of distinct scores.
//!
//! A range of keys is folded alone, knowing only the weight above it and the totals. Folds of
//! neighbouring ranges then combine, from the highest scores down. Everything on the per-block path
//! is inlined, so that a backend can compile it once for each instruction set.

mod best;
mod block_losses;
mod calibration;
mod correction;
mod finish;
pub(crate) mod influence;
mod logarithm;
pub(crate) mod losses;
mod moments;
mod objective;
mod plan;
mod power_sums;
mod probability;
mod ranking;
mod spread;
mod thresholds;
mod weighting;

use bineval_model::ClassWeights;
pub(crate) use correction::Correction;
pub use plan::Plan;
pub(crate) use plan::ROUNDING_SLACK;
pub use probability::ProbabilitySums;
pub use ranking::RocArea;
pub use spread::SampleSizes;
pub(crate) use spread::Spreads;

use crate::sum::ClassWeightSum;
use crate::tally::{ScoreRange, Scratch};
use crate::{Block, Error};

/// A summary of consecutive distinct scores.
pub trait Fold: Default + Send {
    /// `above` is the weight at all higher scores.
    fn add(&mut self, plan: &Plan, above: ClassWeights, block: &Block);

    /// Takes in the summary of the scores just below this one's.
    fn combine(&mut self, plan: &Plan, lower: Self);
}

/// Feeds a fold the blocks of one range, keeping track of the weight above them.
pub struct Walk<'a, F> {
    plan: &'a Plan,
    above: ClassWeightSum,
    pub fold: F,
}

impl<'a, F: Fold> Walk<'a, F> {
    pub fn new(plan: &'a Plan, range: usize) -> Self {
        Self { plan, above: plan.above[range].into(), fold: F::default() }
    }

    /// The fold of the plan's range number `index`. `also` is shown each block too.
    #[inline(always)]
    pub fn over(
        plan: &'a Plan,
        index: usize,
        range: &ScoreRange,
        scratch: &mut Scratch,
        also: &mut dyn FnMut(&Block),
    ) -> Result<F, Error> {
        let mut walk = Self::new(plan, index);
        range.for_each_block(
            scratch,
            plan.block_sums(),
            #[inline(always)]
            |block| {
                if plan.needs_squares() {
                    plan.weighting.scale_squares(block);
                }
                plan.weighting.scale_block(block);
                let block = &*block;
                walk.add(block);
                also(block);
            },
        )?;
        Ok(walk.fold)
    }

    #[inline(always)]
    pub fn add(&mut self, block: &Block) {
        self.fold.add(self.plan, self.above.value(), block);
        self.above += block.total();
    }
}

/// All that a full report needs.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct AllMetrics {
    roc_area: RocArea,
    partial_area: ranking::PartialArea,
    precision: ranking::PrecisionSum,
    equal_error_rate: ranking::EqualErrorRate,
    probability: ProbabilitySums,
    rank_spreads: spread::RankSpreads,
    thresholds: thresholds::Thresholds,
    best: best::Leaders,
}

impl AllMetrics {
    pub fn probability(&self) -> &ProbabilitySums {
        &self.probability
    }
}

impl Fold for AllMetrics {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, above: ClassWeights, block: &Block) {
        self.roc_area.add(plan, above, block);
        self.partial_area.add(plan, above, block);
        self.precision.add(plan, above, block);
        self.equal_error_rate.add(plan, above, block);
        self.probability.add(plan, above, block);
        self.rank_spreads.add(plan, above, block);
        self.thresholds.add(plan, above, block);
        self.best.add(plan, above, block);
    }

    fn combine(&mut self, plan: &Plan, lower: Self) {
        self.roc_area.combine(plan, lower.roc_area);
        self.partial_area.combine(plan, lower.partial_area);
        self.precision.combine(plan, lower.precision);
        self.equal_error_rate.combine(plan, lower.equal_error_rate);
        self.probability.combine(plan, lower.probability);
        self.rank_spreads.combine(plan, lower.rank_spreads);
        self.thresholds.combine(plan, lower.thresholds);
        self.best.combine(plan, lower.best);
    }
}

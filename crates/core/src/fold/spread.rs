//! Standard errors: DeLong's for ROC AUC, and that of a weighted mean for log loss and Brier.

use bineval_model::{ClassWeights, Metric};

use super::moments::Moments;
use super::{Fold, Plan};
use crate::tally::{ScoreRange, rows_between};
use crate::{Block, Error};

/// Outside this span of class weights, the squares of row weights may overflow or vanish.
const SAMPLING_WEIGHT_SPAN: std::ops::RangeInclusive<f64> = 1e-130..=1e130;

/// The share of the other class that a row at one score of a block is rightly ordered against, with ties as half.
/// ROC AUC is the mean over either class.
#[inline(always)]
pub(crate) fn placement(plan: &Plan, above: ClassWeights, block: &Block, positive: bool, i: usize) -> f64 {
    if positive {
        1.0 - (above.negative + block.through(i).negative - 0.5 * block.negative[i]) * plan.rate.negative
    } else {
        (above.positive + block.through(i).positive - 0.5 * block.positive[i]) * plan.rate.positive
    }
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct PlacementSpread(pub(super) [Moments; 2]);

impl Fold for PlacementSpread {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, above: ClassWeights, block: &Block) {
        if plan.critical_value.is_some() {
            let weights = plan.variance_weights(block);
            self.0[0].add(
                weights[0],
                #[inline(always)]
                |i| placement(plan, above, block, false, i),
            );
            self.0[1].add(
                weights[1],
                #[inline(always)]
                |i| placement(plan, above, block, true, i),
            );
        }
    }

    fn combine(&mut self, _: &Plan, lower: Self) {
        self.0.iter_mut().zip(lower.0).for_each(|(ours, theirs)| ours.combine(theirs));
    }
}

/// The spread of one model's terms, or of the row-wise differences between two models' terms.
#[derive(Clone, Copy, Default)]
pub(crate) struct Spreads {
    pub(crate) placements: [Moments; 2],
    pub(crate) log_loss: Moments,
    pub(crate) brier: Moments,
}

/// How many independent rows each class stands for, negative first.
#[derive(Clone, Copy)]
pub struct SampleSizes([f64; 2]);

impl SampleSizes {
    /// The error says why there can be no intervals.
    pub fn of(plan: &Plan, ranges: &[ScoreRange]) -> Result<Result<Self, &'static str>, Error> {
        Self::counting(plan, |positive| rows_between(ranges, positive, f64::NEG_INFINITY, f64::INFINITY))
    }

    /// `rows` gives the number of a class's rows that have any weight.
    pub(super) fn counting(
        plan: &Plan,
        rows: impl Fn(bool) -> Result<u64, Error>,
    ) -> Result<Result<Self, &'static str>, Error> {
        let mut sizes = [plan.total.negative, plan.total.positive];
        if plan.has_sampling_weights() {
            if sizes.iter().any(|weight| *weight > 0.0 && !SAMPLING_WEIGHT_SPAN.contains(weight)) {
                return Ok(Err(
                    "Intervals are undefined: rescale the weights to total between 1e-130 and 1e130.",
                ));
            }
            for (size, positive) in sizes.iter_mut().zip([false, true]) {
                *size = rows(positive)? as f64;
            }
        }
        Ok(match sizes.iter().all(|&size| size >= 2.0) {
            true => Ok(Self(sizes)),
            false => Err("Intervals are undefined: a class has fewer than two rows."),
        })
    }
}

impl Spreads {
    /// Empty for a metric that has no standard error.
    pub(crate) fn of(&self, metric: Metric) -> &[Moments] {
        match metric {
            Metric::RocAuc => &self.placements,
            Metric::LogLoss => std::slice::from_ref(&self.log_loss),
            Metric::Brier => std::slice::from_ref(&self.brier),
            _ => &[],
        }
    }

    /// `value` is the metric itself.
    pub(crate) fn standard_error(
        &self,
        plan: &Plan,
        sizes: SampleSizes,
        metric: Metric,
        value: f64,
    ) -> Option<f64> {
        let variance = |moments: Moments, size: f64, weight: f64| {
            size / (size - 1.0) * (moments.squares_around(value) / weight / weight)
        };
        let [negatives, positives] = sizes.0;
        let total = plan.total;
        let variance = match *self.of(metric) {
            [negative, positive] => {
                variance(negative, negatives, total.negative) + variance(positive, positives, total.positive)
            }
            [pooled] => variance(pooled, negatives + positives, total.total()),
            _ => return None,
        };
        (value.is_finite() && variance.is_finite()).then(|| variance.sqrt())
    }
}

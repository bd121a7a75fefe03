//! What follows from the ROC and precision-recall curves: their areas, and the equal error rate.

use bineval_model::ClassWeights;

use super::{Fold, Plan, Walk};
use crate::lanes::sum;
use crate::sum::Sum;
use crate::tally::{HalfPairs, Known, ScoreRange, Scratch};
use crate::{Block, Error};

/// Converts an unweighted mass, which is a whole number of rows.
#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "counts are whole and at most 2^53")]
pub(super) fn whole(count: f64) -> u128 {
    u128::from(count as u64)
}

/// ROC AUC: P(positive > negative) + P(tie) / 2.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct RocArea {
    /// Unweighted: 2 for each pair in the right order and 1 for each tie, exactly.
    half_pairs: u128,
    /// Weighted: the area itself.
    area: Sum,
}

impl Fold for RocArea {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, above: ClassWeights, block: &Block) {
        if plan.row_counts.weighted {
            self.area += sum(|i| {
                let height = above.positive + block.through(i).positive - 0.5 * block.positive[i];
                (block.negative[i] * plan.rate.negative) * (height * plan.rate.positive)
            });
            return;
        }
        let total = block.total();
        self.half_pairs += 2 * whole(above.positive) * whole(total.negative);
        if total.positive * total.negative < (1u64 << 52) as f64 {
            // No partial sum reaches 2^53, so float64 is exact.
            self.half_pairs +=
                whole(sum(|i| block.negative[i] * (2.0 * block.through(i).positive - block.positive[i])));
        } else {
            for i in 0..block.len {
                self.half_pairs += whole(block.negative[i])
                    * (2 * whole(block.through(i).positive) - whole(block.positive[i]));
            }
        }
    }

    fn combine(&mut self, _: &Plan, lower: Self) {
        self.half_pairs += lower.half_pairs;
        self.area += lower.area.value();
    }
}

impl RocArea {
    /// What a fold of the plan's range number `index` would give, mostly without putting it in order.
    #[inline(always)]
    pub fn of_range(
        plan: &Plan,
        index: usize,
        range: &ScoreRange,
        scratch: &mut Scratch,
    ) -> Result<Self, Error> {
        // The shortcut reads weights as they were counted.
        if plan.weighting.negative_factor.is_some() || plan.weighting.holds_trials {
            return Walk::over(plan, index, range, scratch, &mut |_| ());
        }
        let above = plan.above[index].positive;
        let own = plan.within[index];
        let weighted = plan.row_counts.weighted;
        let mut area = Self::default();
        let known = Known {
            own,
            rates: weighted.then_some(plan.rate),
            has_wide_scores: plan.row_counts.has_wide_scores,
        };
        match range.half_pairs(scratch, known)? {
            Some(HalfPairs::Counted(half_pairs)) => area.half_pairs = half_pairs,
            Some(HalfPairs::Weighed(half_pairs)) => area.area += half_pairs / 2.0,
            None => return Walk::over(plan, index, range, scratch, &mut |_| ()),
        }
        match weighted {
            true => area.area += (above * plan.rate.positive) * (own.negative * plan.rate.negative),
            false => area.half_pairs += 2 * whole(above) * whole(own.negative),
        }
        Ok(area)
    }

    pub fn auc(&self, plan: &Plan) -> Option<f64> {
        plan.total.has_both_classes().then(|| match plan.row_counts.weighted {
            true => self.area.value().min(1.0),
            false => {
                self.half_pairs as f64 / (2 * whole(plan.total.positive) * whole(plan.total.negative)) as f64
            }
        })
    }
}

/// The mean height of the ROC curve from FPR 0 to `max_fpr`.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct PartialArea(pub(super) Sum);

impl Fold for PartialArea {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, above: ClassWeights, block: &Block) {
        let Some(limit) = plan.settings.max_fpr else { return };
        if above.negative * plan.rate.negative >= limit {
            return;
        }
        self.0 += sum(|i| {
            let before = if i == 0 { above } else { above + block.through(i - 1) };
            let step = block.negative[i] * plan.rate.negative;
            let width = (limit - before.negative * plan.rate.negative).min(step);
            // A tie of both classes is a slope, and the limit may cut it.
            let height = before.positive + 0.5 * block.positive[i] * (width / step);
            if width > 0.0 { width / limit * (height * plan.rate.positive) } else { 0.0 }
        });
    }

    fn combine(&mut self, _: &Plan, lower: Self) {
        self.0 += lower.0.value();
    }
}

/// Average precision, times the positive weight.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct PrecisionSum(pub(super) Sum);

impl Fold for PrecisionSum {
    #[inline(always)]
    fn add(&mut self, _: &Plan, above: ClassWeights, block: &Block) {
        self.0 += sum(|i| {
            let flagged = above + block.through(i);
            block.positive[i] * (flagged.positive / flagged.total())
        });
    }

    fn combine(&mut self, _: &Plan, lower: Self) {
        self.0 += lower.0.value();
    }
}

/// The false positive rate where it first reaches the false negative rate, along straight lines between points.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct EqualErrorRate(pub(super) Option<f64>);

impl Fold for EqualErrorRate {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, above: ClassWeights, block: &Block) {
        if self.0.is_some() {
            return;
        }
        // Dividing, so that a rate of all the rows is exactly 1.
        let fpr = |flagged: ClassWeights| flagged.negative / plan.total.negative;
        let lead = |flagged: ClassWeights| 1.0 - flagged.positive / plan.total.positive - fpr(flagged);
        if lead(above + block.total()) <= 0.0 {
            let step = (0..block.len).take_while(|&i| lead(above + block.through(i)) > 0.0).count();
            let before = if step == 0 { above } else { above + block.through(step - 1) };
            let after = above + block.through(step);
            let share = if lead(before) > 0.0 { lead(before) / (lead(before) - lead(after)) } else { 0.0 };
            self.0 = Some(fpr(before) + share * (fpr(after) - fpr(before)));
        }
    }

    fn combine(&mut self, _: &Plan, lower: Self) {
        self.0 = self.0.or(lower.0);
    }
}

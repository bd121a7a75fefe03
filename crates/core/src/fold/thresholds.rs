//! Confusion matrices at the requested thresholds, from the weight between each and the next.
//!
//! Both sides of a threshold are summed. Taking one from the total would leave a weighted cell that
//! should be 0 at 1e-16 of the total, and its undefined rates defined.

use bineval_model::{ClassWeights, Point};

use super::{Fold, Plan};
use crate::Block;
use crate::sum::{ClassWeightSum, running_sums};

/// The weight in each segment met so far. Segment `n` lies below `n` thresholds.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Segments(Vec<(usize, ClassWeightSum)>);

impl Fold for Segments {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, _: ClassWeights, block: &Block) {
        let segment = |score: f64| plan.cuts.partition_point(|&cut| cut > score);
        if segment(block.highest()) == segment(block.lowest()) {
            return self.put(segment(block.highest()), block.total());
        }
        for (segment, stretch) in block.stretches(|i| segment(block.scores[i])) {
            self.put(segment, block.sum_of(stretch));
        }
    }

    fn combine(&mut self, _: &Plan, lower: Self) {
        lower.0.into_iter().for_each(|(segment, class_weights)| self.put(segment, class_weights.value()));
    }
}

impl Segments {
    #[inline(always)]
    fn put(&mut self, segment: usize, class_weights: ClassWeights) {
        if self.0.last().is_none_or(|&(last, _)| last != segment) {
            self.0.push((segment, ClassWeightSum::default()));
        }
        let last = self.0.len() - 1;
        self.0[last].1 += class_weights;
    }

    /// A point for each threshold, in the order they were asked for.
    pub(super) fn points(&self, plan: &Plan) -> Vec<Point> {
        let class_weights = || self.0.iter().map(|(_, class_weights)| class_weights.value());
        let from_top = running_sums(class_weights());
        let from_bottom = running_sums(class_weights().rev());
        let point = |&threshold: &f64| {
            let cut = plan.cut(threshold);
            let higher_cuts = plan.cuts.partition_point(|&other| other > cut);
            let flagged = self.0.partition_point(|&(segment, _)| segment <= higher_cuts);
            plan.point(threshold, from_top[flagged], from_bottom[self.0.len() - flagged])
        };
        plan.settings.requested_thresholds().iter().map(point).collect()
    }
}

//! Confusion matrices at the requested thresholds, from the weight between each and the next.
//!
//! Both sides of a threshold are summed. Taking one from the total would leave a weighted cell that
//! should be 0 at 1e-16 of the total, and its undefined rates defined.

use bineval_model::{Cells, ClassWeights, Point};

use super::{Fold, Plan};
use crate::Block;
use crate::lanes::sum;
use crate::sum::{ClassWeightSum, running_sums};

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Thresholds {
    weights: Segments,
    /// Empty unless intervals need the squares of weights.
    squares: Segments,
}

/// A sum for each segment met so far. Segment `n` lies below `n` thresholds.
#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Segments(Vec<(usize, ClassWeightSum)>);

impl Fold for Thresholds {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, _: ClassWeights, block: &Block) {
        let segment = |score: f64| plan.cuts.partition_point(|&cut| cut > score);
        let has_squares = plan.needs_squares();
        let [negative, positive] = &block.squares;
        if segment(block.highest()) == segment(block.lowest()) {
            self.weights.put(segment(block.highest()), block.total());
            if has_squares {
                let squares = ClassWeights { positive: sum(|i| positive[i]), negative: sum(|i| negative[i]) };
                self.squares.put(segment(block.highest()), squares);
            }
            return;
        }
        for (segment, stretch) in block.stretches(|i| segment(block.scores[i])) {
            if has_squares {
                let [negative, positive] =
                    [negative, positive].map(|squares| squares[stretch.clone()].iter().sum());
                self.squares.put(segment, ClassWeights { positive, negative });
            }
            self.weights.put(segment, block.sum_of(stretch));
        }
    }

    fn combine(&mut self, _: &Plan, lower: Self) {
        for (ours, theirs) in [(&mut self.weights, lower.weights), (&mut self.squares, lower.squares)] {
            theirs
                .0
                .into_iter()
                .for_each(|(segment, class_weights)| ours.put(segment, class_weights.value()));
        }
    }
}

impl Thresholds {
    /// A point for each threshold, in the order they were asked for.
    pub(super) fn points(&self, plan: &Plan) -> Vec<Point> {
        let sides = plan.settings.requested_thresholds().iter().zip(self.weights.sides(plan));
        sides.map(|(&threshold, [flagged, passed])| plan.point(threshold, flagged, passed)).collect()
    }

    /// For each of those, what the rows of each cell count for in a variance.
    pub(super) fn variance_weights(&self, plan: &Plan) -> impl Iterator<Item = Cells> {
        let segments = if plan.has_sampling_weights() { &self.squares } else { &self.weights };
        segments
            .sides(plan)
            .map(|[flagged, passed]| [flagged.positive, flagged.negative, passed.positive, passed.negative])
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

    /// For each requested threshold, the sums at or above it and below it.
    fn sides(&self, plan: &Plan) -> impl Iterator<Item = [ClassWeights; 2]> {
        let class_weights = || self.0.iter().map(|(_, class_weights)| class_weights.value());
        let from_top = running_sums(class_weights());
        let from_bottom = running_sums(class_weights().rev());
        plan.settings.requested_thresholds().iter().map(move |&threshold| {
            let cut = plan.cut(threshold);
            let higher_cuts = plan.cuts.partition_point(|&other| other > cut);
            let flagged = self.0.partition_point(|&(segment, _)| segment <= higher_cuts);
            [from_top[flagged], from_bottom[self.0.len() - flagged]]
        })
    }
}

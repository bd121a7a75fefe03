//! Expected calibration error, over bins of equal weight that never split a distinct score.

use bineval_model::{ClassWeights, RawPoint};

use crate::Block;
use crate::lanes::Lane;
use crate::sum::{ClassWeightSum, Sum};

const BINS: usize = 20;
/// Keeps a score that lies exactly on an edge from changing bins with the order of summation.
const EDGE_NUDGE: f64 = 1e-9;

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Calibration([Bin; BINS]);

#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
struct Bin {
    observed: ClassWeightSum,
    /// The positive weight that the scores predict.
    expected: Sum,
    lowest: Option<f64>,
}

impl Bin {
    /// Takes scores lower than those that it has.
    #[inline(always)]
    fn add(&mut self, observed: ClassWeights, expected: f64, lowest: Option<f64>) {
        self.observed += observed;
        self.expected += expected;
        self.lowest = lowest.or(self.lowest);
    }
}

impl Calibration {
    /// `expected` is the block's sum of weight times probability.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        total: ClassWeights,
        above: ClassWeights,
        block: &Block,
        probabilities: &Lane,
        expected: f64,
    ) {
        #[expect(clippy::cast_possible_truncation, reason = "a bin is the whole part")]
        let bin = |i: usize| {
            let below = total.total() - (above + block.through(i)).total();
            let middle = (below + 0.5 * block.at(i).total()) / total.total();
            ((BINS as f64 * middle + EDGE_NUDGE) as usize).min(BINS - 1)
        };
        if bin(0) == bin(block.len - 1) {
            self.0[bin(0)].add(block.total(), expected, Some(block.lowest()));
            return;
        }
        for (bin, stretch) in block.stretches(bin) {
            let expected = stretch.clone().map(|i| block.at(i).total() * probabilities[i]).sum();
            let lowest = block.scores[stretch.end - 1];
            self.0[bin].add(block.sum_of(stretch), expected, Some(lowest));
        }
    }

    pub(super) fn combine(&mut self, lower: &Self) {
        for (ours, theirs) in self.0.iter_mut().zip(lower.0) {
            ours.add(theirs.observed.value(), theirs.expected.value(), theirs.lowest);
        }
    }

    pub(super) fn sum_of_gaps(&self) -> f64 {
        self.0.iter().map(|bin| (bin.observed.value().positive - bin.expected.value()).abs()).sum()
    }

    /// The bins that have weight, highest first.
    pub(crate) fn points(&self) -> impl Iterator<Item = RawPoint> {
        self.0.iter().rev().filter_map(|bin| {
            let observed = bin.observed.value().positive;
            let weight = bin.observed.value().total();
            Some([bin.lowest?, (bin.expected.value() / weight).min(1.0), observed / weight, weight])
        })
    }
}

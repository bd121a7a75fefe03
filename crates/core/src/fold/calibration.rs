//! Expected calibration error, over bins of equal weight that never split a distinct score.

use crate::block::Lane;
use crate::masses::Sum;
use crate::{Block, Masses};

const BINS: usize = 20;
/// Keeps a score that lies exactly on an edge from changing bins with the order of summation.
const EDGE_NUDGE: f64 = 1e-9;

/// For each bin, the positive weight observed less the positive weight predicted.
#[derive(Default)]
pub(super) struct Gaps([Sum; BINS]);

impl Gaps {
    /// `expected` is the block's sum of weight times probability.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        total: Masses,
        above: Masses,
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
            self.0[bin(0)] += block.total().positive - expected;
        } else {
            for (i, probability) in probabilities.iter().enumerate().take(block.len) {
                self.0[bin(i)] += block.positive[i] - block.at(i).total() * probability;
            }
        }
    }

    pub(super) fn combine(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(ours, theirs)| *ours += theirs.value());
    }

    pub(super) fn absolute_sum(&self) -> f64 {
        self.0.iter().map(|gap| gap.value().abs()).sum()
    }
}

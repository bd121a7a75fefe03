//! Expected calibration error, over bins that never split a distinct probability.

use bineval_model::{ClassWeights, EceBinning, RawPoint, Settings};

use super::{Plan, losses};
use crate::Block;
use crate::lanes::Lane;
use crate::sum::{ClassWeightSum, Sum};

/// Keeps a score that lies exactly on an edge from changing bins with the order of summation.
const EDGE_NUDGE: f64 = 1e-9;

/// The bins met so far, from the highest down, each with its place.
///
/// Scores that are clipped to 0 tie with 0, and no block knows their whole weight. So they wait in place 0, those at 1
/// wait in the place after the last bin, and bin `n` has the place `n + 1`.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Calibration(Vec<(usize, CalibrationBin)>);

#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
struct CalibrationBin {
    observed: ClassWeightSum,
    /// The positive weight that the scores predict.
    expected: Sum,
    lowest: f64,
}

/// `middle` is the share of the weight below the middle of the rows with this probability.
#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "a bin is the whole part")]
fn bin_of(settings: &Settings, probability: f64, middle: f64) -> usize {
    let bins = settings.ece_bins as f64;
    let position = match settings.ece_binning {
        EceBinning::Width => bins * probability,
        _ => bins * middle + EDGE_NUDGE,
    };
    (position as usize).min(settings.ece_bins - 1)
}

impl Calibration {
    /// `expected` is the block's sum of weight times probability. `raw_scores` are its scores before any correction.
    /// Bins are named by those, as thresholds are.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        plan: &Plan,
        above: ClassWeights,
        block: &Block,
        raw_scores: &Lane,
        probabilities: &Lane,
        expected: f64,
    ) {
        let (settings, total) = (&plan.settings, plan.total.total());
        let place = |i: usize| match block.scores[i] {
            ..=0.0 if !settings.logits => 0,
            1.0.. if !settings.logits => settings.ece_bins + 1,
            _ => {
                let below = total - (above + block.through(i)).total();
                // `probabilities` may come from a series, whose last bit could take a logit of 0 across an edge.
                let probability = losses::probability(settings, block.scores[i]);
                1 + bin_of(settings, probability, (below + 0.5 * block.at(i).total()) / total)
            }
        };
        if place(0) == place(block.len - 1) {
            return self.put(place(0), block.total(), expected, raw_scores[block.len - 1]);
        }
        for (place, stretch) in block.stretches(place) {
            let expected = stretch.clone().map(|i| block.at(i).total() * probabilities[i]).sum();
            let lowest = raw_scores[stretch.end - 1];
            self.put(place, block.sum_of(stretch), expected, lowest);
        }
    }

    /// Takes scores lower than those that it has.
    #[inline(always)]
    fn put(&mut self, place: usize, observed: ClassWeights, expected: f64, lowest: f64) {
        if self.0.last().is_none_or(|&(last, _)| place < last) {
            self.0.push((place, CalibrationBin::default()));
        }
        let last = self.0.len() - 1;
        let (_, bin) = &mut self.0[last];
        bin.observed += observed;
        bin.expected += expected;
        bin.lowest = lowest;
    }

    pub(super) fn combine(&mut self, lower: &Self) {
        for &(place, bin) in &lower.0 {
            self.put(place, bin.observed.value(), bin.expected.value(), bin.lowest);
        }
    }

    /// The bins that have weight, highest first. The scores at 0 and 1, so far kept apart, join the bins that they fall in.
    fn bins(&self, plan: &Plan) -> impl Iterator<Item = CalibrationBin> {
        let mut settled = Self::default();
        for &(place, CalibrationBin { observed, expected, lowest }) in &self.0 {
            let half = 0.5 * observed.value().total() / plan.total.total();
            let bin = match place {
                0 => bin_of(&plan.settings, 0.0, half),
                _ if place > plan.settings.ece_bins => bin_of(&plan.settings, 1.0, 1.0 - half),
                _ => place - 1,
            };
            settled.put(bin, observed.value(), expected.value(), lowest);
        }
        settled.0.into_iter().map(|(_, bin)| bin)
    }

    pub(super) fn sum_of_gaps(&self, plan: &Plan) -> f64 {
        self.bins(plan).map(|bin| (bin.observed.value().positive - bin.expected.value()).abs()).sum()
    }

    pub(crate) fn points(&self, plan: &Plan) -> impl Iterator<Item = RawPoint> {
        self.bins(plan).map(|CalibrationBin { observed, expected, lowest }| {
            let weight = observed.value().total();
            [lowest, (expected.value() / weight).min(1.0), observed.value().positive / weight, weight]
        })
    }
}

//! What every fold may know beforehand: the settings, the totals and the weight above each range.

use std::iter::once;

use bineval_model::{ClassWeights, Reference, Settings};

use super::correction::Correction;
use super::objective::Objective;
use super::weighting::Weighting;
use crate::block::BlockSums;
use crate::lanes::Lane;
use crate::sum::{running_sums, running_totals};
use crate::{Block, Error, RowCounts, key};

/// Within this span, a class's weight can be inverted and multiplied by a loss without overflow.
const CLASS_WEIGHT_SPAN: std::ops::RangeInclusive<f64> = 1e-290..=1e290;

/// Rounding may leave a probability this far outside [0, 1].
pub(crate) const ROUNDING_SLACK: f64 = 1e-4;

pub struct Plan {
    pub settings: Settings,
    /// As they are reported: a negative rate makes them weighted.
    pub(crate) row_counts: RowCounts,
    /// Whatever is read from the tally goes through this, as the plan's own weights have.
    pub(crate) weighting: Weighting,
    /// Whatever reads a score as a probability goes through this.
    pub(crate) correction: Option<Correction>,
    pub total: ClassWeights,
    /// The total weight of each class, before the negative rate is applied.
    pub(super) counted_total: ClassWeights,
    /// What one unit of weight adds to its class's rate.
    pub(crate) rate: ClassWeights,
    /// The weight in each range.
    pub(crate) within: Vec<ClassWeights>,
    /// The weight before each range and after the last, and the weight from there on.
    pub(crate) above: Vec<ClassWeights>,
    pub(crate) below: Vec<ClassWeights>,
    /// Set if intervals are wanted with rows as the units.
    pub(crate) reference: Option<Reference>,
    /// The thresholds as they are compared, descending.
    pub(super) cuts: Vec<f64>,
    /// For each objective, a value that some threshold is known to reach.
    pub(super) floors: [f64; Objective::ALL.len()],
}

impl Plan {
    /// `ranges` holds the weight in each range as it was counted, from the highest scores down.
    pub fn new(settings: &Settings, counted: RowCounts, ranges: &[ClassWeights]) -> Result<Self, Error> {
        if counted.rows() == 0 {
            return Err(Error::NoRows);
        }
        let weighting = Weighting::of(settings, counted);
        let counted_total = running_totals(ranges.iter().copied()).last().unwrap_or_default();
        let row_counts = weighting.reported(counted, counted_total);
        if row_counts.rows() > RowCounts::MAX_ROWS {
            return Err(Error::TooManyRows);
        }
        let scaled = ranges.iter().map(|&range| weighting.scaled(range)).collect();
        Self::of_scaled(settings, row_counts, weighting, counted_total, scaled)
    }

    fn of_scaled(
        settings: &Settings,
        row_counts: RowCounts,
        weighting: Weighting,
        counted_total: ClassWeights,
        ranges: Vec<ClassWeights>,
    ) -> Result<Self, Error> {
        let above = running_sums(ranges.iter().copied());
        let total = above[ranges.len()];
        for weight in [total.positive, total.negative] {
            if weight != 0.0 && !CLASS_WEIGHT_SPAN.contains(&weight) {
                return Err(Error::WeightScale(weight));
            }
        }
        if total.has_both_classes() && !CLASS_WEIGHT_SPAN.contains(&(total.positive / total.negative)) {
            return Err(Error::WeightRatio);
        }
        // Summed from the other end, the same weights may round to another total.
        let from_bottom = running_sums(ranges.iter().rev().copied()).into_iter().rev();
        let below = from_bottom
            .zip(&above)
            .map(|(below, above)| above.choose(total, below.zip_with(total, f64::min)))
            .collect();
        let invert = |weight: f64| if weight > 0.0 { weight.recip() } else { 0.0 };
        let mut plan = Self {
            settings: settings.clone(),
            row_counts,
            weighting,
            correction: Correction::of(settings),
            total,
            counted_total,
            rate: ClassWeights { positive: invert(total.positive), negative: invert(total.negative) },
            within: ranges,
            above,
            below,
            reference: settings.confidence.map(Reference::normal),
            cuts: Vec::new(),
            floors: [f64::NEG_INFINITY; Objective::ALL.len()],
        };
        plan.cuts = settings.requested_thresholds().iter().map(|&threshold| plan.cut(threshold)).collect();
        plan.cuts.sort_by(|a, b| b.total_cmp(a));
        plan.raise_floors();
        Ok(plan)
    }

    /// The plan of the same rows for other settings, which weigh them alike.
    pub fn under(&self, settings: &Settings) -> Result<Self, Error> {
        Self::of_scaled(settings, self.row_counts, self.weighting, self.counted_total, self.within.clone())
    }

    /// The plan for one range alone, which is now cut into `parts`, as they were counted. The totals stay as they are, to the bit.
    pub fn narrowed(mut self, range: usize, parts: &[ClassWeights]) -> Self {
        let parts = Vec::from_iter(parts.iter().map(|&part| self.weighting.scaled(part)));
        self.above = sums_between(self.above[range], parts.iter().copied(), self.above[range + 1]);
        self.below = sums_between(self.below[range + 1], parts.iter().rev().copied(), self.below[range]);
        self.below.reverse();
        self.within = parts;
        self.raise_floors();
        self
    }

    fn raise_floors(&mut self) {
        self.floors = Objective::ALL.map(|objective| {
            let range_ends = self.above.iter().filter(|flagged| flagged.total() > 0.0);
            let values = range_ends.map(|&flagged| objective.value_among(self.total, self.rate, flagged));
            values.fold(self.floors[objective as usize], f64::max)
        });
    }

    pub(super) fn has_sampling_weights(&self) -> bool {
        self.weighting.is_sampled || self.weighting.negative_factor.is_some()
    }

    /// Whether folds read the squares of a block.
    #[inline(always)]
    pub(super) fn needs_squares(&self) -> bool {
        self.reference.is_some() && self.has_sampling_weights()
    }

    /// What folds need a tally to sum.
    pub(crate) fn block_sums(&self) -> BlockSums {
        let needs_squares = self.reference.is_some() && self.weighting.is_sampled;
        if needs_squares { BlockSums::WeightsAndSquares } else { BlockSums::Weights }
    }

    /// What the rows at each score of a block count for in a variance, negative first.
    #[inline(always)]
    pub(super) fn variance_weights<'a>(&self, block: &'a Block) -> [&'a Lane; 2] {
        if self.has_sampling_weights() {
            block.squares.each_ref()
        } else {
            [&block.negative, &block.positive]
        }
    }

    /// Whether scores from `lowest` to `highest` can be read as probabilities.
    #[inline(always)]
    pub(super) fn are_probabilities(&self, lowest: f64, highest: f64) -> bool {
        let slack = if self.settings.allows_rounding { ROUNDING_SLACK } else { 0.0 };
        let are_in_range = || lowest >= self.cut(-slack) && highest <= self.cut(1.0 + slack);
        !self.settings.is_negated && (self.settings.logits || are_in_range())
    }

    /// Float32 0.7 is less than float64 0.7, yet a user who asks for 0.7 means to include it.
    pub(crate) fn cut(&self, threshold: f64) -> f64 {
        if self.row_counts.has_wide_scores { threshold } else { key::round_to_narrow(threshold).into() }
    }
}

/// The running sums of `parts` from `start`. However they round, none passes `end`, and a class is there after its last part.
fn sums_between(
    start: ClassWeights,
    parts: impl DoubleEndedIterator<Item = ClassWeights> + Clone,
    end: ClassWeights,
) -> Vec<ClassWeights> {
    let sums = running_sums(once(start).chain(parts.clone())).split_off(1);
    let remaining = running_sums(parts.rev()).into_iter().rev();
    sums.into_iter()
        .zip(remaining)
        .map(|(sum, remaining)| remaining.choose(end, sum.zip_with(end, f64::min)))
        .collect()
}

//! What is summed over the rows of a segment, and the test that follows from that.

use std::ops::SubAssign;

use bineval_model::{normal, student_p};

/// With fewer of a class, a mean is too far from normal for its tails to be trusted.
const LEAST_OF_A_CLASS: f64 = 10.0;
/// A difference of sums that is below this share of them may be nothing but their rounding.
const ROUNDING: f64 = 1e-9;
/// The same for squares, where a false 0 would make any effect a finding.
const ROUNDING_OF_SQUARES: f64 = 1e-12;

#[derive(Clone, Copy, PartialEq)]
pub enum Weighting {
    Unweighted,
    Sampling,
    Frequency,
    /// As frequencies, and they count as rows too.
    Trials,
}

/// What kind of rows are summed.
#[derive(Clone, Copy)]
pub struct Form {
    pub weighting: Weighting,
    pub has_clusters: bool,
    pub has_one_model: bool,
    /// The share of the negatives that the rows have kept.
    pub negative_rate: f64,
}

/// A unit is a row or a cluster. Its total is the sum of its weighted gaps.
#[derive(Clone, Copy, Default)]
pub struct SegmentSums {
    pub(super) rows: f64,
    pub(super) positives: f64,
    pub(super) expected_positives: f64,
    pub(super) weight: f64,
    pub(super) total: f64,
    pub(super) units: f64,
    /// Over the units: of total times total, of total times weight, and of weight times weight.
    pub(super) products: [f64; 3],
    /// That of `total`, if one model's probabilities were true and rows were the units.
    pub(super) model_variance: f64,
    /// With clusters: how many have a negative, and a positive.
    pub(super) clusters_with: [f64; 2],
    /// With clusters: the weighted sum of the rows' squared gaps, as one model predicts it and as it is.
    pub(super) squared_gaps: [f64; 2],
}

/// What the test still needs of all the rows of a segment, once some are taken out.
#[derive(Clone, Copy)]
pub struct SegmentScale {
    pub effect: f64,
    weight: f64,
    typical_gap: f64,
    squares: f64,
}

impl SegmentSums {
    pub fn effect(&self) -> f64 {
        self.total / self.weight
    }

    pub fn scale(&self) -> SegmentScale {
        let [of_totals, _, of_weights] = self.products;
        let typical_gap = (of_totals / of_weights).sqrt();
        SegmentScale { effect: self.effect(), weight: self.weight, typical_gap, squares: of_totals }
    }

    pub fn standard_error(&self, form: Form) -> f64 {
        // A segment that by chance lacks its positives also lacks their spread.
        let least = if form.has_one_model && !form.has_clusters { self.model_variance } else { 0.0 };
        self.variance_around(self.effect()).max(least).sqrt() / self.weight
    }

    /// That of `total`, from how far the units are from this mean.
    fn variance_around(&self, mean: f64) -> f64 {
        let [of_totals, of_both, of_weights] = self.products;
        let spread = (of_totals - 2.0 * mean * of_both + mean * mean * of_weights).max(0.0);
        spread * (self.units / (self.units - 1.0))
    }

    /// What the test of one model on clusters divides by. `limit` is the effect that is to be ruled out.
    ///
    /// Clusters that by chance lack their positives also lack their spread. With the plain standard error, from a
    /// fifth to all of seeded runs without a fault had a finding, where a user's rows shared their label.
    fn cautious_error(&self, limit: f64) -> f64 {
        let has_scarce_class = self.clusters_with.iter().any(|&clusters| 2.0 * clusters < self.units);
        let variance = self.variance_around(if has_scarce_class { limit } else { self.effect() });
        let [predicted, observed] = self.squared_gaps;
        (variance * (predicted / observed).max(1.0)).sqrt() / self.weight
    }
}

/// It holds only where rows are the units.
impl SubAssign for SegmentSums {
    fn sub_assign(&mut self, other: Self) {
        self.rows -= other.rows;
        self.positives -= other.positives;
        self.expected_positives -= other.expected_positives;
        self.weight -= other.weight;
        self.total -= other.total;
        self.units -= other.units;
        self.products.iter_mut().zip(other.products).for_each(|(ours, theirs)| *ours -= theirs);
        self.model_variance -= other.model_variance;
    }
}

/// Which segments are tested, and which of those are findings.
#[derive(Clone, Copy)]
pub struct Rule {
    pub form: Form,
    pub min_rows: u64,
    pub margin: f64,
    pub level: f64,
}

impl Rule {
    /// No segment with fewer is tested. One class may be observed while the other is only expected of the same rows.
    pub fn least_rows(&self) -> u64 {
        self.min_rows.max(10)
    }

    pub fn is_tested(&self, sums: &SegmentSums) -> bool {
        // A hundred rows at 0.1 expect ten positives however they are summed, and as float32 too.
        let expected = sums.expected_positives;
        let rounding = (f64::from(f32::EPSILON) * expected).min(0.01);
        sums.rows >= self.least_rows() as f64
            && sums.positives.max(expected + rounding) >= LEAST_OF_A_CLASS
            && sums.rows - sums.positives.min(expected - rounding) >= LEAST_OF_A_CLASS
    }

    /// What findings are ordered by, if this is one among so many `tests`.
    ///
    /// `left` has the rows of the segment that no earlier finding has taken, and `shift` is taken from every gap.
    pub fn priority(&self, left: &SegmentSums, all: SegmentScale, shift: f64, tests: u64) -> Option<f64> {
        let has_spread = left.units > 1.0 && left.weight > ROUNDING * all.weight;
        if !has_spread || !self.is_tested(left) {
            return None;
        }
        let effect = left.effect() - shift;
        // A segment that is too high, but less so than the whole population, does not become a finding for that.
        let direction = if self.form.has_one_model { all.effect.signum() } else { 1.0 };
        let excess = direction * effect - self.margin;
        if excess <= 0.0 || excess <= ROUNDING * all.typical_gap {
            return None;
        }
        let error = match self.form.has_one_model && self.form.has_clusters {
            true => left.cautious_error(shift + direction * self.margin),
            false => left.standard_error(self.form),
        };
        let statistic = excess / error.max((ROUNDING_OF_SQUARES * all.squares).sqrt() / left.weight);
        let p = match self.form.has_clusters {
            true => student_p(statistic, left.units - 1.0),
            false => normal::two_sided_p(statistic),
        };
        (p * (tests as f64) < 1.0 - self.level).then(|| excess * left.weight.sqrt())
    }
}

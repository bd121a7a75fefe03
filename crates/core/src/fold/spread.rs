//! Standard errors with rows as the independent units, from the spread of each term in each class.

use bineval_model::{CellSpread, Cells, ClassWeights, Point, cells};

use super::influence::{Influence, PrecisionStep, TERMS, placement};
use super::moments::Moments;
use super::{Fold, Plan};
use crate::sum::Sum;
use crate::tally::{ScoreRange, rows_between};
use crate::tuning::BLOCK;
use crate::{Block, Error};

/// Outside this span of class weights, the squares of row weights may overflow or vanish.
const SAMPLING_WEIGHT_SPAN: std::ops::RangeInclusive<f64> = 1e-130..=1e130;

/// The spreads of the two terms that depend on the order of rows.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct RankSpreads {
    pub(super) placements: [Moments; 2],
    /// They lack the slopes of lower steps, which are added as those are met. Nothing is subtracted, so nothing cancels.
    pub(super) precisions: [Moments; 2],
    slopes: [Sum; 2],
}

impl Fold for RankSpreads {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, above: ClassWeights, block: &Block) {
        if plan.reference.is_none() {
            return;
        }
        let weights = plan.variance_weights(block);
        self.placements[0].add(
            weights[0],
            #[inline(always)]
            |i| placement(plan, above, block, false, i),
        );
        self.placements[1].add(
            weights[1],
            #[inline(always)]
            |i| placement(plan, above, block, true, i),
        );
        let mut terms = [[0.0; BLOCK]; 2];
        let slopes = PrecisionStep::fill_terms(&mut terms, above, block);
        for class in 0..2 {
            self.add_lower_slope(class, slopes[class]);
            self.precisions[class].add(
                weights[class],
                #[inline(always)]
                |i| terms[class][i],
            );
        }
    }

    fn combine(&mut self, _: &Plan, lower: Self) {
        for class in 0..2 {
            self.placements[class].combine(lower.placements[class]);
            self.add_lower_slope(class, lower.slopes[class].value());
            self.precisions[class].combine(lower.precisions[class]);
        }
    }
}

impl RankSpreads {
    #[inline(always)]
    fn add_lower_slope(&mut self, class: usize, slope: f64) {
        self.precisions[class].shift(slope);
        self.slopes[class] += slope;
    }
}

/// How many independent rows each class stands for.
#[derive(Clone, Copy)]
pub struct SampleSizes {
    /// Negative first.
    pub(super) of_classes: [f64; 2],
    has_usable_weights: bool,
}

impl SampleSizes {
    pub fn of(plan: &Plan, ranges: &[ScoreRange]) -> Result<Self, Error> {
        Self::counting(plan, |positive| rows_between(ranges, positive, f64::NEG_INFINITY, f64::INFINITY))
    }

    /// `rows` gives the number of a class's rows that have any weight.
    pub(crate) fn counting(plan: &Plan, rows: impl Fn(bool) -> Result<u64, Error>) -> Result<Self, Error> {
        let weights = [plan.total.negative, plan.total.positive];
        if !plan.has_sampling_weights() {
            return Ok(Self { of_classes: weights, has_usable_weights: true });
        }
        let of_classes = match plan.weighting.is_sampled {
            true => [rows(false)? as f64, rows(true)? as f64],
            false => [plan.counted_total.negative, plan.counted_total.positive],
        };
        Ok(Self {
            of_classes,
            has_usable_weights: weights
                .iter()
                .all(|weight| *weight == 0.0 || SAMPLING_WEIGHT_SPAN.contains(weight)),
        })
    }

    /// Why metrics can have no intervals. Rates may still have theirs.
    pub(crate) fn problem(self) -> Option<&'static str> {
        if !self.has_usable_weights {
            return Some("Intervals are undefined: rescale the weights to total between 1e-130 and 1e130.");
        }
        self.of_classes
            .iter()
            .any(|&size| size < 2.0)
            .then_some("Intervals are undefined: a class has fewer than two rows.")
    }

    pub(crate) fn has_class_spread(self) -> [bool; 2] {
        self.of_classes.map(|size| size >= 2.0)
    }

    pub(crate) fn rows(self) -> f64 {
        self.of_classes[0] + self.of_classes[1]
    }

    /// What a sum of squares over so many units is multiplied by. It is infinite where that gives no variance.
    pub(crate) fn correction(self, units: f64) -> f64 {
        if self.has_usable_weights && units >= 2.0 { units / (units - 1.0) } else { f64::INFINITY }
    }

    /// `variance_weights` are what the rows of each of the point's cells count for.
    pub(super) fn cell_spread(
        self,
        point: &Point,
        variance_weights: Cells,
        critical_value: f64,
        weighted: bool,
    ) -> CellSpread {
        // A row is in one cell, so only the products of a cell with itself are above zero.
        let mut products = [0.0; CellSpread::PAIRS.len()];
        for ((product, squares), weight) in products.iter_mut().zip(variance_weights).zip(cells(point)) {
            *product = if weight > 0.0 { squares / weight / weight } else { 0.0 };
        }
        CellSpread {
            products,
            correction: self.correction(self.rows()),
            critical_value,
            has_class_spread: self.has_class_spread(),
            is_binomial: !weighted,
        }
    }
}

/// For each term and class: the spread of one model's, or of the gaps between two models'.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Spreads(pub(crate) [[Moments; 2]; TERMS]);

impl Spreads {
    pub(crate) fn standard_error(&self, influence: Influence, sizes: SampleSizes) -> Option<f64> {
        let of_class = |class: usize| {
            let moments = self.0[influence.term as usize][class];
            let squares = moments.squares_around(influence.centers[class], influence.center_sizes[class]);
            let units = if influence.is_by_class() { sizes.of_classes[class] } else { sizes.rows() };
            sizes.correction(units) * (squares / influence.scales[class] / influence.scales[class])
        };
        sizes.problem().is_none().then(|| (of_class(0) + of_class(1)).sqrt())
    }
}

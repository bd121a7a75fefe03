//! Two models with rows as the units. Only the gaps between their terms matter, and those keep their precision
//! however alike the models are.

use bineval_model::{CANCELLED, Deltas, Metric, PointMetric, can_show_spread};

use super::{Model, RankedRows, RowBlock, cell_of, deltas};
use crate::fold::influence::{Influence, Term};
use crate::fold::{Spreads, losses};
use crate::lanes::{Lane, fill, lane, sum};
use crate::sum::Sum;
use crate::tuning::BLOCK;

/// The candidate's terms less the baseline's.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct RowGaps {
    spreads: Spreads,
    /// At each compared threshold: what rows count for in a variance, by their cell under the baseline and then
    /// under the candidate.
    cells: Vec<[[Sum; 4]; 4]>,
}

impl RowGaps {
    #[inline(always)]
    pub fn add(&mut self, models: [&Model; 2], rows: [RankedRows; 2]) {
        self.cells.resize(models[0].measurements.thresholds.len(), Default::default());
        for start in (0..rows[0].ranks.len()).step_by(BLOCK) {
            self.add_block(models, [rows[0].block_at(start), rows[1].block_at(start)]);
        }
    }

    #[inline(always)]
    fn add_block(&mut self, models: [&Model; 2], rows: [RankedRows; 2]) {
        let plan = &models[0].plan;
        let (baseline, candidate) = (RowBlock::new(rows[0].batch, plan), RowBlock::new(rows[1].batch, plan));
        let labels = &baseline.labels;
        let weights = [
            lane(|i| plan.weighting.variance_weight(baseline.weights[i], false) * (1.0 - labels[i])),
            lane(|i| plan.weighting.variance_weight(baseline.weights[i], true) * labels[i]),
        ];
        let [mut gaps, mut precision_gaps] = [[0.0; BLOCK]; 2];
        let ranks = rows[0].ranks.iter().zip(rows[1].ranks);
        for ((placement, precision), (from, to)) in gaps.iter_mut().zip(&mut precision_gaps).zip(ranks) {
            // Sums in another order differ by less. Left in, that would give two models that rank alike a z of any size.
            *placement = gap_above_noise(from[0], to[0], 1.0);
            *precision = gap_above_noise(from[1], to[1], from[1].abs());
        }
        self.add_gaps(Term::Placement, &weights, &gaps);
        self.add_gaps(Term::Precision, &weights, &precision_gaps);
        losses::fill_gaps(&mut gaps, &plan.settings, [baseline.forecasts(), candidate.forecasts()], labels);
        self.add_gaps(Term::Loss, &weights, &gaps);
        let (from, to) = (baseline.probabilities(plan), candidate.probabilities(plan));
        fill(&mut gaps, |i| (to[i] - labels[i]).powi(2) - (from[i] - labels[i]).powi(2));
        self.add_gaps(Term::SquaredError, &weights, &gaps);
        fill(&mut gaps, |i| to[i] - from[i]);
        self.add_gaps(Term::Probability, &weights, &gaps);

        for threshold in models[0].measurements.compared_points() {
            let cuts = models.map(|model| model.cuts().nth(threshold).unwrap_or_default());
            self.add_cells(threshold, cuts, [&baseline.scores, &candidate.scores], &weights);
        }
    }

    /// `cuts` and `scores` are each model's, and `weights` each class's.
    #[inline(always)]
    fn add_cells(&mut self, threshold: usize, cuts: [f64; 2], scores: [&Lane; 2], weights: &[Lane; 2]) {
        for [was_flagged, is_flagged] in [[false, false], [false, true], [true, false], [true, true]] {
            let is_here = lane(|i| {
                f64::from(
                    ((scores[0][i] >= cuts[0]) == was_flagged) & ((scores[1][i] >= cuts[1]) == is_flagged),
                )
            });
            for (label, weights) in [false, true].into_iter().zip(weights) {
                self.cells[threshold][cell_of(label, was_flagged)][cell_of(label, is_flagged)] +=
                    sum(|i| weights[i] * is_here[i]);
            }
        }
    }

    #[inline(always)]
    fn add_gaps(&mut self, term: Term, weights: &[Lane; 2], gaps: &Lane) {
        for (moments, weights) in self.spreads.0[term as usize].iter_mut().zip(weights) {
            moments.add(
                weights,
                #[inline(always)]
                |i| gaps[i],
            );
        }
    }

    pub fn combine(&mut self, other: Self) {
        let spreads = self.spreads.0.as_flattened_mut().iter_mut().zip(other.spreads.0.as_flattened());
        spreads.for_each(|(ours, &theirs)| ours.combine(theirs));
        self.cells.resize(self.cells.len().max(other.cells.len()), Default::default());
        let cells = self.cells.iter_mut().flatten().flatten().zip(other.cells.iter().flatten().flatten());
        cells.for_each(|(ours, &theirs)| *ours += theirs);
    }

    pub fn deltas(&self, models: [&Model; 2]) -> Deltas {
        let Model { plan, sizes, .. } = models[0];
        let of_metric = |metric: Metric| {
            let [baseline, candidate] =
                models.map(|model| Influence::of(metric, &model.plan, &model.measurements));
            self.spreads.standard_error(candidate?.less(baseline?), *sizes).zip(plan.reference)
        };
        let of_rate = |threshold: usize, rate: PointMetric| {
            let (from, to) =
                (models[0].rate_slopes(threshold, rate)?, models[1].rate_slopes(threshold, rate)?);
            let mut squares = 0.0;
            for (cells, from) in self.cells[threshold].iter().zip(from) {
                for (weight, to) in
                    cells.iter().map(|sum| sum.value()).zip(to).filter(|&(weight, _)| weight > 0.0)
                {
                    squares += (weight.sqrt() * gap_above_noise(from, to, from.abs())).powi(2);
                }
            }
            let reference = plan.reference.filter(|_| can_show_spread(rate, sizes.has_class_spread()))?;
            Some(((sizes.correction(sizes.rows()) * squares).sqrt(), reference))
        };
        deltas(models, of_metric, of_rate)
    }
}

/// Both were rounded from numbers of `size`.
#[inline(always)]
fn gap_above_noise(from: f64, to: f64, size: f64) -> f64 {
    if (to - from).abs() <= CANCELLED * size { 0.0 } else { to - from }
}

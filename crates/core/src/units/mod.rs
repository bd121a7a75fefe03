//! Standard errors that need the rows themselves: those of a difference between two models, and those by cluster.
//!
//! A tally gives each metric's [influence](crate::fold::influence) and the ranks of each score. Rows then come a second
//! time, with their ranks, and their influences are summed within each independent unit.

mod by_cluster;
mod by_row;
mod cluster_end;
mod cluster_sums;
mod rank_table;

use bineval_model::{Deltas, Measurements, Metric, PointMetric, Reference};

pub use self::by_cluster::ClusterErrors;
pub use self::by_row::RowGaps;
pub use self::cluster_end::ClusterEnd;
pub use self::cluster_sums::{ClusterSums, OpenCluster};
pub use self::rank_table::{RangeRanks, RankTable};
use crate::fold::influence::influenced_metrics;
use crate::fold::{Plan, SampleSizes, losses};
use crate::lanes::{Lane, fill};
use crate::tuning::BLOCK;
use crate::{Batch, Scores};

/// The terms of a row that depend on the order of all rows: its placement, and its term of average precision.
pub type Ranks = [f64; 2];

/// One model on one slice, as its tally gave it.
pub struct Model {
    pub plan: Plan,
    pub sizes: SampleSizes,
    pub measurements: Measurements,
}

/// Some rows under one model.
#[derive(Clone, Copy)]
pub struct RankedRows<'a> {
    pub batch: Batch<'a>,
    pub ranks: &'a [Ranks],
}

/// Up to a block of them. A row without weight may have any score, so it is given one whose terms are finite.
struct RowBlock {
    /// As they were read, until [`Self::scale_weights`].
    weights: Lane,
    /// 1 or 0.
    labels: Lane,
    scores: Lane,
    corrected_scores: Option<Lane>,
}

impl<'a> RankedRows<'a> {
    #[inline(always)]
    fn block_at(self, start: usize) -> Self {
        let rows = start..self.ranks.len().min(start + BLOCK);
        Self { batch: self.batch.slice(rows.clone()), ranks: &self.ranks[rows] }
    }
}

impl RowBlock {
    #[inline(always)]
    fn new(batch: Batch, plan: &Plan) -> Self {
        let mut block = Self {
            weights: [0.0; BLOCK],
            labels: [0.0; BLOCK],
            scores: [0.5; BLOCK],
            corrected_scores: None,
        };
        let len = batch.labels.len();
        block.labels.iter_mut().zip(batch.labels).for_each(|(place, &label)| *place = f64::from(label));
        match batch.scores {
            Scores::F32(scores) => {
                block.scores.iter_mut().zip(scores).for_each(|(place, &score)| *place = score.into())
            }
            Scores::F64(scores) => block.scores[..len].copy_from_slice(scores),
        }
        if let Some(weights) = batch.weights {
            block.weights[..len].copy_from_slice(weights);
            for (score, &weight) in block.scores.iter_mut().zip(&block.weights) {
                *score = if weight > 0.0 { *score } else { 0.5 };
            }
        } else {
            block.weights[..len].fill(1.0);
        }
        if let Some(correction) = plan.correction {
            block.corrected_scores = Some(correction.apply_to_all(&block.scores));
        }
        block
    }

    #[inline(always)]
    fn scale_weights(&mut self, plan: &Plan) {
        if let Some(factor) = plan.weighting.negative_factor {
            for (weight, &label) in self.weights.iter_mut().zip(&self.labels) {
                *weight *= if label == 1.0 { 1.0 } else { factor };
            }
        }
    }

    /// The scores that the probability metrics read. Thresholds read the others.
    #[inline(always)]
    fn forecasts(&self) -> &Lane {
        self.corrected_scores.as_ref().unwrap_or(&self.scores)
    }

    #[inline(always)]
    fn probabilities(&self, plan: &Plan) -> Lane {
        let forecasts = self.forecasts();
        let mut probabilities = *forecasts;
        match plan.settings.logits {
            true => fill(&mut probabilities, |i| losses::probability(&plan.settings, forecasts[i])),
            false => fill(&mut probabilities, |i| forecasts[i].clamp(0.0, 1.0)),
        }
        probabilities
    }
}

/// The differences between two models, from functions that give the standard error of each. A rate comes with the
/// index of its threshold.
fn deltas(
    [baseline, candidate]: [&Model; 2],
    of_metric: impl Fn(Metric) -> Option<(f64, Reference)>,
    of_rate: impl Fn(usize, PointMetric) -> Option<(f64, Reference)>,
) -> Deltas {
    let [baseline, candidate] = [&baseline.measurements, &candidate.measurements];
    let metric_delta = |metric| {
        bineval_model::delta([baseline.metric(metric)?, candidate.metric(metric)?], of_metric(metric))
    };
    let of_point = |threshold: usize| {
        let rate_delta = |rate| {
            let points = [baseline.point(threshold)?, candidate.point(threshold)?];
            bineval_model::rate_delta(points, rate, of_rate(threshold, rate))
        };
        baseline.thresholds[threshold].metrics().map(|(rate, _)| (rate, rate_delta(rate))).collect()
    };
    Deltas {
        of_metrics: influenced_metrics().map(|metric| (metric, metric_delta(metric))).collect(),
        of_points: baseline.compared_points().map(of_point).collect(),
    }
}

impl Model {
    /// The score that a row must reach at each threshold.
    fn cuts(&self) -> impl Iterator<Item = f64> {
        self.plan.settings.requested_thresholds().iter().map(|&threshold| self.plan.cut(threshold))
    }

    /// The derivative of a rate at one threshold by the weight of each cell. It is 0 for a cell with no rows.
    fn rate_slopes(&self, threshold: usize, rate: PointMetric) -> Option<bineval_model::Cells> {
        let point = &self.measurements.thresholds[threshold];
        let (influence, weights) = (bineval_model::rate_influence(point, rate)?, bineval_model::cells(point));
        Some(std::array::from_fn(
            |cell| if weights[cell] > 0.0 { influence[cell] / weights[cell] } else { 0.0 },
        ))
    }
}

/// The index of a row's cell among [`bineval_model::Cells`].
#[inline(always)]
fn cell_of(label: bool, is_flagged: bool) -> usize {
    2 * usize::from(!is_flagged) + usize::from(!label)
}

//! From the sums of a whole tally to its metrics, each a value or the reason that there is none.

use super::best::Objective;
use super::{AllMetrics, Plan, SampleSizes, Spreads};
use crate::tally::{ScoreRange, rows_between};
use crate::{Best, ClassWeights, Error, Evaluation, Interval, Metric, Point, PointMetric, Slice};

type Value = Result<f64, &'static str>;

const MIXED_WIDTHS: &str = "Some parts hold float32 scores and some float64, so all are compared as float64.";
const NO_WEIGHT: &str = "every row has weight zero";
const NO_POSITIVES: &str = "there are no positive rows with any weight";
const NO_NEGATIVES: &str = "there are no negative rows with any weight";
pub const NOT_PROBABILITIES: &str = "scores lie outside [0, 1]; pass --logits if they are logits";

impl Plan {
    pub(crate) fn point(&self, threshold: f64, flagged: ClassWeights, passed: ClassWeights) -> Point {
        crate::point(threshold, flagged, passed, self.settings.beta, self.row_counts.weighted)
    }

    pub fn missing_class(&self) -> &'static str {
        if self.total.positive > 0.0 { NO_NEGATIVES } else { NO_POSITIVES }
    }

    /// The highest probability that is clipped up, and the lowest that is clipped down.
    pub(crate) fn clipped_scores(&self) -> (f64, f64) {
        let eps = self.settings.eps;
        let nearest = 1.0 - eps;
        (eps.next_down(), if 1.0 - nearest < eps { nearest } else { nearest.next_up() })
    }

    /// The rows whose score is clipped, and at the wrong end for their label.
    pub(crate) fn sure_and_wrong(&self, ranges: &[ScoreRange]) -> Result<u64, Error> {
        let (too_low, too_high) = self.clipped_scores();
        Ok(rows_between(ranges, true, 0.0, too_low)? + rows_between(ranges, false, too_high, 1.0)?)
    }
}

impl AllMetrics {
    /// `ranges` are those that were folded.
    pub fn evaluation(self, plan: &Plan, score: &str, ranges: &[ScoreRange]) -> Result<Evaluation, Error> {
        let rows = |positive| rows_between(ranges, positive, f64::NEG_INFINITY, f64::INFINITY);
        self.evaluation_from(plan, score, plan.sure_and_wrong(ranges)?, rows)
    }

    /// `rows` gives the number of a class's rows that have any weight.
    pub(crate) fn evaluation_from(
        self,
        plan: &Plan,
        score: &str,
        sure_and_wrong: u64,
        rows: impl Fn(bool) -> Result<u64, Error>,
    ) -> Result<Evaluation, Error> {
        let mut evaluation = self.finish(plan, score, self.thresholds.points(plan));
        evaluation.write_notes(&plan.settings, sure_and_wrong);
        if let Some(z) = plan.critical_value {
            self.add_intervals(&mut evaluation, plan, SampleSizes::counting(plan, rows)?, z);
        }
        Ok(evaluation)
    }

    fn add_intervals(
        &self,
        evaluation: &mut Evaluation,
        plan: &Plan,
        sizes: Result<SampleSizes, &str>,
        z: f64,
    ) {
        let (log_loss, brier) = (self.probability.loss_spread, self.probability.error_spread);
        let spreads = Spreads { placements: self.placements.0, log_loss, brier };
        let interval = |metric| {
            let value = evaluation.metric(metric)?;
            let interval =
                Interval::normal(value, spreads.standard_error(plan, sizes.ok()?, metric, value)?, z);
            Some(if metric == Metric::RocAuc { interval.within_unit() } else { interval })
        };
        evaluation.intervals = Spreads::METRICS.map(|metric| (metric, interval(metric))).into();
        evaluation.notes.extend(sizes.err().map(str::to_owned));
        if !plan.row_counts.weighted {
            evaluation.thresholds.iter_mut().for_each(|point| point.critical_value = Some(z));
        }
    }

    pub(crate) fn finish(&self, plan: &Plan, score: &str, thresholds: Vec<Point>) -> Evaluation {
        let best = |objective| self.best.point(plan, objective);
        let wanted = |metric: &Metric| match metric {
            Metric::PartialAuc | Metric::PartialAucStandardized => plan.settings.max_fpr.is_some(),
            Metric::Gauc | Metric::GaucCoverage => false,
            _ => true,
        };
        Evaluation {
            score: score.to_owned(),
            slice: Slice::default(),
            rows: plan.row_counts.rows(),
            positives: plan.row_counts.positives,
            negatives: plan.row_counts.negatives,
            metrics: Metric::ALL
                .into_iter()
                .filter(wanted)
                .map(|metric| (metric, self.value(plan, metric)))
                .collect(),
            thresholds,
            bounds: Vec::new(),
            intervals: Vec::new(),
            gates: Vec::new(),
            plots: None,
            best: Best {
                f1: best(Objective::F1),
                youden: best(Objective::Youden),
                top_left: best(Objective::TopLeft),
            },
            notes: Vec::from_iter(
                (plan.row_counts.has_narrow_scores && plan.row_counts.has_wide_scores)
                    .then(|| MIXED_WIDTHS.to_owned()),
            ),
        }
    }

    fn value(&self, plan: &Plan, metric: Metric) -> Value {
        let total = plan.total;
        if total.total() == 0.0 {
            return Err(NO_WEIGHT);
        }
        let both_classes = if total.has_both_classes() { Ok(()) } else { Err(plan.missing_class()) };
        let positive: Value = if total.positive > 0.0 { Ok(total.positive) } else { Err(NO_POSITIVES) };
        let sums = if self.probability.out_of_range { Err(NOT_PROBABILITIES) } else { Ok(&self.probability) };
        let max_fpr = plan.settings.max_fpr.unwrap_or(1.0);
        let mean_tpr = both_classes.map(|()| self.partial_area.0.value().min(1.0));
        let youden = |objective| self.best.point(plan, objective)?.metric(PointMetric::Youden);
        Ok(match metric {
            Metric::RocAuc => self.roc_area.auc(plan).ok_or(plan.missing_class())?,
            Metric::Gini => 2.0 * self.value(plan, Metric::RocAuc)? - 1.0,
            Metric::PartialAuc => mean_tpr? * max_fpr,
            Metric::PartialAucStandardized => {
                0.5 * (1.0 + (mean_tpr? - max_fpr / 2.0) / (1.0 - max_fpr / 2.0))
            }
            Metric::AveragePrecision => (self.precision.0.value() / positive?).min(1.0),
            Metric::Ks => {
                let (most, least) = youden(Objective::Youden)
                    .zip(youden(Objective::ReverseYouden))
                    .ok_or(plan.missing_class())?;
                most.abs().max(least.abs())
            }
            Metric::LogLoss => sums?.mean_log_loss(total.total()),
            Metric::NormalizedEntropy => {
                self.value(plan, Metric::LogLoss)? / both_classes.map(|()| entropy(total))?
            }
            Metric::Brier => sums?.squared_error.value() / total.total(),
            Metric::CalibrationRatio => sums?.expected_positive.value() / positive?,
            Metric::Ece => sums?.bins.sum_of_gaps() / total.total(),
            Metric::Prevalence => total.positive / total.total(),
            Metric::Gauc | Metric::GaucCoverage => return Err("a tally has no groups"),
        })
    }
}

/// In nats. Working from the rarer class keeps its precision at any imbalance.
fn entropy(total: ClassWeights) -> f64 {
    let rare = total.positive.min(total.negative) / total.total();
    -(rare * rare.ln() + (1.0 - rare) * (-rare).ln_1p())
}

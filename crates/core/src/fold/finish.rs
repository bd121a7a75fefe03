//! From the sums of a whole tally to its metrics, each a value or the reason that there is none.

use std::sync::LazyLock;

use bineval_model::parameter::LOGITS;
use bineval_model::{
    ClassWeights, ConfusionMatrix, Costs, Measurements, Metric, MetricTable, Need, Point, PointMetric,
    Reference,
};

use super::influence::{Influence, set_intervals, surprisals};
use super::objective::Objective;
use super::{AllMetrics, Plan, SampleSizes, Spreads};
use crate::Error;
use crate::notes::write_notes;
use crate::tally::{ScoreRange, rows_between, weight_between};

type ValueOrReason = Result<f64, &'static str>;

const MIXED_WIDTHS: &str = "Some parts hold float32 scores and some float64, so all are compared as float64.";
const NO_WEIGHT: &str = "every row has weight zero";
const NO_POSITIVES: &str = "there are no positive rows with any weight";
const NO_NEGATIVES: &str = "there are no negative rows with any weight";
const CLIPPED: &str = "Some scores lie just outside [0, 1], as rounding leaves them, and are clipped for the probability metrics.";
const NEGATED: &str =
    "lower scores are the positive ones, so they are not probabilities of the positive class";
static NOT_PROBABILITIES: LazyLock<String> =
    LazyLock::new(|| format!("scores lie outside [0, 1]; pass {LOGITS} if they are logits"));

impl Plan {
    pub(crate) fn point(&self, threshold: f64, flagged: ClassWeights, passed: ClassWeights) -> Point {
        self.matrix(threshold, flagged, passed).point()
    }

    /// `threshold` is on the scale that was counted, and the matrix has it on the score's own.
    #[inline(always)]
    pub(crate) fn matrix(
        &self,
        threshold: f64,
        flagged: ClassWeights,
        passed: ClassWeights,
    ) -> ConfusionMatrix {
        let plain = ConfusionMatrix::new(self.settings.flipped(threshold), flagged, passed);
        ConfusionMatrix {
            beta: self.settings.beta,
            costs: self.settings.costs.map(Costs::of_each),
            weighted: self.row_counts.weighted,
            ..plain
        }
    }

    pub fn missing_class(&self) -> &'static str {
        if self.total.positive > 0.0 { NO_NEGATIVES } else { NO_POSITIVES }
    }

    /// Why there are no probability metrics, where some score is no probability.
    pub fn not_probabilities(&self) -> &'static str {
        if self.settings.is_negated { NEGATED } else { &NOT_PROBABILITIES }
    }

    /// The highest score whose probability is clipped up, and the lowest that is clipped down.
    pub(crate) fn clipped_scores(&self) -> (f64, f64) {
        let eps = self.settings.eps;
        let nearest = 1.0 - eps;
        let too_high = if 1.0 - nearest < eps { nearest } else { nearest.next_up() };
        match self.correction.filter(|_| !self.settings.logits) {
            Some(correction) => {
                (correction.lowest_reaching(eps).next_down(), correction.lowest_reaching(too_high))
            }
            None => (eps.next_down(), too_high),
        }
    }

    /// The rows whose score is clipped, and at the wrong end for their label.
    #[expect(clippy::cast_possible_truncation, reason = "trials are whole")]
    pub(crate) fn sure_and_wrong(&self, ranges: &[ScoreRange]) -> Result<u64, Error> {
        let (too_low, too_high) = self.clipped_scores();
        let rows = |positive: bool, low: f64, high: f64| match self.weighting.holds_trials {
            true => weight_between(ranges, positive, low, high).map(|trials| trials as u64),
            false => rows_between(ranges, positive, low, high),
        };
        Ok(rows(true, f64::NEG_INFINITY, too_low)? + rows(false, too_high, f64::INFINITY)?)
    }
}

impl AllMetrics {
    /// `ranges` are those that were folded.
    pub fn measurements(self, plan: &Plan, ranges: &[ScoreRange]) -> Result<Measurements, Error> {
        let rows = |positive| rows_between(ranges, positive, f64::NEG_INFINITY, f64::INFINITY);
        self.measurements_from(plan, plan.sure_and_wrong(ranges)?, rows)
    }

    /// `rows` gives the number of a class's rows that have any weight.
    pub(crate) fn measurements_from(
        self,
        plan: &Plan,
        sure_and_wrong: u64,
        rows: impl Fn(bool) -> Result<u64, Error>,
    ) -> Result<Measurements, Error> {
        let mut measurements = self.finish(plan, self.thresholds.points(plan));
        write_notes(&mut measurements, &plan.settings, sure_and_wrong);
        if let Some(reference) = plan.reference {
            self.add_intervals(&mut measurements, plan, SampleSizes::counting(plan, rows)?, reference);
        }
        Ok(measurements)
    }

    fn add_intervals(
        &self,
        measurements: &mut Measurements,
        plan: &Plan,
        sizes: SampleSizes,
        reference: Reference,
    ) {
        let [losses, errors, probabilities] = self.probability.spreads;
        let spreads = Spreads([
            self.rank_spreads.placements,
            self.rank_spreads.precisions,
            losses,
            errors,
            probabilities,
        ]);
        set_intervals(measurements, sizes.of_classes[1], |metric, measurements| {
            Some((spreads.standard_error(Influence::of(metric, plan, measurements)?, sizes)?, reference))
        });
        measurements.notes.extend(sizes.problem().map(str::to_owned));
        for (point, weights) in measurements.thresholds.iter_mut().zip(self.thresholds.variance_weights(plan))
        {
            let spread =
                sizes.cell_spread(point, weights, reference.critical_value, plan.row_counts.weighted);
            *point = ConfusionMatrix { spread: Some(spread), ..ConfusionMatrix::of(point) }.point();
        }
    }

    pub(crate) fn finish(&self, plan: &Plan, thresholds: Vec<Point>) -> Measurements {
        let counts = plan.row_counts;
        // A tally knows of no groups, so metrics of those are added later.
        let is_wanted = |metric: &Metric| match metric.traits().needs {
            None => true,
            Some(need) => need == Need::MaxFpr && plan.settings.max_fpr.is_some(),
        };
        let wanted = Metric::ALL.iter().copied().filter(is_wanted);
        let objectives = [Objective::F1, Objective::Youden, Objective::TopLeft];
        let notes = [
            (counts.has_narrow_scores && counts.has_wide_scores).then_some(MIXED_WIDTHS),
            (self.probability.is_clipped && !self.probability.out_of_range).then_some(CLIPPED),
        ];
        Measurements {
            positives: counts.positives,
            negatives: counts.negatives,
            clusters: None,
            metrics: wanted.map(|metric| (metric, self.value(plan, metric))).collect(),
            thresholds,
            at_is_met: plan.settings.at_is_met.clone(),
            bounds: Vec::new(),
            intervals: Vec::new(),
            best: objectives.map(|objective| self.best.point(plan, objective)),
            notes: notes.into_iter().flatten().map(str::to_owned).collect(),
        }
    }

    fn value(&self, plan: &Plan, metric: Metric) -> ValueOrReason {
        let total = plan.total;
        if total.total() == 0.0 {
            return Err(NO_WEIGHT);
        }
        let both_classes = if total.has_both_classes() { Ok(()) } else { Err(plan.missing_class()) };
        let positive: ValueOrReason =
            if total.positive > 0.0 { Ok(total.positive) } else { Err(NO_POSITIVES) };
        let sums =
            if self.probability.out_of_range { Err(plan.not_probabilities()) } else { Ok(&self.probability) };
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
            Metric::Eer => {
                both_classes.ok().and(self.equal_error_rate.0).ok_or(plan.missing_class())?.min(1.0)
            }
            Metric::LogLoss => sums?.mean_log_loss(total.total()),
            Metric::NormalizedEntropy => {
                self.value(plan, Metric::LogLoss)? / both_classes.map(|()| entropy(total))?
            }
            Metric::Brier => sums?.squared_error.value() / total.total(),
            Metric::CalibrationRatio => sums?.expected_positive.value() / positive?,
            Metric::Ece => sums?.bins.sum_of_gaps(plan) / total.total(),
            Metric::Prevalence => total.positive / total.total(),
            _ => return Err("a tally alone does not give it"),
        })
    }
}

/// In nats.
fn entropy(total: ClassWeights) -> f64 {
    let [of_negatives, of_positives] = surprisals(total);
    total.negative / total.total() * of_negatives + total.positive / total.total() * of_positives
}

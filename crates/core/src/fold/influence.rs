//! How each metric responds to one row, which is all that its standard error needs to know of it.
//!
//! A row's *influence* is its weight times the derivative of the metric by that weight. For every metric here that is
//! the weight times `(term - center) / scale`, with a term of the row, and a center and a scale of its class.
//! The rates at a threshold have theirs in `bineval_model::rate_influence`.

use bineval_model::{
    ClassWeights, Interval, Measurements, Metric, MetricTable, Reference, ratio_interval, share_interval,
    symmetric_interval,
};

use super::Plan;
use crate::Block;
use crate::lanes::Lane;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Term {
    /// See [`placement`].
    Placement,
    /// See [`PrecisionStep`].
    Precision,
    Loss,
    SquaredError,
    Probability,
}

pub(crate) const TERMS: usize = 5;

/// Each list has the negative class first.
#[derive(Clone, Copy)]
pub(crate) struct Influence {
    pub(crate) term: Term,
    pub(crate) centers: [f64; 2],
    pub(crate) scales: [f64; 2],
    /// The size of what each center was rounded from.
    pub(crate) center_sizes: [f64; 2],
}

impl Influence {
    /// `None` where the metric has no finite value.
    pub(crate) fn of(metric: Metric, plan: &Plan, measurements: &Measurements) -> Option<Self> {
        let value = measurements.metric(metric).filter(|value| value.is_finite())?;
        let ClassWeights { positive, negative } = plan.total;
        let total = plan.total.total();
        let (term, centers, scales) = match metric {
            Metric::RocAuc => (Term::Placement, [value; 2], [negative, positive]),
            Metric::AveragePrecision => (Term::Precision, [0.0, value], [positive; 2]),
            Metric::LogLoss => (Term::Loss, [value; 2], [total; 2]),
            Metric::NormalizedEntropy => {
                let surprisals = surprisals(plan.total);
                let scale = negative * surprisals[0] + positive * surprisals[1];
                (Term::Loss, surprisals.map(|surprisal| value * surprisal), [scale; 2])
            }
            Metric::Brier => (Term::SquaredError, [value; 2], [total; 2]),
            Metric::CalibrationRatio => (Term::Probability, [0.0, value], [positive; 2]),
            _ => return None,
        };
        // A placement may be a difference from 1.
        let center_sizes = if term == Term::Placement { [1.0; 2] } else { centers.map(f64::abs) };
        Some(Self { term, centers, scales, center_sizes })
    }

    /// The influence on a candidate's metric less a baseline's, whose term is the gap between theirs. They share their scales.
    pub(crate) fn less(self, baseline: Self) -> Self {
        Self {
            centers: [0, 1].map(|class| self.centers[class] - baseline.centers[class]),
            center_sizes: [0, 1].map(|class| self.center_sizes[class] + baseline.center_sizes[class]),
            ..self
        }
    }

    /// ROC AUC takes each class as a sample of its own.
    pub(crate) fn is_by_class(&self) -> bool {
        self.term == Term::Placement
    }
}

/// The metrics that have an [`Influence`].
pub(crate) fn influenced_metrics() -> impl Iterator<Item = Metric> {
    Metric::with_intervals().filter(|metric| metric.traits().needs.is_none())
}

/// Gives each metric the interval that follows from its standard error, if it has one. `positive_units` is the
/// number of independent units that have a positive.
pub(crate) fn set_intervals(
    measurements: &mut Measurements,
    positive_units: f64,
    error: impl Fn(Metric, &Measurements) -> Option<(f64, Reference)>,
) {
    let interval = |metric| -> Option<Interval> {
        let value = measurements.metric(metric)?;
        let (se, Reference { critical_value, .. }) =
            error(metric, measurements).filter(|(se, _)| se.is_finite())?;
        Some(match metric {
            Metric::RocAuc => symmetric_interval(value, se, critical_value, 0.0..=1.0),
            Metric::AveragePrecision => share_interval(value, se, critical_value, positive_units),
            Metric::NormalizedEntropy | Metric::CalibrationRatio => ratio_interval(value, se, critical_value),
            _ => symmetric_interval(value, se, critical_value, f64::NEG_INFINITY..=f64::INFINITY),
        })
    };
    measurements.intervals = influenced_metrics().map(|metric| (metric, interval(metric))).collect();
}

/// What a row of each class loses by predicting the prevalence, negative first. There are both classes.
pub(super) fn surprisals(total: ClassWeights) -> [f64; 2] {
    // Working from the rarer class keeps its precision at any imbalance.
    let rare = total.positive.min(total.negative) / total.total();
    let [of_rare, of_common] = [-rare.ln(), -(-rare).ln_1p()];
    if total.positive < total.negative { [of_common, of_rare] } else { [of_rare, of_common] }
}

/// The share of the other class that a row at one score of a block is rightly ordered against, with ties as half.
/// ROC AUC is the mean over either class.
#[inline(always)]
pub(crate) fn placement(plan: &Plan, above: ClassWeights, block: &Block, positive: bool, i: usize) -> f64 {
    if positive {
        1.0 - (above.negative + block.through(i).negative - 0.5 * block.negative[i]) * plan.rate.negative
    } else {
        (above.positive + block.through(i).positive - 0.5 * block.positive[i]) * plan.rate.positive
    }
}

/// One step of average precision: the positives at one score, times the precision there.
///
/// A row's term is the sum of the slopes of its own score's step and of all lower ones, since it is flagged in each of
/// them. A positive row also adds to its own step, so its term has the precision too.
#[derive(Clone, Copy)]
pub(crate) struct PrecisionStep {
    pub(crate) precision: f64,
    /// The derivative of the step by the weight of a flagged negative, and by that of a flagged positive.
    pub(crate) slopes: [f64; 2],
}

impl PrecisionStep {
    #[inline(always)]
    pub(crate) fn at(above: ClassWeights, block: &Block, i: usize) -> Self {
        let flagged = above + block.through(i);
        let precision = flagged.positive / flagged.total();
        let own_share = block.positive[i] / flagged.total();
        Self { precision, slopes: [-own_share * precision, own_share * (1.0 - precision)] }
    }

    /// The terms of each class at each score, but for the steps below the block. They come with the block's slopes.
    #[inline(always)]
    pub(super) fn fill_terms(
        [negative, positive]: &mut [Lane; 2],
        above: ClassWeights,
        block: &Block,
    ) -> [f64; 2] {
        let mut precisions = [0.0; crate::tuning::BLOCK];
        for (i, precision) in precisions.iter_mut().enumerate() {
            Self { precision: *precision, slopes: [negative[i], positive[i]] } = Self::at(above, block, i);
        }
        let mut slopes = [0.0; 2];
        for (i, precision) in precisions.into_iter().enumerate().rev() {
            slopes = [slopes[0] + negative[i], slopes[1] + positive[i]];
            [negative[i], positive[i]] = [slopes[0], slopes[1] + precision];
        }
        slopes
    }
}

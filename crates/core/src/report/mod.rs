//! The results for one score column. The `bineval` crate offers these types to users.

mod comparison;
mod interval;
mod json;
mod metric;
mod notes;
mod point;
mod slice;

pub use comparison::{Comparison, Delta};
pub use interval::Interval;
pub use json::Number;
pub use metric::{Metric, PointMetric};
pub use point::{Point, point};
pub use slice::Slice;

use crate::sweep::CurvePoint;

/// Every metric of one score column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The name of the score column.
    pub score: String,
    /// The rows that were evaluated.
    pub slice: Slice,
    /// The number of rows evaluated, whatever their weight.
    pub rows: u64,
    /// The number of positive rows.
    pub positives: u64,
    /// The number of negative rows.
    pub negatives: u64,
    pub(crate) metrics: Vec<(Metric, Result<f64, &'static str>)>,
    /// Empty with the exact method.
    pub(crate) bounds: Vec<(Metric, Option<Bounds>)>,
    /// Empty without a confidence level.
    pub(crate) intervals: Vec<(Metric, Option<Interval>)>,
    pub(crate) plots: Option<Box<Plots>>,
    /// One point for each threshold, in the order they were asked for.
    pub thresholds: Vec<Point>,
    /// The best of the observed scores as thresholds.
    pub best: Best,
    /// Sentences for people about numbers that may mislead. Their wording is not stable.
    pub notes: Vec<String>,
    /// One for each gate that judges this result.
    pub gates: Vec<Verdict>,
}

/// What a gate found.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Verdict {
    /// The gate as it was written.
    pub gate: String,
    /// The value of the figure that it names, if that is defined.
    pub value: Option<f64>,
    /// Whether the gate holds.
    pub passed: bool,
    /// Why it fails, where its value does not show that. The wording is not stable.
    pub reason: Option<String>,
    pub(crate) limit: f64,
}

impl Verdict {
    /// How far the value is from the gate's limit, if it is defined and fails.
    pub fn shortfall(&self) -> Option<f64> {
        let distance = |value: f64| if value == self.limit { 0.0 } else { (value - self.limit).abs() };
        self.value.filter(|_| !self.passed).map(distance)
    }
}

/// What the command's HTML page is drawn from.
#[derive(Clone, Debug, PartialEq)]
pub struct Plots {
    /// True points, from flagging nothing to flagging everything.
    pub points: Vec<Point>,
    /// Empty unless scores are probabilities.
    pub calibration: Vec<CurvePoint>,
}

/// Not a method of `Evaluation`, where it would be part of the public interface.
pub fn set_plots(evaluation: &mut Evaluation, plots: Plots) {
    evaluation.plots = Some(plots.into());
}

/// The best threshold by each of three objectives, or `None` where the objective is undefined.
///
/// The candidates are the observed scores. Of equally good ones, the highest is chosen.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Best {
    /// The highest F1.
    pub f1: Option<Point>,
    /// The highest recall minus false positive rate.
    pub youden: Option<Point>,
    /// The point of the ROC curve nearest to (0, 1).
    pub top_left: Option<Point>,
}

/// A range that holds the exact value of a metric. It is certain, not statistical.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Bounds {
    /// The exact value is at least this.
    pub low: f64,
    /// The exact value is at most this.
    pub high: f64,
}

impl Evaluation {
    /// With the binned method, the bounds on ROC AUC, average precision or log loss, if it is defined.
    pub fn bounds(&self, metric: Metric) -> Option<Bounds> {
        self.bounds.iter().find(|&&(bounded, _)| bounded == metric)?.1
    }

    /// The confidence interval of ROC AUC, log loss or Brier score, if it was asked for and is defined.
    pub fn interval(&self, metric: Metric) -> Option<Interval> {
        self.intervals().find(|&(candidate, _)| candidate == metric)?.1
    }

    /// Each metric whose interval was asked for, with that interval where it is defined.
    pub fn intervals(&self) -> impl Iterator<Item = (Metric, Option<Interval>)> {
        self.intervals.iter().copied()
    }

    #[doc(hidden)]
    pub fn plots(&self) -> Option<&Plots> {
        self.plots.as_deref()
    }

    /// Whether a metric is an estimate with no bounds. With the binned method, so is [`Self::best`].
    pub fn is_approximate(&self, metric: Metric) -> bool {
        !self.bounds.is_empty()
            && metric != Metric::Prevalence
            && self.bounds.iter().all(|&(bounded, _)| bounded != metric)
    }

    /// The value of a metric, or `None` if it is undefined or was not asked for.
    pub fn metric(&self, metric: Metric) -> Option<f64> {
        self.metrics().find(|&(candidate, _)| candidate == metric)?.1.ok()
    }

    /// Each metric that was computed, with its value or the reason why it is undefined.
    pub fn metrics(&self) -> impl Iterator<Item = (Metric, Result<f64, &str>)> {
        self.metrics.iter().map(|&(metric, value)| (metric, value))
    }
}

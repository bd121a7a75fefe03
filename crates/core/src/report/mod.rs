//! The results for one score column. The `bineval` crate offers these types to users.

mod json;
mod metric;
mod notes;
mod point;

pub use metric::{Metric, PointMetric};

pub use point::{Point, point};

/// Every metric of one score column.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Evaluation {
    /// The name of the score column.
    pub score: String,
    /// The number of rows evaluated, whatever their weight.
    pub rows: u64,
    /// The number of positive rows.
    pub positives: u64,
    /// The number of negative rows.
    pub negatives: u64,
    pub(crate) metrics: Vec<(Metric, Result<f64, &'static str>)>,
    /// Empty with the exact method.
    pub(crate) bounds: Vec<(Metric, Option<Bounds>)>,
    /// One point for each threshold, in the order they were asked for.
    pub thresholds: Vec<Point>,
    /// The best of the observed scores as thresholds.
    pub best: Best,
    /// Sentences for people about numbers that may mislead. Their wording is not stable.
    pub notes: Vec<String>,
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

//! The thresholds and the operating points that a request names. Their counts are exact, by either method.

use bineval_model::{Evaluation, Point, Report, Settings, question_of};

use super::words;
use crate::output::numbers;

#[derive(Clone)]
pub(super) struct CutOff {
    /// Such as `threshold 0.5`, or `fpr<=0.01`.
    pub(super) name: String,
    pub(super) place: Place,
}

/// Where a result has it.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Place {
    Threshold(usize),
    OperatingPoint(usize),
}

impl CutOff {
    fn at_threshold((index, &threshold): (usize, &f64)) -> Self {
        Self { name: format!("threshold {}", numbers::exact(threshold)), place: Place::Threshold(index) }
    }

    /// `None` if no score meets its condition, or the result is absent.
    pub(super) fn point<'a>(&self, result: &'a Evaluation) -> Option<&'a Point> {
        match self.place {
            Place::Threshold(index) => result.thresholds.get(index),
            Place::OperatingPoint(index) => result.at.get(index)?.as_ref(),
        }
    }
}

/// The thresholds, and then the operating points.
pub(super) fn asked<T>(report: &Report<T>) -> Vec<CutOff> {
    let thresholds = question_of(report).thresholds.iter().enumerate().map(CutOff::at_threshold);
    let operating_points = report.run.at.iter().enumerate().map(|(index, condition)| CutOff {
        name: words::shortened(condition, words::LONGEST_IN_LEGEND),
        place: Place::OperatingPoint(index),
    });
    thresholds.chain(operating_points).collect()
}

/// The default one, if none was asked for.
pub(super) fn first_threshold<T>(report: &Report<T>) -> CutOff {
    CutOff::at_threshold((0, &Settings::of(question_of(report)).requested_thresholds()[0]))
}

/// How a flagged score compares with the threshold.
pub(super) fn sign(is_lower_positive: bool) -> &'static str {
    if is_lower_positive { "≤" } else { "≥" }
}

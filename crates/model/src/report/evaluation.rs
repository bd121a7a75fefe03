//! The results for one score column.

use std::borrow::Cow;

use super::verdict::{Gated, PendingVerdicts};
use super::{CurvePoint, Interval, Point, Slice, Verdict, Worded};
use crate::parameter::has_mention;
use crate::{Interface, Metric};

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
    /// The number of clusters that have any weight, if intervals take those as the independent units.
    pub clusters: Option<u64>,
    pub(crate) metrics: Vec<(Metric, Result<f64, Cow<'static, str>>)>,
    /// Empty with the exact method.
    pub(crate) bounds: Vec<(Metric, Option<Bounds>)>,
    /// Empty without a confidence level.
    pub(crate) intervals: Vec<(Metric, Option<Interval>)>,
    pub(crate) plots: Option<Box<Plots>>,
    /// One point for each threshold, in the order they were asked for.
    pub thresholds: Vec<Point>,
    /// One for each [operating point](crate::Options::at), or `None` where no score meets its condition.
    pub at: Vec<Option<Point>>,
    /// The best of the observed scores as thresholds.
    pub best: Best,
    /// Sentences for people about numbers that may mislead. Their wording is not stable.
    pub notes: Vec<String>,
    /// One for each gate that judges this result.
    pub gates: Vec<Verdict>,
    pub(crate) pending: PendingVerdicts<Self>,
}

/// What pictures of a result are drawn from.
#[derive(Clone, Debug, PartialEq)]
pub struct Plots {
    /// True points, from flagging nothing to flagging everything.
    pub points: Vec<Point>,
    /// Empty unless scores are probabilities.
    pub calibration: Vec<CurvePoint>,
}

impl Plots {
    pub fn of(evaluation: &Evaluation) -> Option<&Self> {
        evaluation.plots.as_deref()
    }
}

/// What the folds make of one tally. It becomes an [`Evaluation`] once it is known whose rows they were.
pub struct Measurements {
    pub positives: u64,
    pub negatives: u64,
    pub clusters: Option<u64>,
    pub metrics: Vec<(Metric, Result<f64, &'static str>)>,
    /// The least and the most that a metric can be. Empty with the exact method.
    pub bounds: Vec<(Metric, Option<[f64; 2]>)>,
    /// Empty without a confidence level.
    pub intervals: Vec<(Metric, Option<Interval>)>,
    /// The point at each threshold. Operating points come last.
    pub thresholds: Vec<Point>,
    /// For each of those, whether it meets its condition.
    pub at_is_met: Vec<bool>,
    /// By F1, by Youden's J, and by the distance to the top left corner.
    pub best: [Option<Point>; 3],
    pub notes: Vec<String>,
}

impl Measurements {
    pub fn metric(&self, metric: Metric) -> Option<f64> {
        self.metrics.iter().find(|&&(candidate, _)| candidate == metric)?.1.ok()
    }

    /// The points at the thresholds that were asked for by their value.
    pub fn requested_points(&self) -> &[Point] {
        &self.thresholds[..self.thresholds.len() - self.at_is_met.len()]
    }

    /// One of `thresholds`, unless it stands for an operating point that no score meets.
    pub fn point(&self, index: usize) -> Option<&Point> {
        let operating_point = index.checked_sub(self.requested_points().len());
        operating_point.is_none_or(|point| self.at_is_met[point]).then(|| &self.thresholds[index])
    }

    /// The place among `thresholds` of each point that two models are compared at: the first, then each operating point.
    pub fn compared_points(&self) -> impl Iterator<Item = usize> + use<> {
        std::iter::once(0).chain(self.requested_points().len()..self.thresholds.len())
    }

    pub fn into_evaluation(mut self, score: &str, slice: Slice, plots: Option<Plots>) -> Evaluation {
        let at = self.thresholds.split_off(self.requested_points().len());
        self.thresholds.shrink_to_fit();
        let [f1, youden, top_left] = self.best;
        let bounds =
            |(metric, ends): (_, Option<[f64; 2]>)| (metric, ends.map(|[low, high]| Bounds { low, high }));
        Evaluation {
            score: score.to_owned(),
            slice,
            rows: self.positives + self.negatives,
            positives: self.positives,
            negatives: self.negatives,
            clusters: self.clusters,
            metrics: self
                .metrics
                .into_iter()
                .map(|(metric, value)| (metric, value.map_err(Cow::from)))
                .collect(),
            bounds: self.bounds.into_iter().map(bounds).collect(),
            intervals: self.intervals,
            plots: plots.map(Box::new),
            thresholds: self.thresholds,
            at: at.into_iter().zip(self.at_is_met).map(|(point, is_met)| is_met.then_some(point)).collect(),
            best: Best { f1, youden, top_left },
            notes: self.notes,
            gates: Vec::new(),
            pending: PendingVerdicts::none(),
        }
    }
}

/// The best threshold by each of three objectives, or `None` where the objective is undefined.
///
/// The candidates are the observed scores. Of equally good ones, that which flags least is chosen.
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
    /// Stands for a slice that only the other of two samples has.
    pub(super) fn absent_like(&self) -> Self {
        let reason = || Err(Cow::from("this sample has no rows in the slice"));
        Self {
            score: self.score.clone(),
            slice: self.slice.clone(),
            rows: 0,
            positives: 0,
            negatives: 0,
            clusters: self.clusters.map(|_| 0),
            metrics: self.metrics.iter().map(|&(metric, _)| (metric, reason())).collect(),
            bounds: Vec::new(),
            intervals: self.intervals.iter().map(|&(metric, _)| (metric, None)).collect(),
            plots: None,
            thresholds: Vec::new(),
            at: vec![None; self.at.len()],
            best: Best { f1: None, youden: None, top_left: None },
            notes: Vec::new(),
            gates: Vec::new(),
            pending: PendingVerdicts::none(),
        }
    }

    /// Whether this is a slice that its sample lacks, in a comparison of two. It has no rows, values or thresholds.
    pub fn is_absent(&self) -> bool {
        self.rows == 0
    }

    /// With the binned method, the bounds on ROC AUC, average precision or log loss, if it is defined.
    pub fn bounds(&self, metric: Metric) -> Option<Bounds> {
        self.bounds.iter().find(|&&(bounded, _)| bounded == metric)?.1
    }

    /// The confidence interval of a metric that has one, if it was asked for and is defined.
    pub fn interval(&self, metric: Metric) -> Option<Interval> {
        self.intervals().find(|&(candidate, _)| candidate == metric)?.1
    }

    /// Each metric whose interval was asked for, with that interval where it is defined.
    pub fn intervals(&self) -> impl Iterator<Item = (Metric, Option<Interval>)> {
        self.intervals.iter().copied()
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
        self.metrics.iter().map(|(metric, value)| (*metric, value.as_ref().copied().map_err(AsRef::as_ref)))
    }
}

impl Gated for Evaluation {
    fn slice(&self) -> &Slice {
        &self.slice
    }

    fn stored_verdicts(&self) -> &[Verdict] {
        &self.gates
    }

    fn pending_verdicts(&self) -> &PendingVerdicts<Self> {
        &self.pending
    }
}

impl Worded for Evaluation {
    fn word_for(&mut self, interface: Interface) {
        interface.spell_each(&mut self.notes);
        let reasons = self.metrics.iter_mut().filter_map(|(_, value)| value.as_mut().err());
        for reason in reasons.filter(|reason| has_mention(reason)) {
            *reason = interface.spell(reason).into();
        }
        if let Some(pending) = self.pending.word_for(interface) {
            self.gates = pending.judge(self).collect();
        }
    }
}

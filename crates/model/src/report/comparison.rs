//! The results for two models on the same rows.

use super::verdict::{Gated, PendingVerdicts};
use super::{Evaluation, Interval, Slice, Verdict, Worded, symmetric_interval};
use crate::{Interface, Metric, PointMetric, Reference};

/// Two models' results on the same rows, and the paired differences between them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The rows that were compared.
    pub slice: Slice,
    /// The model to beat.
    pub baseline: Evaluation,
    /// The model on trial.
    pub candidate: Evaluation,
    /// One for each gate that judges this slice.
    pub gates: Vec<Verdict>,
    pub(crate) pending: PendingVerdicts<Self>,
    deltas: Deltas,
}

/// Each metric that was compared, with its difference where that is defined.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Deltas {
    pub of_metrics: Vec<(Metric, Option<Delta>)>,
    /// At the first threshold.
    pub of_rates: Vec<(PointMetric, Option<Delta>)>,
}

/// The comparison of two results of one slice.
pub fn comparison(baseline: Evaluation, candidate: Evaluation, deltas: Deltas) -> Comparison {
    let slice = baseline.slice.clone();
    Comparison { slice, baseline, candidate, gates: Vec::new(), pending: PendingVerdicts::none(), deltas }
}

/// From the baseline's value and the candidate's, and the standard error of their difference if it has one.
pub fn delta([baseline, candidate]: [f64; 2], error: Option<(f64, Reference)>) -> Option<Delta> {
    let gap = Some(candidate - baseline).filter(|gap| !gap.is_nan())?;
    let error = error.filter(|(se, _)| se.is_finite() && gap.is_finite());
    // Where no unit tells the models apart, what is left is the rounding of two sums in different orders.
    let is_same =
        error.is_some_and(|(se, _)| se == 0.0) && gap.abs() <= 1e-12 * baseline.abs().max(candidate.abs());
    let value = if is_same { 0.0 } else { gap };
    let everywhere = f64::NEG_INFINITY..=f64::INFINITY;
    let tested = error.filter(|&(se, _)| se > 0.0).map(|(se, reference)| (value / se, reference));
    Some(Delta {
        value,
        interval: error
            .map(|(se, reference)| symmetric_interval(value, se, reference.critical_value, everywhere)),
        z: tested.map(|(z, _)| z),
        p: tested.map(|(z, reference)| reference.two_sided_p(z)),
        q: None,
    })
}

/// Gives each slice's deltas their `q`, by Benjamini and Hochberg's method, one metric at a time.
pub fn adjust_across_slices(comparisons: &mut [Comparison]) {
    let mut by_metric: Vec<Vec<&mut Delta>> = Vec::new();
    for Comparison { deltas, .. } in comparisons.iter_mut().filter(|comparison| !comparison.slice.is_whole())
    {
        let of_metrics = deltas.of_metrics.iter_mut().map(|(_, delta)| delta);
        for (index, delta) in of_metrics.chain(deltas.of_rates.iter_mut().map(|(_, delta)| delta)).enumerate()
        {
            by_metric.resize_with(by_metric.len().max(index + 1), Vec::new);
            by_metric[index].extend(delta.as_mut().filter(|delta| delta.p.is_some()));
        }
    }
    for mut deltas in by_metric {
        let p = |delta: &Delta| delta.p.unwrap_or(1.0);
        deltas.sort_by(|a, b| p(a).total_cmp(&p(b)));
        let tests = deltas.len() as f64;
        let mut least = 1.0_f64;
        for (smaller, delta) in deltas.into_iter().enumerate().rev() {
            least = least.min(p(delta) * (tests / (smaller + 1) as f64));
            delta.q = Some(least);
        }
    }
}

/// The candidate's metric less the baseline's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Delta {
    /// The difference itself.
    pub value: f64,
    /// From the differences within each row or cluster. It is `None` if there are too few of those.
    pub interval: Option<Interval>,
    /// The difference in standard errors, unless the standard error is 0.
    pub z: Option<f64>,
    /// The two-sided p-value of `z`.
    pub p: Option<f64>,
    /// Only in a slice: `p`, adjusted for all the slices that have one for this metric (Benjamini and Hochberg).
    pub q: Option<f64>,
}

impl Comparison {
    /// The difference in a metric that has intervals, if both models have that metric.
    pub fn delta(&self, metric: Metric) -> Option<Delta> {
        self.deltas().find(|&(candidate, _)| candidate == metric)?.1
    }

    /// Each metric that was compared, with its difference where that is defined.
    pub fn deltas(&self) -> impl Iterator<Item = (Metric, Option<Delta>)> {
        self.deltas.of_metrics.iter().copied()
    }

    /// The difference in a rate at the first threshold, if both models have that rate.
    pub fn rate_delta(&self, metric: PointMetric) -> Option<Delta> {
        self.rate_deltas().find(|&(candidate, _)| candidate == metric)?.1
    }

    /// Each rate at the first threshold, with its difference where that is defined.
    pub fn rate_deltas(&self) -> impl Iterator<Item = (PointMetric, Option<Delta>)> {
        self.deltas.of_rates.iter().copied()
    }
}

impl Delta {
    pub(crate) const PARTS: [&str; 7] = ["value", "low", "high", "se", "z", "p", "q"];

    pub(crate) fn parts(&self) -> [Option<f64>; 7] {
        let [low, high, se] =
            self.interval.map_or([None; 3], |Interval { low, high, se }| [low, high, se].map(Some));
        [Some(self.value), low, high, se, self.z, self.p, self.q]
    }
}

impl Gated for Comparison {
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

impl Worded for Comparison {
    fn word_for(&mut self, interface: Interface) {
        self.baseline.word_for(interface);
        self.candidate.word_for(interface);
        if let Some(pending) = self.pending.word_for(interface) {
            self.gates = pending.judge(self).collect();
        }
    }
}

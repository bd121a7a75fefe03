//! The results for two models on the same rows, or for one model on two samples.

use super::verdict::{Gated, PendingVerdicts};
use super::{Delta, Deltas, Evaluation, Slice, Verdict, Worded};
use crate::{Interface, Metric, PointMetric};

/// Two results for one slice, and the differences between them.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Comparison {
    /// The rows that were compared.
    pub slice: Slice,
    /// The model to beat, or the sample that the other is set against. That may be [absent](Evaluation::is_absent).
    pub baseline: Evaluation,
    /// The model on trial, or the other sample.
    pub candidate: Evaluation,
    /// One for each gate that judges this slice.
    pub gates: Vec<Verdict>,
    pub(crate) pending: PendingVerdicts<Self>,
    pub(crate) deltas: Deltas,
}

/// The comparison of two results of one slice.
pub fn comparison(baseline: Evaluation, candidate: Evaluation, deltas: Deltas) -> Comparison {
    let slice = baseline.slice.clone();
    Comparison { slice, baseline, candidate, gates: Vec::new(), pending: PendingVerdicts::none(), deltas }
}

/// The comparison of a slice that one of two samples lacks.
pub fn one_sided_comparison(result: Evaluation, is_baseline: bool) -> Comparison {
    let absent = result.absent_like();
    let deltas = Deltas::undefined_like(&result);
    if is_baseline { comparison(result, absent, deltas) } else { comparison(absent, result, deltas) }
}

/// Gives each slice's deltas their `q`, by Benjamini and Hochberg's method, one metric at a time.
pub(crate) fn adjust_across_slices(comparisons: &mut [Comparison]) {
    let mut by_metric: Vec<Vec<&mut Delta>> = Vec::new();
    for comparison in comparisons.iter_mut().filter(|comparison| !comparison.slice.is_whole()) {
        for (index, delta) in comparison.deltas.all_mut().enumerate() {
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
        self.deltas.of_points[0].iter().copied()
    }

    /// The difference in a rate at the operating point with this index, where each model has its own threshold.
    pub fn delta_at(&self, index: usize, metric: PointMetric) -> Option<Delta> {
        self.deltas_at(index).find(|&(candidate, _)| candidate == metric)?.1
    }

    /// Each rate at the operating point with this index, with its difference where that is defined.
    pub fn deltas_at(&self, index: usize) -> impl Iterator<Item = (PointMetric, Option<Delta>)> {
        self.deltas.of_points[1..].get(index).into_iter().flatten().copied()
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

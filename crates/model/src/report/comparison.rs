//! The results for two models on the same rows.

use super::verdict::{Gated, PendingVerdicts};
use super::{Evaluation, Interval, Slice, Verdict, Worded};
use crate::{Interface, Metric};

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
    deltas: Vec<(Metric, Option<Delta>)>,
}

/// The comparison of two results of one slice.
pub fn comparison(
    baseline: Evaluation,
    candidate: Evaluation,
    deltas: Vec<(Metric, Option<Delta>)>,
) -> Comparison {
    let slice = baseline.slice.clone();
    Comparison { slice, baseline, candidate, gates: Vec::new(), pending: PendingVerdicts::none(), deltas }
}

pub fn delta(value: f64, interval: Option<Interval>, z: Option<f64>, p: Option<f64>) -> Delta {
    Delta { value, interval, z, p }
}

/// The candidate's metric less the baseline's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Delta {
    /// The difference itself.
    pub value: f64,
    /// From the row-wise differences. It is `None` with fewer than two rows in a class.
    pub interval: Option<Interval>,
    /// The difference in standard errors, unless the standard error is 0.
    pub z: Option<f64>,
    /// The two-sided p-value of `z`.
    pub p: Option<f64>,
}

impl Comparison {
    /// The difference in ROC AUC, log loss or Brier score, if both models have that metric.
    pub fn delta(&self, metric: Metric) -> Option<Delta> {
        self.deltas().find(|&(candidate, _)| candidate == metric)?.1
    }

    /// Each metric that was compared, with its difference where that is defined.
    pub fn deltas(&self) -> impl Iterator<Item = (Metric, Option<Delta>)> {
        self.deltas.iter().copied()
    }
}

impl Delta {
    pub(crate) const PARTS: [&str; 6] = ["value", "low", "high", "se", "z", "p"];

    pub(crate) fn parts(&self) -> [Option<f64>; 6] {
        let [low, high, se] =
            self.interval.map_or([None; 3], |Interval { low, high, se }| [low, high, se].map(Some));
        [Some(self.value), low, high, se, self.z, self.p]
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

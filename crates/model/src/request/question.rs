//! What to compute, and what to require of it.

use serde::{Deserialize, Serialize};

use super::{Options, values};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Question {
    #[serde(rename = "threshold", deserialize_with = "values::list")]
    pub thresholds: Vec<f64>,
    #[serde(deserialize_with = "values::optional")]
    pub beta: Option<f64>,
    #[serde(deserialize_with = "values::optional")]
    pub max_fpr: Option<f64>,
    #[serde(deserialize_with = "values::optional")]
    pub eps: Option<f64>,
    pub logits: bool,
    #[serde(rename = "ci", deserialize_with = "values::optional")]
    pub confidence: Option<f64>,
    pub weight_kind: Option<WeightKind>,
    #[serde(rename = "require", deserialize_with = "values::list")]
    pub gates: Vec<String>,
    pub require_each_slice: bool,
    pub allow_repeats: bool,
    /// Whether results of whole populations keep the points that pictures are drawn from.
    #[serde(rename = "curves")]
    pub plots: bool,
}

/// What a row's weight means. Only confidence intervals depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum WeightKind {
    /// The row stands for others that were not sampled.
    #[default]
    Sampling,
    /// The row was seen this many times.
    Frequency,
}

impl Options {
    /// Adds a threshold, on the score's own scale. With none, 0.5 is used, or 0 for logits.
    ///
    /// When all scores are `f32`, it is rounded to `f32` before they are compared with it.
    pub fn threshold(mut self, threshold: f64) -> Self {
        self.question.thresholds.push(threshold);
        self
    }

    /// Adds F-beta to each point.
    pub fn beta(mut self, beta: f64) -> Self {
        self.question.beta = Some(beta);
        self
    }

    /// Adds the partial AUC up to this false positive rate.
    pub fn max_fpr(mut self, max_fpr: f64) -> Self {
        self.question.max_fpr = Some(max_fpr);
        self
    }

    /// Log loss clips probabilities to `[eps, 1 - eps]`. The default is 2^-52.
    pub fn eps(mut self, eps: f64) -> Self {
        self.question.eps = Some(eps);
        self
    }

    /// Whether scores are logits, not probabilities.
    pub fn logits(mut self, logits: bool) -> Self {
        self.question.logits = logits;
        self
    }

    /// Adds confidence intervals at this level, such as 0.95. They need the exact method on the CPU.
    pub fn confidence(mut self, level: f64) -> Self {
        self.question.confidence = Some(level);
        self
    }

    /// What a weight means. The default is [`WeightKind::Sampling`].
    pub fn weight_kind(mut self, kind: WeightKind) -> Self {
        self.question.weight_kind = Some(kind);
        self
    }

    /// Adds a gate such as `roc_auc.low >= 0.8`. Results then carry a [`Verdict`](crate::Verdict) for it.
    pub fn require(mut self, gate: impl Into<String>) -> Self {
        self.question.gates.push(gate.into());
        self
    }

    /// Whether gates judge each slice too, and not only the whole population.
    pub fn require_each_slice(mut self, each_slice: bool) -> Self {
        self.question.require_each_slice = each_slice;
        self
    }

    /// Whether rows may count twice. Otherwise a file that is reached twice is an error, and so are
    /// states or accumulators that hold some of the same rows.
    pub fn allow_repeats(mut self, allow: bool) -> Self {
        self.question.allow_repeats = allow;
        self
    }
}

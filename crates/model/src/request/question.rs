//! What to compute, and what to require of it.

use serde::{Deserialize, Serialize};

use super::{Options, values};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Question {
    #[serde(rename = "threshold", deserialize_with = "values::list")]
    pub thresholds: Vec<f64>,
    /// The condition of each operating point.
    #[serde(deserialize_with = "values::list")]
    pub at: Vec<String>,
    #[serde(deserialize_with = "values::optional")]
    pub cost_fp: Option<f64>,
    #[serde(deserialize_with = "values::optional")]
    pub cost_fn: Option<f64>,
    #[serde(deserialize_with = "values::optional")]
    pub beta: Option<f64>,
    #[serde(deserialize_with = "values::optional")]
    pub max_fpr: Option<f64>,
    #[serde(deserialize_with = "values::optional")]
    pub eps: Option<f64>,
    pub logits: bool,
    /// The share of the negatives that the rows have kept.
    #[serde(deserialize_with = "values::optional")]
    pub negative_rate: Option<f64>,
    /// The share of the negatives that the model was trained on.
    #[serde(deserialize_with = "values::optional")]
    pub train_negative_rate: Option<f64>,
    /// The names of scores.
    #[serde(deserialize_with = "values::list")]
    pub lower_is_positive: Vec<String>,
    #[serde(deserialize_with = "values::optional")]
    pub ece_bins: Option<usize>,
    pub ece_binning: Option<EceBinning>,
    pub gauc_weight: Option<GaucWeight>,
    #[serde(rename = "ci", deserialize_with = "values::optional")]
    pub confidence: Option<f64>,
    pub weight_kind: Option<WeightKind>,
    #[serde(rename = "require", deserialize_with = "values::list")]
    pub gates: Vec<String>,
    pub require_each_slice: bool,
    #[serde(rename = "require_slices", deserialize_with = "values::list")]
    pub slice_gates: Vec<String>,
    #[serde(deserialize_with = "values::optional")]
    pub min_rows: Option<u64>,
    #[serde(deserialize_with = "values::optional")]
    pub sort: Option<String>,
    #[serde(deserialize_with = "values::optional")]
    pub top: Option<usize>,
    /// What the effect of a finding must exceed.
    #[serde(deserialize_with = "values::optional")]
    pub margin: Option<f64>,
    pub fail_on_finding: bool,
    #[serde(deserialize_with = "values::optional")]
    pub title: Option<String>,
    pub allow_repeats: bool,
    /// Whether results of whole populations keep the points that pictures are drawn from.
    #[serde(rename = "curves")]
    pub plots: bool,
    /// The goal of a search for a threshold, such as `highest recall with precision>=0.9`. It is no keyword.
    #[serde(skip)]
    pub goal: Option<String>,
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

/// How scores are put in the bins of ECE and of the calibration curve.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum EceBinning {
    /// Each bin has about as much weight as the others.
    #[default]
    Weight,
    /// Each bin spans as much of [0, 1] as the others.
    Width,
}

/// What a group counts for in GAUC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum GaucWeight {
    /// The weight of its rows.
    #[default]
    Weight,
    /// One, whatever its size.
    Equal,
}

impl Question {
    /// Writes the operating point `deciles` out as the ten that it stands for.
    pub fn expand_deciles(&mut self) {
        let deciles = || (1..=10).map(|tenths| format!("share>={}", f64::from(tenths) / 10.0)).collect();
        let expand =
            |condition: String| if condition.trim() == "deciles" { deciles() } else { vec![condition] };
        self.at = self.at.drain(..).flat_map(expand).collect();
    }

    /// Every gate, at its [index](crate::Gated::verdict): those of the whole population, then those of slices alone.
    pub fn all_gates(&self) -> impl Iterator<Item = &String> {
        self.gates.iter().chain(&self.slice_gates)
    }
}

impl Options {
    /// Adds a threshold, on the score's own scale. With none, 0.5 is used, or 0 for logits.
    ///
    /// When all scores are `f32`, it is rounded to `f32` before they are compared with it.
    pub fn threshold(mut self, threshold: f64) -> Self {
        self.question.thresholds.push(threshold);
        self
    }

    /// Adds an operating point such as `fpr <= 0.01`, which results have in [`at`](crate::Evaluation::at).
    ///
    /// Its threshold is chosen on the whole population, for each score, and then applied to every slice.
    /// `deciles` stands for the ten points from `share>=0.1` to `share>=1`.
    pub fn at(mut self, condition: impl Into<String>) -> Self {
        self.question.at.push(condition.into());
        self
    }

    /// The cost of a false positive. With [`Self::cost_fn`], it adds the cost to each point.
    pub fn cost_fp(mut self, cost: f64) -> Self {
        self.question.cost_fp = Some(cost);
        self
    }

    /// The cost of a false negative.
    pub fn cost_fn(mut self, cost: f64) -> Self {
        self.question.cost_fn = Some(cost);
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

    /// The rows have kept this share of the negatives. Each negative's weight is divided by it.
    pub fn negative_rate(mut self, rate: f64) -> Self {
        self.question.negative_rate = Some(rate);
        self
    }

    /// The model was trained on this share of the negatives. The probability metrics correct its scores for that.
    pub fn train_negative_rate(mut self, rate: f64) -> Self {
        self.question.train_negative_rate = Some(rate);
        self
    }

    /// Makes this score predict a positive at or below a threshold, as a p-value or a distance does.
    ///
    /// Arrays are named `score`, or in a comparison `baseline` and `candidate`.
    pub fn lower_is_positive(mut self, score: impl Into<String>) -> Self {
        self.question.lower_is_positive.push(score.into());
        self
    }

    /// The number of bins of ECE and of the calibration curve. The default is 20.
    pub fn ece_bins(mut self, bins: usize) -> Self {
        self.question.ece_bins = Some(bins);
        self
    }

    /// How scores are put in those bins. The default is [`EceBinning::Weight`].
    pub fn ece_binning(mut self, binning: EceBinning) -> Self {
        self.question.ece_binning = Some(binning);
        self
    }

    /// What a group counts for in GAUC. The default is [`GaucWeight::Weight`].
    pub fn gauc_weight(mut self, weight: GaucWeight) -> Self {
        self.question.gauc_weight = Some(weight);
        self
    }

    /// Adds confidence intervals at this level, such as 0.95. They need the exact method.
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

    /// Adds a gate that judges each slice, and not the whole population.
    pub fn require_slices(mut self, gate: impl Into<String>) -> Self {
        self.question.slice_gates.push(gate.into());
        self
    }

    /// Slices with fewer rows are neither reported nor judged.
    pub fn min_rows(mut self, rows: u64) -> Self {
        self.question.min_rows = Some(rows);
        self
    }

    /// Orders the slices of each slicing by any name that a gate takes: ascending, or descending as in `log_loss:desc`.
    pub fn sort(mut self, name: impl Into<String>) -> Self {
        self.question.sort = Some(name.into());
        self
    }

    /// Keeps the first slices of each slicing. Gates still judge them all. For `discover`, it is the most findings.
    pub fn top(mut self, slices: usize) -> Self {
        self.question.top = Some(slices);
        self
    }

    /// For `discover`, what the effect of a finding must exceed. The default is 0.
    pub fn margin(mut self, margin: f64) -> Self {
        self.question.margin = Some(margin);
        self
    }

    /// For `discover`, whether the report's [`passed`](crate::Report::passed) says that there is no finding.
    pub fn fail_on_finding(mut self, fail: bool) -> Self {
        self.question.fail_on_finding = fail;
        self
    }

    /// What the report is of, in your words.
    pub fn title(mut self, title: impl Into<String>) -> Self {
        self.question.title = Some(title.into());
        self
    }

    /// Whether whole populations keep the points that a rendered page draws its curves from, and curves their areas.
    pub fn curves(mut self, keep: bool) -> Self {
        self.question.plots = keep;
        self
    }

    /// Whether rows may count twice. Otherwise a file that is reached twice is an error, and so are
    /// states or accumulators that hold some of the same rows.
    pub fn allow_repeats(mut self, allow: bool) -> Self {
        self.question.allow_repeats = allow;
        self
    }
}

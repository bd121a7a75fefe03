//! What to compute, and what to require of it.

use bineval_model::{Request, WeightKind};
use clap::Args;

use crate::choices::{WEIGHT_KINDS, one_of};

/// The flags that every command with inputs takes.
#[derive(Args)]
#[command(next_help_heading = "Metrics")]
pub(crate) struct Points {
    /// Predict positive at or above this score; repeats [default: 0.5, or 0 with --logits]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    threshold: Vec<f64>,
    /// Scores are logits, not probabilities
    #[arg(long)]
    logits: bool,
    /// Add F-beta
    #[arg(long, value_name = "B", allow_negative_numbers = true)]
    beta: Option<f64>,
    /// Count rows twice where inputs or states repeat them, instead of refusing
    #[arg(long, help_heading = "Input")]
    allow_repeats: bool,
}

impl Points {
    /// For the commands that go through every threshold, and so report none of these.
    pub(crate) const THRESHOLD_FOR_STATE: &str =
        "With --method binned, keep exact counts at this threshold in the saved state; repeats";

    pub(crate) fn fill(self, request: &mut Request) {
        let question = &mut request.question;
        question.thresholds = self.threshold;
        question.logits = self.logits;
        question.beta = self.beta;
        question.allow_repeats = self.allow_repeats;
    }
}

/// The flags of the commands that report every metric.
#[derive(Args)]
#[command(next_help_heading = "Metrics")]
pub(crate) struct Metrics {
    #[command(flatten)]
    points: Points,
    /// Add the partial AUC up to this false positive rate
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    max_fpr: Option<f64>,
    /// Log loss clips probabilities to [E, 1 - E] [default: 2^-52]
    #[arg(long, value_name = "E", allow_negative_numbers = true)]
    eps: Option<f64>,
    /// Add the mean of the ROC AUC of each group by this column, such as a user or a query
    #[arg(long, value_name = "COL")]
    gauc: Option<String>,
    /// Add confidence intervals at this level, such as 0.95
    #[arg(long, value_name = "LEVEL", allow_negative_numbers = true)]
    ci: Option<f64>,
    /// Intervals take this column's values as independent, and not rows: name the user if users repeat. It implies --ci 0.95
    #[arg(long, value_name = "COL")]
    cluster: Option<String>,
    /// What a weight means; only intervals depend on it [default: sampling]
    #[arg(long, value_name = "KIND", value_parser = one_of(WEIGHT_KINDS))]
    weight_kind: Option<WeightKind>,
    /// Exit with status 1 unless this holds, as in 'roc_auc>=0.8' or 'log_loss.high<0.3'; repeats
    #[arg(long, value_name = "NAME OP NUMBER", help_heading = "Gates")]
    require: Vec<String>,
    /// Every gate must hold on each slice too
    #[arg(long, requires = "require", help_heading = "Gates")]
    require_each_slice: bool,
}

impl Metrics {
    pub(crate) fn fill(self, request: &mut Request) {
        self.points.fill(request);
        request.columns.gauc = self.gauc;
        request.columns.cluster = self.cluster;
        let question = &mut request.question;
        question.max_fpr = self.max_fpr;
        question.eps = self.eps;
        question.confidence = self.ci;
        question.weight_kind = self.weight_kind;
        question.gates = self.require;
        question.require_each_slice = self.require_each_slice;
    }
}

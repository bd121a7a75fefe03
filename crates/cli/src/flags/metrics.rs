//! What to compute, and what to require of it.

use bineval_model::request::values;
use bineval_model::{EceBinning, GaucWeight, Request, WeightKind};
use clap::Args;

use crate::choices::{ECE_BINNINGS, GAUC_WEIGHTS, WEIGHT_KINDS, one_of};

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
    /// This score predicts positive at or below a threshold, as a p-value or a distance does; repeats
    #[arg(long, value_name = "COL")]
    lower_is_positive: Vec<String>,
    /// The number of bins of ECE and of the calibration curve [default: 20]
    #[arg(long, value_name = "N", value_parser = values::parse_small_count)]
    ece_bins: Option<usize>,
    /// Whether those bins are of equal weight or of equal width [default: weight]
    #[arg(long, value_name = "KIND", value_parser = one_of(ECE_BINNINGS))]
    ece_binning: Option<EceBinning>,
    /// What the report is of, in your words
    #[arg(long, value_name = "TEXT", help_heading = "Output")]
    title: Option<String>,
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
        question.lower_is_positive = self.lower_is_positive;
        question.ece_bins = self.ece_bins;
        question.ece_binning = self.ece_binning;
        question.title = self.title;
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
    /// Add an operating point, such as 'fpr<=0.01' or deciles, whose threshold is chosen on the whole population; repeats
    #[arg(long, value_name = "M OP NUMBER")]
    at: Vec<String>,
    /// The cost of a false positive
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    cost_fp: Option<f64>,
    /// The cost of a false negative
    #[arg(long, value_name = "X", allow_negative_numbers = true)]
    cost_fn: Option<f64>,
    /// Add the partial AUC up to this false positive rate
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    max_fpr: Option<f64>,
    /// Log loss clips probabilities to [E, 1 - E] [default: 2^-52]
    #[arg(long, value_name = "E", allow_negative_numbers = true)]
    eps: Option<f64>,
    /// Add the mean of the ROC AUC of each group by this column, such as a user or a query
    #[arg(long, value_name = "COL")]
    gauc: Option<String>,
    /// Whether a group counts by its weight, or once [default: weight]
    #[arg(long, value_name = "KIND", value_parser = one_of(GAUC_WEIGHTS))]
    gauc_weight: Option<GaucWeight>,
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
    /// A gate for each slice, and not for the whole population; repeats
    #[arg(long, value_name = "NAME OP NUMBER", help_heading = "Gates")]
    require_slices: Vec<String>,
    /// Order the slices by any name that a gate takes, as in roc_auc or log_loss:desc
    #[arg(long, value_name = "NAME", help_heading = "Slices")]
    sort: Option<String>,
    /// Show only the first slices of each slicing; gates still judge them all
    #[arg(long, value_name = "N", value_parser = values::parse_small_count, help_heading = "Slices")]
    top: Option<usize>,
}

impl Metrics {
    pub(crate) fn fill(self, request: &mut Request) {
        self.points.fill(request);
        request.columns.gauc = self.gauc;
        request.columns.cluster = self.cluster;
        let question = &mut request.question;
        question.at = self.at;
        question.cost_fp = self.cost_fp;
        question.cost_fn = self.cost_fn;
        question.gauc_weight = self.gauc_weight;
        question.max_fpr = self.max_fpr;
        question.eps = self.eps;
        question.confidence = self.ci;
        question.weight_kind = self.weight_kind;
        question.gates = self.require;
        question.require_each_slice = self.require_each_slice;
        question.slice_gates = self.require_slices;
        question.sort = self.sort;
        question.top = self.top;
    }
}

//! What to compute, and what to require of it.

use bineval_model::request::values;
use bineval_model::{EceBinning, GaucWeight, Request, WeightKind};
use clap::Args;

use crate::choices::{ECE_BINNINGS, GAUC_WEIGHTS, WEIGHT_KINDS, one_of};

/// The flags that every command with inputs takes.
#[derive(Args)]
pub(crate) struct CommonFlags {
    /// Flag rows from this score on; repeats [default: 0.5, or logit 0]
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    threshold: Vec<f64>,
    /// Scores are logits, not probabilities
    #[arg(long)]
    logits: bool,
    /// Low values of this score are positive, as of a p-value; repeats
    #[arg(long, value_name = "COL")]
    lower_is_positive: Vec<String>,
    /// The bins of ECE and of the calibration curve [default: 20]
    #[arg(long, value_name = "N", value_parser = values::parse_small_count)]
    ece_bins: Option<usize>,
    /// What those bins have an equal amount of [default: weight]
    #[arg(long, value_name = "weight|width", hide_possible_values = true, value_parser = one_of(ECE_BINNINGS))]
    ece_binning: Option<EceBinning>,
    /// What the report is of, in your words
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Add F-beta
    #[arg(long, value_name = "B", allow_negative_numbers = true)]
    beta: Option<f64>,
    /// Count rows twice where inputs repeat them, instead of refusing
    #[arg(long)]
    allow_repeats: bool,
}

impl CommonFlags {
    /// For the commands that go through every threshold, and so report none of these.
    pub(crate) const THRESHOLD_FOR_STATE: &str =
        "Keep exact counts at this threshold in a binned state; repeats";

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
pub(crate) struct Metrics {
    #[command(flatten)]
    common: CommonFlags,
    /// Find an operating point such as 'fpr<=0.01', or deciles; repeats
    #[arg(long, value_name = "CONDITION")]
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
    /// Add the mean ROC AUC within groups, such as users or queries
    #[arg(long, value_name = "COL")]
    gauc: Option<String>,
    /// Whether a group counts by its weight, or once [default: weight]
    #[arg(long, value_name = "weight|equal", hide_possible_values = true, value_parser = one_of(GAUC_WEIGHTS))]
    gauc_weight: Option<GaucWeight>,
    /// Add confidence intervals at this level, such as 0.95
    #[arg(long, value_name = "LEVEL", allow_negative_numbers = true)]
    ci: Option<f64>,
    /// The independent unit, such as a user who repeats; implies --ci 0.95
    #[arg(long, value_name = "COL")]
    cluster: Option<String>,
    /// What a weight is: sampling (the default) or frequency
    #[arg(long, value_name = "KIND", hide_possible_values = true, value_parser = one_of(WEIGHT_KINDS))]
    weight_kind: Option<WeightKind>,
    /// Exit with status 1 unless, say, 'roc_auc.low>=0.8'; repeats
    #[arg(long, value_name = "GATE")]
    require: Vec<String>,
    /// Every --require must hold on each slice too
    #[arg(long, requires = "require")]
    require_each_slice: bool,
    /// A gate for each slice, and not for the whole population; repeats
    #[arg(long, value_name = "GATE")]
    require_slices: Vec<String>,
    /// Order slices by a figure, such as roc_auc or log_loss:desc
    #[arg(long, value_name = "NAME")]
    sort: Option<String>,
    /// Show the first N of each slicing; gates still judge them all
    #[arg(long, value_name = "N", value_parser = values::parse_small_count)]
    top: Option<usize>,
}

impl Metrics {
    pub(crate) fn fill(self, request: &mut Request) {
        self.common.fill(request);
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

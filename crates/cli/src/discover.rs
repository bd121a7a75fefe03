//! `bineval discover`.

use anyhow::Result;
use bineval_engine::inputs;
use bineval_model::request::values;
use bineval_model::{Cancellation, Request, WeightKind};
use bineval_outputs::OutputFiles;
use clap::Args;

use crate::choices::{WEIGHT_KINDS, one_of};
use crate::flags::{Input, Outputs, Resources, Slicing};
use crate::progress::Bar;
use crate::steps;

const EXAMPLES: &str = "Examples:
  bineval discover holdout.parquet --label y --baseline old --candidate new --over country --over app
  bineval discover holdout.parquet --label y --score p --over country --over age --over 'week(ts)' \\
      --cluster user --margin 0.01 --fail-on-finding";

/// Flags that come with the shared groups, and that the engine refuses here with a reason or has no use for.
const HIDDEN: [&str; 5] = ["by", "no_slices", "backend", "method", "adapter"];

/// The segments in which a candidate is worse, or one model's probabilities are off
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_args(|flag| if HIDDEN.contains(&flag.get_id().as_str()) { flag.hide(true) } else { flag }))]
#[command(mut_arg("min_rows", |flag| flag.help("Test only segments with so many rows [default: 100]")))]
#[command(mut_arg("max_slices", |flag| flag.help("More distinct values than this are an error [default: 1e7]")))]
#[command(mut_arg("html", |flag| flag.help("Also write one self-contained page")))]
#[command(mut_arg("output", |flag| {
    flag.help("Also write the report to a .json, .csv, .md, .html or .metrics.json file; repeats")
}))]
pub(crate) struct Discover {
    /// The probabilities of the model to beat
    #[arg(long, value_name = "COL", required_unless_present = "score", conflicts_with = "score")]
    baseline: Option<String>,
    /// Those of the new model
    #[arg(long, value_name = "COL", required_unless_present = "score", conflicts_with = "score")]
    candidate: Option<String>,
    /// The probabilities of one model, to test against the labels
    #[arg(long, value_name = "COL")]
    score: Option<String>,
    /// Search a column, a cross a,b, 'week(ts)' or 'bins(x,10,100)'; repeats
    #[arg(long, value_name = "COL[,COL]", value_parser = values::parse_slicing)]
    over: Vec<Slicing>,
    /// Report only effects that exceed this [default: 0]
    #[arg(long, value_name = "M", allow_negative_numbers = true)]
    margin: Option<f64>,
    /// Report at most N findings [default: 10]
    #[arg(long, value_name = "N", value_parser = values::parse_small_count)]
    top: Option<usize>,
    /// Exit with status 1 if there is a finding
    #[arg(long)]
    fail_on_finding: bool,
    /// The level of all the tests together [default: 0.95]
    #[arg(long, value_name = "LEVEL", allow_negative_numbers = true)]
    ci: Option<f64>,
    /// The independent unit, such as a user who repeats
    #[arg(long, value_name = "COL")]
    cluster: Option<String>,
    /// What a weight is: sampling (the default) or frequency
    #[arg(long, value_name = "KIND", hide_possible_values = true, value_parser = one_of(WEIGHT_KINDS))]
    weight_kind: Option<WeightKind>,
    /// Scores are logits, not probabilities
    #[arg(long)]
    logits: bool,
    /// For each finding's metrics, flag rows from this score on; repeats
    #[arg(long, value_name = "T", allow_hyphen_values = true)]
    threshold: Vec<f64>,
    /// Log loss clips probabilities to [E, 1 - E] [default: 2^-52]
    #[arg(long, value_name = "E", allow_negative_numbers = true)]
    eps: Option<f64>,
    /// What the report is of, in your words
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Count rows twice where inputs repeat them, instead of refusing
    #[arg(long)]
    allow_repeats: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    resources: Resources,
}

impl Discover {
    pub(crate) fn run(self) -> Result<()> {
        let mut request = Request::default();
        let input = self.input.fill(&mut request);
        self.resources.fill(&mut request);
        request.columns.scores = self.baseline.into_iter().chain(self.candidate).chain(self.score).collect();
        request.columns.over = self.over;
        request.columns.cluster = self.cluster;
        let question = &mut request.question;
        question.margin = self.margin;
        question.top = self.top;
        question.fail_on_finding = self.fail_on_finding;
        question.confidence = self.ci;
        question.weight_kind = self.weight_kind;
        question.logits = self.logits;
        question.thresholds = self.threshold;
        question.eps = self.eps;
        question.title = self.title;
        question.allow_repeats = self.allow_repeats;

        let Outputs { format, html, output } = self.outputs;
        let files = OutputFiles::begin(
            &output,
            html.as_deref(),
            input.paths(),
            &mut request,
            &Cancellation::default(),
        )?;
        let report = inputs::discover(&input, request.clone(), &Bar::context())?;
        steps::conclude(steps::receive(report), files, format, &request)
    }
}

//! `bineval compare`.

use std::path::PathBuf;

use anyhow::Result;
use bineval_engine::inputs;
use bineval_model::{Cancellation, Request};
use bineval_outputs::OutputFiles;
use clap::{ArgGroup, Args};

use crate::flags::{Input, Metrics, Outputs, Resources};
use crate::progress::Bar;
use crate::steps;

const EXAMPLES: &str = "Examples:
  bineval compare holdout.parquet --label y --baseline old --candidate new
  bineval compare holdout.parquet --label y --baseline old --candidate new --by country --ci 0.99
  bineval compare this-week/ --label y --score s --against last-week/ --cluster user
  bineval compare holdout.parquet --label y --baseline old --candidate new \\
      --require 'delta.roc_auc.low>0' --require 'candidate.log_loss<0.3' --format markdown";

/// Models on the same rows, or one model on two samples: differences with intervals
#[derive(Args)]
#[command(after_help = EXAMPLES, group = ArgGroup::new("samples").multiple(true))]
#[command(mut_arg("ci", |flag| flag.help("The level of the confidence intervals [default: 0.95]")))]
#[command(mut_arg("require", |flag| {
    flag.help("Exit with status 1 unless, say, 'delta.roc_auc.low>0'; repeats")
}))]
pub(crate) struct Compare {
    /// The scores of the model to beat
    #[arg(long, value_name = "COL", required_unless_present = "samples")]
    #[arg(conflicts_with_all = ["samples", "score"])]
    baseline: Option<String>,
    /// A new model; differences are it minus the baseline; repeats
    #[arg(long, value_name = "COL", required_unless_present = "samples")]
    #[arg(conflicts_with_all = ["samples", "score"])]
    candidate: Vec<String>,
    /// The scores of the one model, with two samples; repeats
    #[arg(long, value_name = "COL")]
    score: Vec<String>,
    /// The inputs of the baseline's sample; repeats
    #[arg(long, value_name = "INPUT", group = "samples")]
    against: Vec<PathBuf>,
    /// The baseline's rows, in place of --where; repeats
    #[arg(long, value_name = "CONDITION", group = "samples")]
    against_where: Vec<String>,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    metrics: Metrics,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    resources: Resources,
}

impl Compare {
    pub(crate) fn run(self) -> Result<()> {
        let mut request = Request::default();
        let input = self.input.fill(&mut request);
        self.metrics.fill(&mut request);
        self.resources.fill(&mut request);
        request.columns.scores = self.baseline.into_iter().chain(self.candidate).chain(self.score).collect();
        request.columns.against = self.against;
        request.columns.against_filters = self.against_where;

        let Outputs { format, html, output } = self.outputs;
        let files = OutputFiles::begin(
            &output,
            html.as_deref(),
            input.paths(),
            &mut request,
            &Cancellation::default(),
        )?;
        let report = inputs::compare(&input, request.clone(), &Bar::context())?;
        steps::conclude(steps::receive(report), files, format, &request)
    }
}

//! `bineval compare`.

use anyhow::Result;
use clap::Args;

use crate::flags::{Input, Metrics, Outputs, Resources};
use crate::plots::compare_page;
use crate::steps;

const EXAMPLES: &str = "Examples:
  bineval compare holdout.parquet --label y --baseline old --candidate new
  bineval compare holdout.parquet --label y --baseline old --candidate new --by country --ci 0.99
  bineval compare holdout.parquet --label y --baseline old --candidate new \\
      --require 'delta.roc_auc.low>0' --require 'candidate.log_loss<0.3' --format markdown";

/// Two models on the same rows: paired differences with intervals
#[derive(Args)]
#[command(after_help = EXAMPLES)]
#[command(mut_arg("ci", |flag| flag.help("The level of the confidence intervals [default: 0.95]")))]
#[command(mut_arg("require", |flag| {
    flag.help("Exit with status 1 unless this holds, as in 'delta.roc_auc.low>0'; repeats")
}))]
pub(crate) struct Compare {
    /// The scores of the model to beat
    #[arg(long, value_name = "COL", help_heading = "Input")]
    baseline: String,
    /// The scores of the new model; a difference is candidate minus baseline
    #[arg(long, value_name = "COL", help_heading = "Input")]
    candidate: String,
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
    pub(crate) fn run(&self) -> Result<()> {
        let page = self.outputs.html.as_deref();
        let options = self.metrics.apply(self.resources.options()).plots(page.is_some());
        let files = self.metrics.grouped(self.input.files([&self.baseline, &self.candidate]));
        let read = || steps::read(files, |files| bineval::compare_files(files, &options));
        let report = steps::read_and_draw(page, &self.input.inputs, None, read, compare_page)?;
        steps::conclude(&report, self.outputs.format, false)
    }
}

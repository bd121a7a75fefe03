//! `bineval eval`.

use anyhow::Result;
use bineval::{Files, Options, Report};
use clap::Args;

use crate::flags::{Input, Metrics, Outputs, Resources, Scores};
use crate::plots::eval_page;
use crate::steps;

const EXAMPLES: &str = "Examples:
  bineval eval predictions.parquet --label clicked --score pctr
  bineval eval spark-output/ --label y --score old --score new --where 'dt>=2026-03-01'
  bineval eval scores.csv --label truth --positive fraud --score p --threshold 0.9 --format json
  bineval eval clicks.parquet --label y --score s --by country --by country,device --gauc user
  bineval eval holdout.parquet --label y --score s --ci 0.95 --require 'roc_auc.low>=0.8'
  bineval eval week.state today.parquet --label y --score s --save-state week.state";

/// Every metric, from one read of the data
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Eval {
    #[command(flatten)]
    scores: Scores,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    metrics: Metrics,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    resources: Resources,
}

impl Eval {
    pub(crate) fn run(&self) -> Result<()> {
        let read = || steps::read(self.files(), |files| bineval::evaluate_files(files, &self.options()));
        let report = self.read_and_draw(read, eval_page)?;
        steps::conclude(&report, self.outputs.format, self.scores.saves_state())
    }

    pub(crate) fn files(&self) -> Files {
        self.metrics.grouped(self.scores.files(&self.input))
    }

    pub(crate) fn options(&self) -> Options {
        self.metrics.apply(self.resources.options()).plots(self.outputs.html.is_some())
    }

    pub(crate) fn read_and_draw<T>(
        &self,
        read: impl FnOnce() -> Result<Report<T>>,
        draw: fn(&Report<T>) -> Result<String>,
    ) -> Result<Report<T>> {
        let (page, state) = (self.outputs.html.as_deref(), self.scores.state_path());
        steps::read_and_draw(page, &self.input.inputs, state, read, draw)
    }
}

//! `bineval eval`.

use anyhow::Result;
use bineval_engine::inputs;
use bineval_model::{Cancellation, Request};
use bineval_outputs::OutputFiles;
use clap::Args;

use crate::flags::{Input, Metrics, Outputs, Resources, Scores};
use crate::progress::Bar;
use crate::steps;

const EXAMPLES: &str = "Examples:
  bineval eval predictions.parquet --label clicked --score pctr
  bineval eval spark-output/ --label y --score old --score new --where 'dt>=2026-03-01'
  bineval eval scores.csv --label truth --positive fraud --score p --threshold 0.9 --format json
  bineval eval clicks.parquet --label y --score s --by country --by country,device --gauc user
  bineval eval holdout.parquet --label y --score s --ci 0.95 --require 'roc_auc.low>=0.8'
  bineval eval impressions/ --score pctr --join clicks/ --on request_id --unmatched negative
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
    pub(crate) fn run(self) -> Result<()> {
        let mut request = Request::default();
        let input = self.input.fill(&mut request);
        self.scores.fill(&mut request);
        self.metrics.fill(&mut request);
        self.resources.fill(&mut request);

        let Outputs { format, html, output } = self.outputs;
        let files = OutputFiles::begin(
            &output,
            html.as_deref(),
            input.paths(),
            &mut request,
            &Cancellation::default(),
        )?;
        let report = inputs::evaluate(&input, request.clone(), &Bar::context())?;
        steps::conclude(steps::receive(report), files, format, &request)
    }
}

//! `bineval eval`.

use anyhow::Result;
use clap::Args;

use crate::flags::{Input, Metrics, Resources};
use crate::output::{self, Format};
use crate::progress::Bar;

const EXAMPLES: &str = "Examples:
  bineval eval predictions.parquet --label clicked --score pctr
  bineval eval spark-output/ --label y --score old --score new --where 'dt>=2026-03-01'
  bineval eval scores.csv --label truth --positive fraud --score p --threshold 0.9 --format json";

/// Every metric, from one read of the data
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Eval {
    /// The column of scores, or an element of one, as in 'proba[1]'; repeats
    #[arg(long, value_name = "COL", help_heading = "Input")]
    score: Vec<String>,
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    metrics: Metrics,
    #[command(flatten)]
    resources: Resources,
}

impl Eval {
    pub(crate) fn run(&self) -> Result<()> {
        let options = self.metrics.apply(self.resources.options());
        let report = Bar::while_reading(self.input.files(&self.score), |files| {
            bineval::evaluate_files(files, &options)
        })?;
        report.warnings.iter().for_each(|warning| crate::tell("warning", warning));
        Ok(output::print(&report, self.format)?)
    }
}

//! `bineval eval`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use bineval::Files;
use clap::Args;

use crate::flags::{Input, Metrics, Resources, with_each};
use crate::output::{self, Format};
use crate::progress::Bar;

const EXAMPLES: &str = "Examples:
  bineval eval predictions.parquet --label clicked --score pctr
  bineval eval spark-output/ --label y --score old --score new --where 'dt>=2026-03-01'
  bineval eval scores.csv --label truth --positive fraud --score p --threshold 0.9 --format json
  bineval eval week.state today.parquet --label y --score s --save-state week.state";

/// Every metric, from one read of the data
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Eval {
    /// The column of scores, or an element of one, as in 'proba[1]'; repeats
    #[arg(long, value_name = "COL", help_heading = "Input")]
    score: Vec<String>,
    #[arg(long, value_enum, default_value = "table")]
    format: Format,
    /// Save the counts, to be merged with others by naming the file as an input
    #[arg(long, value_name = "FILE")]
    save_state: Option<PathBuf>,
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
        let files = with_each(self.input.files(&self.score), &self.save_state, Files::save_state);
        let report = Bar::while_reading(files, |files| bineval::evaluate_files(files, &options))?;
        report.warnings.iter().for_each(|warning| crate::tell("warning", warning));
        output::print(&report, self.format).with_context(|| match self.save_state {
            Some(_) => {
                "the state was saved, so do not add these inputs again, but the report cannot be printed"
            }
            None => "the report cannot be printed",
        })
    }
}

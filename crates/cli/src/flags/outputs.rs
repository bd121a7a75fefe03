//! Where a full report goes.

use std::path::PathBuf;

use bineval_render::output::Format;
use clap::Args;

use crate::choices::{FORMATS, one_of};

#[derive(Args)]
pub(crate) struct Outputs {
    #[arg(long, value_parser = one_of(FORMATS), default_value = "table")]
    pub(crate) format: Format,
    /// Also write one self-contained page, with plots
    #[arg(long, value_name = "FILE")]
    pub(crate) html: Option<PathBuf>,
    /// Also write the report to a .json, .csv, .md, .html, .xml (JUnit) or .metrics.json file; repeats
    #[arg(long, value_name = "FILE")]
    pub(crate) output: Vec<PathBuf>,
}

//! Where a full report goes.

use std::path::PathBuf;

use clap::Args;

use crate::output::Format;

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Outputs {
    #[arg(long, value_enum, default_value = "table")]
    pub(crate) format: Format,
    /// Also write one self-contained page, with plots
    #[arg(long, value_name = "FILE")]
    pub(crate) html: Option<PathBuf>,
}

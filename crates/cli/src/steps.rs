//! How each command with inputs begins and ends: the read, and the report with its exit status.

use std::fmt;

use anyhow::{Context, Result};
use bineval::{Files, Report};

use crate::output::{self, Format, Printable};
use crate::plots::PlotFile;
use crate::progress::Bar;

/// The run was sound and its report is printed, but a gate or a constraint is not met.
#[derive(Debug)]
pub(crate) struct Failure(String);

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Failure {}

pub(crate) fn read<T>(
    files: Files,
    evaluate: impl FnOnce(&Files) -> Result<Report<T>, bineval::Error>,
) -> Result<Report<T>> {
    let report = Bar::while_reading(files, evaluate)?;
    report.warnings.iter().for_each(|warning| crate::tell("warning", warning));
    Ok(report)
}

const SAVED: &str = "the state was saved, so do not add these inputs again, but ";

/// It comes before the report, since an error must leave standard output empty.
pub(crate) fn draw(
    file: Option<PlotFile>,
    picture: impl FnOnce() -> Result<String>,
    is_state_saved: bool,
) -> Result<()> {
    let drawn = file.map_or(Ok(()), |file| file.finish(&picture()?));
    if is_state_saved { drawn.with_context(|| format!("{SAVED}the picture was not")) } else { drawn }
}

pub(crate) fn conclude(report: &impl Printable, format: Format, is_state_saved: bool) -> Result<()> {
    let saved = if is_state_saved { SAVED } else { "" };
    output::print(report, format).with_context(|| format!("{saved}the report cannot be printed"))?;
    report.failure().map_or(Ok(()), |what| Err(Failure(what).into()))
}

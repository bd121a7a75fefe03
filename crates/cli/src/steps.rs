//! How each command with inputs begins and ends: the read, and the report with its exit status.

use std::fmt;
use std::path::{Path, PathBuf};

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

/// Checks the picture's `path` before the read. It is drawn before the report is printed, since an error
/// must leave standard output empty. `state` is where the read saves its state.
pub(crate) fn read_and_draw<T>(
    path: Option<&Path>,
    inputs: &[PathBuf],
    state: Option<&Path>,
    read: impl FnOnce() -> Result<Report<T>>,
    draw: fn(&Report<T>) -> Result<String>,
) -> Result<Report<T>> {
    let file = PlotFile::begin(path, inputs, state)?;
    let report = read()?;
    let drawn = file.map_or(Ok(()), |file| file.finish(&draw(&report)?)).map(|()| report);
    if state.is_some() { drawn.with_context(|| format!("{SAVED}the picture was not")) } else { drawn }
}

pub(crate) fn conclude(report: &impl Printable, format: Format, is_state_saved: bool) -> Result<()> {
    let saved = if is_state_saved { SAVED } else { "" };
    output::print(report, format).with_context(|| format!("{saved}the report cannot be printed"))?;
    report.failure().map_or(Ok(()), |what| Err(Failure(what).into()))
}

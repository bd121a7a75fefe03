//! How each command with inputs ends: its warnings, its picture, and its report with the exit status.

use std::fmt;
use std::mem::ManuallyDrop;
use std::path::Path;

use anyhow::{Context, Result};
use bineval_engine::PictureFile;
use bineval_engine::inputs::Input;
use bineval_model::{Error, ErrorKind, Interface, Report, Request, Unworded, Worded};
use bineval_render::output::{Format, Printable};

use crate::printing;

/// The run was sound and its report is printed, but a gate or a constraint is not met.
#[derive(Debug)]
pub(crate) struct Failure(String);

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl std::error::Error for Failure {}

pub(crate) fn begin_picture(
    path: Option<&Path>,
    input: &Input,
    request: &Request,
) -> Result<Option<PictureFile>> {
    Ok(path.map(|path| PictureFile::begin(path, input.paths(), request)).transpose()?)
}

/// Puts a report in the shell's terms, and prints its warnings.
pub(crate) fn receive<T: Worded>(report: Unworded<Report<T>>) -> Report<T> {
    let report = report.worded_for(Interface::Shell);
    report.warnings.iter().for_each(|warning| crate::tell("warning", warning));
    report
}

/// It comes before the report is printed, since an error must leave standard output empty.
pub(crate) fn draw<T>(file: Option<PictureFile>, report: &T, draw: fn(&T) -> Result<String>) -> Result<()> {
    let Some(file) = file else { return Ok(()) };
    Ok(file.finish(draw(report).map_err(|error| Error::new(ErrorKind::Data, crate::message(&error))))?)
}

pub(crate) fn conclude(report: impl Printable, format: Format, request: &Request) -> Result<()> {
    // The process ends next, and one thread would take 50 ms to free the results of 50,000 slices.
    let report = &*ManuallyDrop::new(report);
    let saved = match request.columns.save_state {
        Some(_) => "the state was saved, so do not add these inputs again, but ",
        None => "",
    };
    let threads = request.resources.threads.or_else(bineval_cpu::threads_from_environment);
    printing::print(report, format, bineval_cpu::useful_threads(threads.unwrap_or(usize::MAX)))
        .with_context(|| format!("{saved}the report cannot be printed"))?;
    report.failure().map_or(Ok(()), |what| Err(Failure(what).into()))
}

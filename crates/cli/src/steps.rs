//! How each command with inputs ends: its warnings, its files, and its report with the exit status.

use std::fmt;
use std::mem::ManuallyDrop;

use anyhow::{Context, Result};
use bineval_model::{Interface, Report, Request, Unworded, Worded};
use bineval_outputs::OutputFiles;
use bineval_render::files::Savable;
use bineval_render::output::Format;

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

/// Puts a report in the shell's terms, and prints its warnings.
pub(crate) fn receive<T: Worded>(report: Unworded<Report<T>>) -> Report<T> {
    let report = report.worded_for(Interface::Shell);
    report.warnings.iter().for_each(|warning| crate::tell("warning", warning));
    report
}

/// How many may write a report.
pub(crate) fn threads(request: &Request) -> usize {
    let threads = request.resources.threads.or_else(bineval_cpu::threads_from_environment);
    bineval_cpu::useful_threads(threads.unwrap_or(usize::MAX))
}

pub(crate) fn conclude<R: Savable>(
    report: R,
    files: OutputFiles<R>,
    format: Format,
    request: &Request,
) -> Result<()> {
    // The process ends next, and one thread would take 50 ms to free the results of 50,000 slices.
    let report = &*ManuallyDrop::new(report);
    let saved = match request.columns.save_state {
        Some(_) => "the state was saved, so do not add these inputs again, but ",
        None => "",
    };
    let threads = threads(request);
    // Files come first, since an error must leave standard output empty.
    files.finish(report, threads)?;
    printing::print(report, format, threads)
        .with_context(|| format!("{saved}the report cannot be printed"))?;
    report.failure().map_or(Ok(()), |what| Err(Failure(what).into()))
}

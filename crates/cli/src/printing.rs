//! A report on standard output.

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use bineval_render::output::{self, BUFFER_BYTES, Format, Printable};

/// A reader that leaves early is no error, and so cannot hide a failed gate.
pub(crate) fn print(report: &impl Printable, format: Format, threads: usize) -> Result<()> {
    if format == Format::Csv {
        report.asides().iter().for_each(|aside| crate::tell("note", aside));
    }
    let mut output = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    match output::write(report, format, threads, &mut output).and_then(|()| Ok(output.flush()?)) {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        outcome => outcome,
    }
}

/// Whether the reader, such as `head`, has all that it wants.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

//! The formats. A report describes itself in tables of typed cells, and each format writes those.
//!
//! Text is escaped here, as it is written, so no report has to know which text came from a user.

mod csv;
pub(crate) mod html;
mod json;
mod markdown;
pub(crate) mod numbers;
mod record;
mod table;
pub(crate) mod terminal;
mod text;

use std::io::{self, BufWriter, Write};

use anyhow::Result;
use clap::ValueEnum;

pub(crate) use self::record::{Columns, Record};
pub(crate) use self::table::{Block, Cell, Table, row};
pub(crate) use self::text::{printable, shortened};

/// The capacity of a pipe on Linux.
const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Format {
    /// For people
    Table,
    /// For programs, at full precision
    Json,
    /// One flat table, at full precision
    Csv,
    /// The tables for people, for a pull request or a CI summary
    Markdown,
}

/// A result that can be printed in every format.
pub(crate) trait Printable: serde::Serialize {
    /// For people: on a terminal, or as Markdown.
    fn blocks(&self) -> Vec<Block<'_>>;

    /// For CSV.
    fn sheet(&self) -> Table<'_>;

    /// What the sheet has no place for.
    fn asides(&self) -> Vec<String> {
        Vec::new()
    }

    /// Which gates or constraints are not met.
    fn failure(&self) -> Option<String> {
        None
    }
}

/// A reader that leaves early is no error, and so cannot hide a failed gate.
pub(crate) fn print(report: &impl Printable, format: Format) -> Result<()> {
    if format == Format::Csv {
        report.asides().iter().for_each(|aside| crate::tell("note", aside));
    }
    let mut output = BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock());
    let written = match format {
        Format::Table => terminal::write(&report.blocks(), &mut output),
        Format::Json => json::write(report, &mut output),
        Format::Csv => csv::write(&report.sheet(), &mut output),
        Format::Markdown => markdown::write(&report.blocks(), &mut output),
    };
    match written.and_then(|()| Ok(output.flush()?)) {
        Err(error) if is_closed_pipe(&error) => Ok(()),
        outcome => outcome,
    }
}

/// Whether the reader, such as `head`, has all that it wants.
pub(crate) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

//! The formats. A report describes itself in tables of typed cells, and each format writes those.
//!
//! Text is escaped here, as it is written, so no report has to know which text came from a user.

mod cell;
mod csv;
mod frame;
mod html;
mod json;
mod listing;
mod markdown;
pub mod numbers;
mod record;
mod table;
mod terminal;
mod text;

use std::io::Write;

use anyhow::Result;

pub use self::cell::{Cell, ValueType, row};
pub use self::frame::{FrameColumn, FrameValues, Runs, frame_columns};
pub(crate) use self::json::write_report as write_json_report;
pub use self::listing::Listing;
pub use self::record::{Columns, Record};
pub use self::table::Table;
pub(crate) use self::text::shortened_to;
pub use self::text::{printable, shortened};

/// The capacity of a pipe on Linux.
pub const BUFFER_BYTES: usize = 1 << 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Table,
    Json,
    Csv,
    Markdown,
    /// A fragment of HTML.
    Notebook,
}

/// A paragraph of a report for people. One without lines or rows is left out.
pub enum Block<'a> {
    Title(String),
    Lines(Vec<String>),
    Table(Table<'a>),
    /// Two short tables, side by side where there is room.
    Pair(Table<'a>, Table<'a>),
    /// A short list of named values, in two halves where there is room.
    List(Table<'a>),
    Listing(Listing<'a>),
}

/// A result that can be printed in every format.
pub trait Printable: serde::Serialize {
    /// For people: on a terminal, or as Markdown.
    fn blocks(&self) -> Vec<Block<'_>>;

    /// For CSV.
    fn sheet(&self) -> Table<'_>;

    /// For data frames: the columns of the sheet, with one row for each result or point.
    fn frame(&self) -> Table<'_> {
        self.sheet()
    }

    /// What the sheet has no place for.
    fn asides(&self) -> Vec<String> {
        Vec::new()
    }

    /// Which gates or constraints are not met.
    fn failure(&self) -> Option<String> {
        None
    }

    /// It may use this many threads.
    fn write_json(&self, _threads: usize, output: &mut impl Write) -> Result<()> {
        json::write(self, output)
    }
}

pub fn write(report: &impl Printable, format: Format, threads: usize, output: &mut impl Write) -> Result<()> {
    match format {
        Format::Table => terminal::write(&report.blocks(), output),
        Format::Json => report.write_json(threads, output),
        Format::Csv => csv::write(&report.sheet(), output),
        Format::Markdown => markdown::write(&report.blocks(), output),
        Format::Notebook => html::write(&report.blocks(), output),
    }
}

//! Where results go, and in which format.

pub(crate) mod grid;
pub(crate) mod numbers;
mod table;

use std::io::{self, Write};

use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub(crate) enum Format {
    /// For people
    Table,
    /// For programs, at full precision
    Json,
}

/// A result that can be printed in every format.
pub(crate) trait Printable: serde::Serialize {
    fn table(&self) -> String;
}

impl Printable for bineval::Report {
    fn table(&self) -> String {
        table::render(self)
    }
}

pub(crate) fn print(report: &impl Printable, format: Format) -> io::Result<()> {
    let text = match format {
        Format::Table => report.table(),
        Format::Json => serde_json::to_string_pretty(report)? + "\n",
    };
    io::stdout().lock().write_all(text.as_bytes())
}

/// Makes control codes visible, so that a column name or a path cannot drive the terminal.
pub(crate) fn printable(text: &str) -> String {
    let is_unsafe = |character: char| {
        character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    text.chars()
        .map(
            |character| {
                if is_unsafe(character) { character.escape_default().to_string() } else { character.into() }
            },
        )
        .collect()
}

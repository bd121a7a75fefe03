//! Where results go, and in which format.

pub(crate) mod grid;
pub(crate) mod numbers;
mod table;

use std::io::{self, BufWriter, Write};
use std::path::Path;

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

/// The file appears complete or not at all, and an earlier one stays until then.
pub(crate) fn write_whole(
    path: &Path,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()>,
) -> io::Result<()> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Made with `File::create_new`, so that it gets the permissions of any other new file.
    let draft = tempfile::Builder::new().make_in(folder, |draft| std::fs::File::create_new(draft))?;
    let mut output = BufWriter::new(draft.as_file());
    write(&mut output)?;
    output.into_inner()?.sync_all()?;
    draft.persist(path).map(drop).map_err(|failure| failure.error)
}

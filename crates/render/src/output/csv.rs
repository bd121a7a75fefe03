//! CSV with every digit, in which no text is a formula to a spreadsheet.

use std::borrow::Cow;
use std::io::Write;

use anyhow::Result;
use csv::{ByteRecord, ErrorKind, WriterBuilder};

use super::text::{is_control, spelled_out};
use super::{Cell, Table, numbers};

pub(super) fn write(table: &Table, output: impl Write) -> Result<()> {
    let mut writer = WriterBuilder::new().buffer_capacity(super::BUFFER_BYTES).from_writer(output);
    let mut record = ByteRecord::new();
    let mut write_row = |row: &[Cell]| {
        record.clear();
        row.iter().for_each(|cell| push(cell, &mut record));
        writer.write_byte_record(&record).map_err(unwrapped)
    };
    write_row(&table.headings)?;
    table.for_each_row(write_row)?;
    Ok(writer.flush()?)
}

/// The crate's own conversion would hide a closed pipe.
fn unwrapped(error: csv::Error) -> anyhow::Error {
    match error.kind() {
        ErrorKind::Io(cause) => std::io::Error::new(cause.kind(), error).into(),
        _ => error.into(),
    }
}

fn push(cell: &Cell, record: &mut ByteRecord) {
    match *cell {
        Cell::Blank | Cell::Null(_) | Cell::Metric(None) => record.push_field(b""),
        Cell::Text(ref text) | Cell::Figure(ref text) => record.push_field(inert(text).as_bytes()),
        Cell::Count(count) => record.push_field(itoa::Buffer::new().format(count).as_bytes()),
        Cell::Flag(flag) => record.push_field(flag.to_string().as_bytes()),
        Cell::Weight(weight) => {
            push(&numbers::whole(weight).map_or(Cell::Exact(weight), Cell::Count), record)
        }
        Cell::Exact(number) | Cell::Metric(Some(number)) => {
            record.push_field(zmij::Buffer::new().format(number).as_bytes());
        }
    }
}

/// An apostrophe marks text to a spreadsheet. Text that starts with one gets another, so that taking one
/// off always undoes this.
fn inert(text: &str) -> Cow<'_, str> {
    const FORMULA_STARTS: [char; 8] = ['=', '+', '-', '@', '＝', '＋', '－', '＠'];
    let is_number = || text.starts_with('-') && text.parse().is_ok_and(f64::is_finite);
    let is_marked = text.starts_with(['\'', '\t', '\n'])
        || (text.trim_start().starts_with(FORMULA_STARTS) && !is_number());
    // CSV goes to terminals too.
    let text = spelled_out(text, |character| is_control(character) && !matches!(character, '\t' | '\n'));
    if is_marked { format!("'{text}").into() } else { text }
}

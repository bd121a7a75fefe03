//! What is checked of a zipped workbook before calamine is given it: its checksums, and how much it would hold in memory.

use std::io::BufReader;

use quick_xml::events::{BytesStart, Event};

use super::FORMAT;
use crate::archive::{Archive, Member};
use crate::error::{Error, Fault};

/// For an `.xls` or `.ods` file, all of whose sheets are held in memory, with the empty cells among the others.
pub(super) const MOST_CELLS: usize = 5_000_000;
pub(super) const MOST_COLUMNS: usize = 1 << 14;
const MOST_ROWS: usize = 1 << 20;
/// A limit on the text that is held in memory, such as the strings that the cells of an `.xlsx` share.
const MOST_TEXT_BYTES: u64 = 256 << 20;

pub(super) fn check_xlsx(archive: &Archive) -> Result<(), Error> {
    let is_xml = |member: &&Member| member.name.ends_with(".xml") || member.name.ends_with(".rels");
    for member in archive.members.iter().filter(is_xml) {
        let is_held = ["sharedStrings.xml", "styles.xml", "workbook.xml", ".rels"]
            .iter()
            .any(|end| member.name.ends_with(end));
        if is_held && member.size > MOST_TEXT_BYTES {
            return Err(much_text().into());
        }
        // calamine stops at the last cell, before the checksum.
        archive.verify(member).map_err(|error| error.in_section("member", &member.name))?;
    }
    Ok(())
}

fn much_text() -> Fault {
    Fault::PastLimit("the workbook has more than 256 MiB of text".to_owned())
}

/// A few bytes can repeat a cell a billion times. calamine would write them all out, or drop those past the last row.
pub(super) fn check_ods(archive: &Archive, content: &Member) -> Result<(), Error> {
    archive.read(content, |xml| {
        let mut reader = quick_xml::Reader::from_reader(BufReader::new(xml));
        let (mut extent, mut buffer) = (Extent::default(), Vec::new());
        loop {
            buffer.clear();
            match reader.read_event_into(&mut buffer).map_err(|error| Fault::corrupt(FORMAT, error))? {
                Event::Start(tag) | Event::Empty(tag) => extent.open(&tag)?,
                Event::Text(text) => extent.add_text(text.len())?,
                Event::CData(text) => extent.add_text(text.len())?,
                Event::GeneralRef(_) => extent.add_text(size_of::<char>())?,
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    })
}

/// How far the cells reach that have been met.
#[derive(Default)]
struct Extent {
    cells_of_earlier_sheets: usize,
    cells_of_sheet: usize,
    width: usize,
    /// The ends of the current row and cell, and how many each stands for.
    row: (usize, usize),
    column: (usize, usize),
    text_bytes: u64,
}

impl Extent {
    fn open(&mut self, tag: &BytesStart) -> Result<(), Fault> {
        let attribute = |name| tag.try_get_attribute(name).ok().flatten();
        let after = |(end, _): (usize, usize), name| {
            let repeats = attribute(name).and_then(|repeats| repeats.value.parse().ok()).unwrap_or(1);
            (end.saturating_add(repeats), repeats)
        };
        match tag.name().as_ref() {
            "table:table" => {
                let cells_of_earlier_sheets = self.cells_of_earlier_sheets + self.cells_of_sheet;
                *self = Self { cells_of_earlier_sheets, text_bytes: self.text_bytes, ..Self::default() };
            }
            "table:table-row" => {
                (self.row, self.column) = (after(self.row, "table:number-rows-repeated"), (0, 0))
            }
            "table:table-cell" | "table:covered-table-cell" => {
                self.column = after(self.column, "table:number-columns-repeated");
                let is_filled = |attribute: quick_xml::events::attributes::Attribute| {
                    attribute.key.as_ref().starts_with("office:") || attribute.key.as_ref() == "table:formula"
                };
                if tag.attributes().flatten().any(is_filled) {
                    self.add_cell()?;
                    let held = ["office:string-value", "table:formula"].into_iter().filter_map(attribute);
                    self.add_text(held.map(|held| held.value.len()).sum())?;
                }
            }
            "text:s" => self.add_text(after((0, 0), "text:c").1)?,
            "text:p" | "text:tab" | "text:line-break" => self.add_text(1)?,
            _ => {}
        }
        Ok(())
    }

    fn add_cell(&mut self) -> Result<(), Fault> {
        self.width = self.width.max(self.column.0);
        self.cells_of_sheet = self.row.0.saturating_mul(self.width);
        if self.row.0 > MOST_ROWS
            || self.width > MOST_COLUMNS
            || self.cells_of_sheet > MOST_CELLS - self.cells_of_earlier_sheets
        {
            return Err(Fault::PastLimit(format!(
                "its sheets span more than {MOST_CELLS} cells, {MOST_ROWS} rows or {MOST_COLUMNS} columns"
            )));
        }
        Ok(())
    }

    fn add_text(&mut self, len: usize) -> Result<(), Fault> {
        let copies = self.row.1.min(MOST_ROWS) * self.column.1.min(MOST_COLUMNS);
        self.text_bytes = self.text_bytes.saturating_add((len as u64).saturating_mul(copies as u64));
        if self.text_bytes > MOST_TEXT_BYTES { Err(much_text()) } else { Ok(()) }
    }
}

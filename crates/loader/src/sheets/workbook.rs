//! The sheets of an `.xlsx`, `.xls` or `.ods` file, as rows of cells. calamine reads them.

use std::io::BufReader;

use calamine::{Data, Ods, Reader as _, SheetType, Sheets, Xls, XlsOptions, Xlsx};
use chrono::{NaiveDate, NaiveDateTime, NaiveTime};

use super::FORMAT;
use super::limits::{self, MOST_CELLS, MOST_COLUMNS};
use crate::archive::Archive;
use crate::error::{Error, Fault};
use crate::guard::guarded;
use crate::source::{ByteSource, Reader};
use crate::values::Cell;

pub(crate) struct Workbook<'a>(Sheets<BufReader<Reader<'a>>>);

/// A row that is not blank.
pub(super) struct SheetRow {
    /// As the spreadsheet shows it.
    pub(super) number: u64,
    /// The cells that are not empty, each with its column from 0.
    pub(super) cells: Vec<(usize, Cell<'static>)>,
}

pub(super) type SheetRowIter<'a> = Box<dyn Iterator<Item = Result<SheetRow, Fault>> + Send + 'a>;

/// A cell after its row and column.
type Placed = ((u32, u32), Data);

impl<'a> Workbook<'a> {
    pub(crate) fn xls(source: &'a ByteSource) -> Result<Self, Error> {
        let mut options = XlsOptions::default();
        options.max_cells = MOST_CELLS;
        let file = || BufReader::new(source.reader(0));
        // An `.xlsx` with a password is kept in the container of an `.xls`.
        if guarded(FORMAT, || {
            Ok::<_, Fault>(matches!(Xlsx::new(file()), Err(calamine::XlsxError::Password)))
        })? {
            return Err(Fault::Format("a workbook with a password").into());
        }
        Ok(Self(Sheets::Xls(guarded(FORMAT, || Xls::new_with_options(file(), options))?)))
    }

    /// `None` if the archive is no workbook.
    pub(crate) fn in_zip(archive: &Archive<'a>) -> Result<Option<Self>, Error> {
        let file = BufReader::new(archive.source.reader(0));
        if archive.member("xl/workbook.xml").is_some() {
            limits::check_xlsx(archive)?;
            Ok(Some(Self(Sheets::Xlsx(guarded(FORMAT, || Xlsx::new(file))?))))
        } else if let Some(content) = archive.member("mimetype").and(archive.member("content.xml")) {
            limits::check_ods(archive, content)?;
            Ok(Some(Self(Sheets::Ods(guarded(FORMAT, || Ods::new(file))?))))
        } else if archive.member("xl/workbook.bin").is_some() {
            Err(Fault::Format("an Excel binary workbook").into())
        } else {
            Ok(None)
        }
    }

    /// Without those that hold only a chart or a macro.
    pub(super) fn sheet_names(&self) -> Vec<String> {
        let sheets = self.0.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        sheets.map(|sheet| sheet.name.clone()).collect()
    }

    pub(super) fn rows<'b>(&'b mut self, sheet: &str) -> Result<SheetRowIter<'b>, Fault> {
        let workbook = match &mut self.0 {
            Sheets::Xlsx(workbook) => workbook,
            in_memory => {
                let range = guarded(FORMAT, || in_memory.worksheet_range(sheet))?;
                let ((top, left), (bottom, right)) = range.start().zip(range.end()).unwrap_or_default();
                let places =
                    (top..=bottom).flat_map(move |row| (left..=right).map(move |column| (row, column)));
                return Ok(rows_of(
                    places.filter_map(move |place| Some(Ok((place, range.get_value(place)?.clone())))),
                ));
            }
        };
        let mut reader = guarded(FORMAT, || workbook.worksheet_cells_reader(sheet))?;
        let cells = std::iter::from_fn(move || guarded(FORMAT, || reader.next_cell()).transpose());
        Ok(rows_of(cells.map(|cell| cell.map(|cell| (cell.get_position(), cell.get_value().clone().into())))))
    }
}

fn rows_of<'a>(cells: impl Iterator<Item = Result<Placed, Fault>> + Send + 'a) -> SheetRowIter<'a> {
    let mut last = None;
    let in_order = move |cell: Result<Placed, Fault>| {
        let ((row, column), data) = cell?;
        if last.replace((row, column)) >= Some((row, column)) || column as usize >= MOST_COLUMNS {
            return Err(Fault::corrupt(FORMAT, "a cell is out of its place"));
        }
        Ok((u64::from(row) + 1, column as usize, cell_of(data)))
    };
    // calamine must not be asked again after its last cell.
    let mut cells =
        cells.fuse().map(in_order).filter(|cell| !matches!(cell, Ok((.., Cell::Null)))).peekable();
    Box::new(std::iter::from_fn(move || {
        Some(cells.next()?.map(|(number, column, cell)| {
            let mut row = SheetRow { number, cells: vec![(column, cell)] };
            while let Some(Ok((_, column, cell))) =
                cells.next_if(|cell| matches!(cell, Ok((own, ..)) if *own == number))
            {
                row.cells.push((column, cell));
            }
            row
        }))
    }))
}

/// What the cell would mean in a CSV file.
#[expect(clippy::cast_possible_truncation, reason = "the value is whole and in range")]
fn cell_of(data: Data) -> Cell<'static> {
    let text = |text: &str| Cell::Text(text.trim_ascii().as_bytes().to_vec().into());
    let time = |time: NaiveDateTime| {
        if time.time() == NaiveTime::MIN { Cell::Date(time.date()) } else { Cell::Instant(time) }
    };
    match data {
        Data::Empty => Cell::Null,
        Data::Bool(value) => Cell::Bool(value),
        Data::Int(value) => Cell::Integer(value.into()),
        Data::Float(value) if value.fract() == 0.0 && value.abs() < 1e15 => Cell::Integer(value as i128),
        Data::Float(value) => Cell::F64(value),
        Data::String(value) if value.trim_ascii().is_empty() => Cell::Null,
        Data::String(value) | Data::DurationIso(value) => text(&value),
        Data::DateTime(value) => match (value.is_duration(), value.as_datetime()) {
            (false, Some(instant)) => time(instant),
            _ => text(&format!("{} days", value.as_f64())),
        },
        Data::DateTimeIso(value) => value
            .parse()
            .map(time)
            .or_else(|_| value.parse::<NaiveDate>().map(Cell::Date))
            .unwrap_or_else(|_| text(&value)),
        Data::Error(error) => Cell::Unusable(
            format!("the cell shows the error {error}, which is no missing value; mend it or clear it")
                .into(),
        ),
    }
}

//! Spreadsheets: the one sheet that has the named columns, from its header down.

mod limits;
mod workbook;

use bineval_model::parameter::{ON_POSITION, SHEET};

pub(crate) use self::workbook::Workbook;
use self::workbook::{SheetRow, SheetRowIter};
use crate::decode::{BATCH_ROWS, Decoded, Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place, quoted};
use crate::names::Binding;
use crate::path::{list, matching};
use crate::values::{Cell, Column, text_at};

const FORMAT: &str = "spreadsheet";
const ROWS_SEARCHED: usize = 1000;

pub(crate) struct SheetDecoder {
    binding: Binding,
    sheet: String,
}

/// Some rows, with a column of cells for each of the binding's fields.
pub(crate) struct SheetRows {
    numbers: Vec<u64>,
    columns: Vec<Vec<Cell<'static>>>,
}

/// The row of a sheet that has the most of the wanted columns.
#[derive(Default)]
struct SheetHeader {
    sheet: String,
    /// 0 if the sheet has none.
    number: u64,
    names: Vec<String>,
    named: usize,
}

pub(crate) fn open<'a, 'b>(
    projection: Projection,
    workbook: &'a mut Workbook<'b>,
) -> Result<(SheetDecoder, impl Iterator<Item = Positioned<SheetRows>> + Send + use<'a, 'b>), Error> {
    let header = choose_sheet(projection, workbook)?;
    let sheet = header.sheet.clone();
    let in_sheet = move |error: Error| error.in_section("sheet", &sheet);
    let binding = projection.bind(&header.names).map_err(|fault| in_sheet(fault.into()))?;
    let mut rows = workbook.rows(&header.sheet).map_err(|fault| in_sheet(fault.into()))?;
    skip_header(projection, &header, &mut rows).map_err(&in_sheet)?;
    if projection.options.columns.on_position {
        rows = without_gaps(rows, header.number);
    }
    let fields = binding.fields.clone();
    let batches = std::iter::from_fn(move || {
        next_cells(&mut rows, &fields).map_err(|fault| in_sheet(fault.into())).transpose()
    });
    Ok((SheetDecoder { binding, sheet: header.sheet }, (0..).zip(batches.fuse())))
}

/// Where no sheet has all the columns, this is the likeliest header, so that the error can list its names.
fn choose_sheet(projection: Projection, workbook: &mut Workbook) -> Result<SheetHeader, Error> {
    let mut sheets = workbook.sheet_names();
    if let Some(asked) = &projection.options.columns.sheet {
        let [place] = matching(asked, &sheets)[..] else {
            let (asked, sheets) = (quoted(asked.as_bytes()), list(sheets.iter()));
            return Err(
                Fault::Usage(format!("there is no sheet {asked} for {SHEET}; there are: {sheets}")).into()
            );
        };
        sheets = vec![sheets.swap_remove(place)];
    }
    let header_of = |sheet: &String| {
        let header = workbook.rows(sheet).and_then(|rows| find_header(projection, rows));
        header
            .map(|header| SheetHeader { sheet: sheet.clone(), ..header })
            .map_err(|fault| Error::from(fault).in_section("sheet", sheet))
    };
    let headers = sheets.iter().map(header_of).collect::<Result<Vec<_>, _>>()?;
    let complete =
        Vec::from_iter(headers.iter().filter(|header| header.named == projection.wanted.len().max(1)));
    if complete.len() > 1 {
        let sheets = list(complete.iter().map(|header| &header.sheet));
        return Err(Fault::Usage(format!(
            "several sheets have these columns: {sheets}. Pick one with {SHEET}"
        ))
        .into());
    }
    let filled = headers.into_iter().filter(|header| !header.names.is_empty());
    Ok(filled.rev().max_by_key(SheetHeader::merit).ok_or(Fault::Empty)?)
}

fn find_header(projection: Projection, rows: SheetRowIter) -> Result<SheetHeader, Fault> {
    let mut best = SheetHeader::default();
    for row in rows.take(ROWS_SEARCHED) {
        let row = row?;
        let (number, mut names) = (row.number, row.texts());
        if projection.options.columns.no_header {
            names = (1..=names.len()).map(|position| position.to_string()).collect();
            return Ok(SheetHeader { named: projection.count_named(&names), names, ..best });
        }
        let header =
            SheetHeader { sheet: String::new(), number, named: projection.count_named(&names), names };
        if best.names.is_empty() || header.merit() > best.merit() {
            best = header;
        }
        if best.named == projection.wanted.len().max(1) {
            break;
        }
    }
    Ok(best)
}

fn skip_header(projection: Projection, header: &SheetHeader, rows: &mut SheetRowIter) -> Result<(), Error> {
    while header.number > 0
        && let Some(row) = rows.next().transpose()?.filter(|row| row.number < header.number)
    {
        if projection.looks_like_data(&header.names, &row.texts()) {
            return Err(Fault::DataAboveHeader(Place::Row(header.number)).at(Place::Row(row.number)));
        }
    }
    Ok(())
}

/// To pass over a blank row would shift those after it, in a join by position.
fn without_gaps(rows: SheetRowIter, mut last: u64) -> SheetRowIter {
    Box::new(rows.map(move |row| match row {
        Ok(row) if std::mem::replace(&mut last, row.number) + 1 < row.number => Err(Fault::Layout(format!(
            "row {} is blank, and {ON_POSITION} cannot tell whether it counts",
            row.number - 1
        ))),
        row => row,
    }))
}

impl SheetHeader {
    /// A title has one cell.
    fn merit(&self) -> (usize, bool) {
        (self.named, self.names.iter().filter(|name| !name.is_empty()).count() > 1)
    }
}

impl SheetRow {
    /// One for each column up to its last cell.
    fn texts(&self) -> Vec<String> {
        let mut texts = vec![String::new(); self.cells.last().map_or(0, |(column, _)| column + 1)];
        for (column, cell) in &self.cells {
            texts[*column] = String::from_utf8_lossy(&cell.to_text()).into_owned();
        }
        texts
    }
}

fn next_cells(rows: &mut SheetRowIter, fields: &[usize]) -> Result<Option<SheetRows>, Fault> {
    let mut cells = SheetRows { numbers: Vec::new(), columns: vec![Vec::new(); fields.len()] };
    for row in rows.take(BATCH_ROWS / 4) {
        let row = row?;
        for (column, cell) in row.cells {
            if let Ok(place) = fields.binary_search(&column) {
                cells.columns[place].push(cell);
            }
        }
        cells.numbers.push(row.number);
        cells.columns.iter_mut().for_each(|column| column.resize(cells.numbers.len(), Cell::Null));
    }
    Ok(Some(cells).filter(|cells| !cells.numbers.is_empty()))
}

impl Decoder for SheetDecoder {
    type Task = SheetRows;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(&self, cells: SheetRows, output: &dyn Output) -> Result<Vec<Positioned<SheetRows>>, Error> {
        let taken = output.take(Decoded {
            rows: cells.numbers.len(),
            field: &|index, path| {
                let column = &cells.columns[index];
                if !path.is_empty()
                    && column
                        .iter()
                        .any(|cell| !matches!(cell, Cell::Text(_) | Cell::Null | Cell::Unusable(_)))
                {
                    return Err(Fault::NotAList);
                }
                Ok(Column::of_cells(move |row| match &column[row] {
                    Cell::Text(text) => text_at(text, path),
                    other => other.clone(),
                })
                .untyped())
            },
            is_deleted: &[],
            locate: &|row| Place::Row(cells.numbers[row]),
            file_bytes: 0,
        });
        taken.map(|()| Vec::new()).map_err(|error| error.in_section("sheet", &self.sheet))
    }
}

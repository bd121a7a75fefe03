//! The one model behind the terminal's tables, Markdown and CSV.

use anyhow::Result;

use super::Cell;
use super::record::{Columns, Record};

type Visit<'a> = dyn FnMut(&[Cell]) -> Result<()> + 'a;
type RowSource<'a> = dyn Fn(&mut Visit<'_>) -> Result<()> + 'a;

/// Rows are made anew for each visit, so a table need not fit in memory.
pub struct Table<'a> {
    pub(super) headings: Vec<Cell>,
    /// How many of the first columns are text, for a table that may have no rows to show that.
    pub(super) text_columns: usize,
    rows: Box<RowSource<'a>>,
}

impl<'a> Table<'a> {
    pub fn streamed(
        headings: impl IntoIterator<Item = impl ToString>,
        rows: impl Fn(&mut Visit<'_>) -> Result<()> + 'a,
    ) -> Self {
        Self {
            headings: headings.into_iter().map(Cell::text).collect(),
            text_columns: 0,
            rows: Box::new(rows),
        }
    }

    pub fn new(
        headings: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        Self::streamed(headings, move |visit| rows.iter().try_for_each(|row| visit(row)))
    }

    /// From records that all have the same headings, which may repeat.
    pub fn of_lines(lines: impl IntoIterator<Item = Record>) -> Self {
        let mut lines = lines.into_iter().peekable();
        let headings: Vec<_> = lines.peek().into_iter().flat_map(Record::names).map(String::from).collect();
        Self::new(headings, lines.map(Record::into_cells))
    }

    /// With a column for each name that any record has.
    pub fn of_records<I: Iterator<Item = Record>>(records: impl Fn() -> I + 'a) -> Self {
        let columns = Columns::of(records());
        Self::streamed(columns.names().to_vec(), move |visit| {
            records().try_for_each(|record| visit(&columns.arrange(record)))
        })
    }

    pub fn with_text_columns(self, text_columns: usize) -> Self {
        Self { text_columns, ..self }
    }

    pub(super) fn for_each_row(&self, mut visit: impl FnMut(&[Cell]) -> Result<()>) -> Result<()> {
        (self.rows)(&mut visit)
    }
}

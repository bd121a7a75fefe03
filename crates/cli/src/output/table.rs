//! The one model behind the terminal's tables, Markdown and CSV.

use std::borrow::Cow;

use anyhow::Result;

use super::record::{Columns, Record};
use super::{numbers, printable};

/// A value that knows how people read it. CSV has every digit of each.
#[derive(Clone)]
pub(crate) enum Cell {
    Blank,
    Text(String),
    /// Numbers that are already written out for people, such as an interval.
    Figure(String),
    Count(u64),
    /// A number of rows, or a sum of weights.
    Weight(f64),
    /// A number that is never rounded, such as a threshold.
    Exact(f64),
    /// `None` is undefined.
    Metric(Option<f64>),
}

impl Cell {
    pub(crate) fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub(crate) fn optional_text(text: Option<impl ToString>) -> Self {
        text.map_or(Self::Blank, Self::text)
    }

    /// As people read it, with no control codes.
    pub(crate) fn shown(&self) -> Cow<'_, str> {
        match self {
            Self::Blank => "".into(),
            Self::Text(text) | Self::Figure(text) => printable(text),
            Self::Count(count) => numbers::count(*count).into(),
            Self::Weight(weight) => numbers::weight(*weight).into(),
            Self::Exact(number) => numbers::exact(*number).into(),
            Self::Metric(value) => numbers::metric(*value).into(),
        }
    }

    /// A column is aligned to the left if its first cell is text.
    pub(super) fn is_text(&self) -> bool {
        matches!(self, Self::Text(_))
    }
}

pub(crate) fn row(name: impl ToString, cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    [Cell::text(name)].into_iter().chain(cells).collect()
}

type Visit<'a> = dyn FnMut(&[Cell]) -> Result<()> + 'a;
type RowSource<'a> = dyn Fn(&mut Visit<'_>) -> Result<()> + 'a;

/// Rows are made anew for each visit, so a table need not fit in memory.
pub(crate) struct Table<'a> {
    pub(super) headings: Vec<Cell>,
    rows: Box<RowSource<'a>>,
}

impl<'a> Table<'a> {
    pub(crate) fn streamed(
        headings: impl IntoIterator<Item = impl ToString>,
        rows: impl Fn(&mut Visit<'_>) -> Result<()> + 'a,
    ) -> Self {
        Self { headings: headings.into_iter().map(Cell::text).collect(), rows: Box::new(rows) }
    }

    pub(crate) fn new(
        headings: impl IntoIterator<Item = impl ToString>,
        rows: impl IntoIterator<Item = Vec<Cell>>,
    ) -> Self {
        let rows: Vec<_> = rows.into_iter().collect();
        Self::streamed(headings, move |visit| rows.iter().try_for_each(|row| visit(row)))
    }

    /// From records that all have the same headings, which may repeat.
    pub(crate) fn of_lines(lines: impl IntoIterator<Item = Record>) -> Self {
        let mut lines = lines.into_iter().peekable();
        let headings: Vec<_> = lines.peek().into_iter().flat_map(Record::names).map(String::from).collect();
        Self::new(headings, lines.map(Record::into_cells))
    }

    /// With a column for each name that any record has.
    pub(crate) fn of_records<I: Iterator<Item = Record>>(records: impl Fn() -> I + 'a) -> Self {
        let columns = Columns::of(records());
        Self::streamed(columns.names().to_vec(), move |visit| {
            records().try_for_each(|record| visit(&columns.arrange(record)))
        })
    }

    pub(super) fn for_each_row(&self, mut visit: impl FnMut(&[Cell]) -> Result<()>) -> Result<()> {
        (self.rows)(&mut visit)
    }
}

/// A paragraph of a report for people. One without lines or rows is left out.
pub(crate) enum Block<'a> {
    Title(String),
    Lines(Vec<String>),
    Table(Table<'a>),
    /// Two short tables, side by side where there is room.
    Pair(Table<'a>, Table<'a>),
    /// A short list of named values, in two halves where there is room.
    List(Table<'a>),
}

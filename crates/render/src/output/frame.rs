//! A table as typed columns, for data frames. Text is left as it is, since nothing here is shown or run.

use anyhow::Result;

use super::cell::ValueType;
use super::{Cell, Table};

pub struct FrameColumn {
    pub name: String,
    pub values: FrameValues,
}

/// Each value, or null, with the number of rows in a run that have it. A curve has one name for millions of points.
pub type Runs<T> = Vec<(Option<T>, u64)>;

pub enum FrameValues {
    /// NaN is null.
    Floats(Vec<f64>),
    Counts(Runs<u64>),
    Flags(Runs<bool>),
    Texts(Runs<String>),
}

pub fn frame_columns(table: &Table) -> Result<Vec<FrameColumn>> {
    let builder = |place| Builder {
        value_type: (place < table.text_columns).then_some(ValueType::Text),
        ..Builder::default()
    };
    let mut builders = Vec::from_iter((0..table.headings.len()).map(builder));
    table.for_each_row(|row| {
        builders.iter_mut().zip(row).for_each(|(builder, cell)| builder.push(cell));
        Ok(())
    })?;
    let column = |(heading, builder): (&Cell, Builder)| FrameColumn {
        name: text(heading.clone()).unwrap_or_default(),
        values: builder.finish(),
    };
    Ok(table.headings.iter().zip(builders).map(column).collect())
}

/// A column has the type of its first cell that has one.
#[derive(Default)]
struct Builder {
    value_type: Option<ValueType>,
    rows: usize,
    floats: Vec<f64>,
    runs: Vec<(Cell, u64)>,
}

impl Builder {
    fn push(&mut self, cell: &Cell) {
        self.value_type = self.value_type.or(cell.value_type());
        match (cell, self.runs.last_mut()) {
            (&(Cell::Weight(number) | Cell::Exact(number) | Cell::Metric(Some(number))), _) => {
                self.floats.resize(self.rows, f64::NAN);
                self.floats.push(number);
            }
            (_, Some((last, rows))) if last == cell => *rows += 1,
            _ => self.runs.push((cell.clone(), 1)),
        }
        self.rows += 1;
    }

    fn finish(mut self) -> FrameValues {
        match self.value_type.unwrap_or(ValueType::Float) {
            ValueType::Float => {
                self.floats.resize(self.rows, f64::NAN);
                FrameValues::Floats(self.floats)
            }
            ValueType::Count => FrameValues::Counts(self.runs_of(count)),
            ValueType::Flag => FrameValues::Flags(self.runs_of(flag)),
            ValueType::Text => FrameValues::Texts(self.runs_of(text)),
        }
    }

    fn runs_of<T>(self, value: fn(Cell) -> Option<T>) -> Runs<T> {
        self.runs.into_iter().map(|(cell, rows)| (value(cell), rows)).collect()
    }
}

fn count(cell: Cell) -> Option<u64> {
    if let Cell::Count(count) = cell { Some(count) } else { None }
}

fn flag(cell: Cell) -> Option<bool> {
    if let Cell::Flag(flag) = cell { Some(flag) } else { None }
}

fn text(cell: Cell) -> Option<String> {
    if let Cell::Text(text) | Cell::Figure(text) = cell { Some(text) } else { None }
}

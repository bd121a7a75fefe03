//! One value of a table.

use std::borrow::Cow;

use super::{numbers, printable};

/// A value that knows how people read it. CSV has every digit of each.
#[derive(Clone)]
pub enum Cell {
    Blank,
    Text(String),
    /// Numbers that are already written out for people, such as an interval.
    Figure(String),
    Count(u64),
    Flag(bool),
    /// A number of rows, or a sum of weights.
    Weight(f64),
    /// A number that is never rounded, such as a threshold.
    Exact(f64),
    /// `None` is undefined.
    Metric(Option<f64>),
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn optional_text(text: Option<impl ToString>) -> Self {
        text.map_or(Self::Blank, Self::text)
    }

    /// As people read it, with no control codes.
    pub fn shown(&self) -> Cow<'_, str> {
        match self {
            Self::Blank => "".into(),
            Self::Text(text) | Self::Figure(text) => printable(text),
            Self::Count(count) => numbers::count(*count).into(),
            Self::Flag(flag) => flag.to_string().into(),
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

pub fn row(name: impl ToString, cells: impl IntoIterator<Item = Cell>) -> Vec<Cell> {
    [Cell::text(name)].into_iter().chain(cells).collect()
}

//! One value of a table.

use std::borrow::Cow;

use super::{numbers, printable};

/// A value that knows how people read it. CSV has every digit of each.
#[derive(Clone, PartialEq)]
pub enum Cell {
    Blank,
    /// A blank that knows the type of its column, in which every row may be blank.
    Null(ValueType),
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

/// The type of a column in a data frame.
#[derive(Clone, Copy, PartialEq)]
pub enum ValueType {
    Text,
    Count,
    Flag,
    Float,
}

impl Cell {
    pub fn text(text: impl ToString) -> Self {
        Self::Text(text.to_string())
    }

    pub fn optional_text(text: Option<impl ToString>) -> Self {
        text.map_or(Self::Null(ValueType::Text), Self::text)
    }

    /// As people read it, with no control codes.
    pub fn shown(&self) -> Cow<'_, str> {
        match self {
            Self::Blank | Self::Null(_) => "".into(),
            Self::Text(text) | Self::Figure(text) => printable(text),
            Self::Count(count) => numbers::count(*count).into(),
            Self::Flag(flag) => flag.to_string().into(),
            Self::Weight(weight) => numbers::weight(*weight).into(),
            Self::Exact(number) => numbers::exact(*number).into(),
            Self::Metric(value) => numbers::metric(*value).into(),
        }
    }

    pub(super) fn value_type(&self) -> Option<ValueType> {
        match self {
            Self::Blank => None,
            Self::Null(value_type) => Some(*value_type),
            Self::Text(_) | Self::Figure(_) => Some(ValueType::Text),
            Self::Count(_) => Some(ValueType::Count),
            Self::Flag(_) => Some(ValueType::Flag),
            Self::Weight(_) | Self::Exact(_) | Self::Metric(_) => Some(ValueType::Float),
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

//! A report's table as the plain values that `_tables.py` makes data frames from.

use bineval_render::output::{FrameColumn, FrameValues, Runs};
use pyo3::prelude::*;

use crate::buffer::Doubles;

/// The name of a column, the name of its type, and its values.
pub(crate) type NamedValues = (String, &'static str, Values);

#[derive(IntoPyObject)]
pub(crate) enum Values {
    Floats(Doubles),
    Counts(Runs<u64>),
    Flags(Runs<bool>),
    Texts(Runs<String>),
}

pub(crate) fn named_values(FrameColumn { name, values }: FrameColumn) -> NamedValues {
    match values {
        FrameValues::Floats(floats) => (name, "float", Values::Floats(Doubles(floats))),
        FrameValues::Counts(runs) => (name, "count", Values::Counts(runs)),
        FrameValues::Flags(runs) => (name, "flag", Values::Flags(runs)),
        FrameValues::Texts(runs) => (name, "text", Values::Texts(runs)),
    }
}

//! What a value means, whichever format it came from: as a number, a label, a key or the subject of a filter.

mod arrow;
mod cell;
mod column;
mod dates;
mod filter;
mod keys;
mod labels;
mod lists;
mod marks;
mod numbers;
mod slicer;

pub(crate) use arrow::UUID_EXTENSION;
pub(crate) use cell::Cell;
pub(crate) use column::Column;
pub(crate) use filter::Filter;
pub(crate) use keys::read_users;
pub(crate) use labels::LabelBook;
pub use labels::LabelsSeen;
pub(crate) use marks::Marks;
pub(crate) use numbers::{Numbers, parse_number};
pub(crate) use slicer::Slicer;

/// A fault in one row of a column.
pub(crate) type RowFault = (usize, crate::error::Fault);

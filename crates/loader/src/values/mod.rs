//! What a value means, whichever format it came from: as a number, a date, a label or a key.

mod arrow;
mod bits;
mod borrowed;
mod cell;
mod column;
mod conditions;
mod dates;
mod derived;
mod kept;
mod keys;
mod label;
mod labels;
mod labels_seen;
mod marks;
mod number_text;
mod numbers;
mod own_numbers;
mod row_mask;
mod slice_column;
mod slicer;
mod text_paths;

pub(crate) use arrow::{MAP_PARTS, UUID_EXTENSION, is_map_entry, is_vector, needs_step};
pub(crate) use bits::BITS;
pub use borrowed::Borrowed;
pub(crate) use cell::Cell;
pub(crate) use column::Column;
pub use conditions::{conditions_of_band, conditions_of_value};
pub(crate) use dates::{parse_instant, parse_month, starts_with_date};
pub(crate) use derived::{Call, Derivation};
pub(crate) use kept::KeptColumn;
pub(crate) use keys::{UserColumn, mark_null_keys, read_join_keys, read_users};
pub(crate) use labels::LabelClassifier;
pub(crate) use labels_seen::LabelsSeen;
pub use labels_seen::requested_classes;
pub(crate) use marks::{BatchMarks, DecimalMarks, may_separate_thousands};
pub(crate) use number_text::{Number, parse_integer, parse_number};
pub(crate) use numbers::Numbers;
pub use own_numbers::numbers_in;
pub(crate) use row_mask::{RowMask, Survivors};
pub(crate) use slice_column::SliceColumn;
pub(crate) use slicer::{KnownSlices, Slicer};
pub(crate) use text_paths::{needs_path, text_at};

/// A fault in one row of a column.
pub(crate) type RowFault = (usize, crate::error::Fault);

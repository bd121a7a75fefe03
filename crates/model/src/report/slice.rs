//! Which rows a result is about.

use serde::{Serialize, Serializer};

/// The rows that have given values in some columns. With no columns, it is the whole population.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slice(Vec<(String, Option<String>)>);

/// The slice in which each of these columns has its value, or null.
pub fn slice(values: impl IntoIterator<Item = (String, Option<String>)>) -> Slice {
    Slice(values.into_iter().collect())
}

impl Slice {
    /// Whether this is the whole population.
    pub fn is_whole(&self) -> bool {
        self.0.is_empty()
    }

    /// Whether both are of the same columns.
    pub(crate) fn is_in_slicing_of(&self, other: &Self) -> bool {
        self.values().map(|(column, _)| column).eq(other.values().map(|(column, _)| column))
    }

    /// Each column with its value as text, or `None` for null.
    pub fn values(&self) -> impl Iterator<Item = (&str, Option<&str>)> {
        self.0.iter().map(|(column, value)| (column.as_str(), value.as_deref()))
    }
}

impl Serialize for Slice {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.values())
    }
}

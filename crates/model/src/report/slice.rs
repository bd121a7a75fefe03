//! Which rows a result is about.

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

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

impl<'de> Deserialize<'de> for Slice {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(InOrder)
    }
}

/// A map would lose the order of the columns.
struct InOrder;

impl<'de> Visitor<'de> for InOrder {
    type Value = Slice;

    fn expecting(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.write_str("an object with the text or null of each column")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut entries: A) -> Result<Slice, A::Error> {
        std::iter::from_fn(|| entries.next_entry().transpose()).collect::<Result<_, _>>().map(Slice)
    }
}

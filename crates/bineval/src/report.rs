//! The results of reading files.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Backend, Evaluation, Method};

const JSON_SCHEMA: u32 = 1;

/// The results of one read. It serializes to the JSON that `bineval eval` prints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report {
    /// Where the rows were counted.
    pub backend: Backend,
    /// How they were counted.
    pub method: Method,
    /// The name of the GPU, if one was used.
    pub adapter: Option<String>,
    /// The number of files read.
    pub files: u64,
    /// The number of rows evaluated.
    pub rows: u64,
    /// The number of rows left out for a missing value.
    pub rows_dropped: u64,
    /// One for each score column, in the order they were named.
    pub results: Vec<Evaluation>,
    /// Sentences for people about likely mistakes in the request. They are not serialized.
    pub warnings: Vec<String>,
}

impl Serialize for Report {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("schema", &JSON_SCHEMA)?;
        object.serialize_entry("backend", &self.backend)?;
        object.serialize_entry("method", &self.method)?;
        if let Some(adapter) = &self.adapter {
            object.serialize_entry("adapter", adapter)?;
        }
        object.serialize_entry("files", &self.files)?;
        object.serialize_entry("rows", &self.rows)?;
        object.serialize_entry("rows_dropped", &self.rows_dropped)?;
        object.serialize_entry("results", &self.results)?;
        object.end()
    }
}

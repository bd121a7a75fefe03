//! The results of reading files.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Backend, Evaluation, Method};

const JSON_SCHEMA: u32 = 1;

/// The results of one read. It serializes to the JSON that the command prints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report<T = Evaluation> {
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
    /// The level of the confidence intervals, if there are any.
    pub confidence: Option<f64>,
    /// Whether every gate holds, or every result has a threshold. It is `None` if nothing was required.
    pub passed: Option<bool>,
    /// Score by score, in the order they were named: the whole population, then each slice.
    pub results: Vec<T>,
    /// Sentences for people about likely mistakes in the request. They are not serialized.
    pub warnings: Vec<String>,
}

impl<T: Serialize> Serialize for Report<T> {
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
        if let Some(level) = &self.confidence {
            object.serialize_entry("ci", level)?;
        }
        if let Some(passed) = &self.passed {
            object.serialize_entry("passed", passed)?;
        }
        object.serialize_entry("results", &self.results)?;
        object.end()
    }
}

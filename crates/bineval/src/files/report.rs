//! The results of reading files.

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Backend, Evaluation, Method, Options, Verdict};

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

impl<T> Report<T> {
    /// With no adapter, files or warnings, and nothing required.
    pub(crate) fn new(options: &Options, rows: u64, rows_dropped: u64, results: Vec<T>) -> Self {
        Self {
            backend: options.backend,
            method: options.chosen_method(),
            adapter: None,
            files: 0,
            rows,
            rows_dropped,
            confidence: options.settings.confidence,
            passed: None,
            results,
            warnings: Vec::new(),
        }
    }

    /// Sets `passed` from the verdicts of each result.
    pub(crate) fn judged(mut self, verdicts: impl Fn(&T) -> &Vec<Verdict>) -> Self {
        let outcomes = self.results.iter().flat_map(verdicts).map(|verdict| verdict.passed);
        self.passed = outcomes.reduce(|all, passed| all && passed);
        self
    }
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

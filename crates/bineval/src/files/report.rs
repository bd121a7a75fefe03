//! The results of reading files.

use bineval_core::provenance::Classes;
use bineval_loader::Request;
use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::{Backend, Evaluation, Method, Options, Verdict};

const JSON_SCHEMA: u32 = 1;

/// The results of one read. It serializes to the JSON that the command prints.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Report<T = Evaluation> {
    /// What it is a report of.
    pub run: Run,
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

/// What was read. A part that does not apply is `None` or empty, and null in JSON.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct Run {
    /// The version of bineval.
    pub version: &'static str,
    /// As they were named. Rows in memory have none.
    #[serde(serialize_with = "null_if_empty")]
    pub inputs: Vec<String>,
    /// The column of labels.
    pub label: Option<String>,
    /// The positive class, if the run or its states name one.
    pub positive: Option<String>,
    /// The column of weights.
    pub weight: Option<String>,
    /// The conditions that rows were kept by.
    #[serde(rename = "where", serialize_with = "null_if_empty")]
    pub filters: Vec<String>,
}

impl Run {
    /// `classes` are those of all the rows, in states too.
    pub(crate) fn of(request: &Request, classes: &Classes) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            inputs: request.inputs.iter().map(|input| input.to_string_lossy().into_owned()).collect(),
            label: request.label.clone(),
            positive: classes
                .positive
                .as_ref()
                .map(|recorded| request.positive.as_ref().unwrap_or(recorded).clone()),
            weight: request.weight.clone(),
            filters: request.filters.clone(),
        }
    }
}

fn null_if_empty<S: Serializer>(list: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    Some(list).filter(|list| !list.is_empty()).serialize(serializer)
}

impl<T> Report<T> {
    /// With no adapter, files or warnings, and nothing required.
    pub(crate) fn new(run: Run, options: &Options, rows: u64, rows_dropped: u64, results: Vec<T>) -> Self {
        Self {
            run,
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
        object.serialize_entry("run", &self.run)?;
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

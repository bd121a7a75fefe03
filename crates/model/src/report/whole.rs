//! The results of one run, with what they are of.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Evaluation, Unworded, Worded};
use crate::{Backend, Interface, Method, Request};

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
    /// The column whose values the intervals take as independent. Without one, they take rows as independent.
    pub cluster: Option<String>,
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

fn null_if_empty<S: Serializer>(list: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    Some(list).filter(|list| !list.is_empty()).serialize(serializer)
}

/// What a report says of its run, beside what the request does.
#[derive(Default)]
pub struct RunFacts {
    pub inputs: Vec<String>,
    /// The positive class of the rows, in states too, in its canonical spelling.
    pub positive: Option<String>,
    pub adapter: Option<String>,
    pub files: u64,
    pub rows: u64,
    pub rows_dropped: u64,
    pub warnings: Vec<String>,
}

impl RunFacts {
    pub fn into_report<T>(
        self,
        request: &Request,
        results: Vec<T>,
        passed: Option<bool>,
    ) -> Unworded<Report<T>> {
        let columns = &request.columns;
        let run = Run {
            version: env!("CARGO_PKG_VERSION"),
            inputs: self.inputs,
            label: columns.label.clone(),
            positive: self.positive.map(|canonical| columns.positive.clone().unwrap_or(canonical)),
            weight: columns.weight.clone(),
            filters: columns.filters.clone(),
        };
        Unworded::new(Report {
            run,
            backend: request.resources.backend,
            method: request.resources.chosen_method(),
            adapter: self.adapter,
            files: self.files,
            rows: self.rows,
            rows_dropped: self.rows_dropped,
            confidence: request.question.confidence,
            cluster: request.cluster().map(str::to_owned),
            passed,
            results,
            warnings: self.warnings,
        })
    }
}

/// The head of a report, for an output that writes the results by itself.
pub fn without_results<T>(report: &Report<T>) -> Report<T> {
    Report {
        run: report.run.clone(),
        adapter: report.adapter.clone(),
        cluster: report.cluster.clone(),
        results: Vec::new(),
        warnings: Vec::new(),
        ..*report
    }
}

impl<T: Worded> Worded for Report<T> {
    fn word_for(&mut self, interface: Interface) {
        interface.spell_each(&mut self.warnings);
        self.results.iter_mut().for_each(|result| result.word_for(interface));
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
            object.serialize_entry("unit", if self.cluster.is_some() { "cluster" } else { "row" })?;
        }
        if let Some(cluster) = &self.cluster {
            object.serialize_entry("cluster", cluster)?;
        }
        if let Some(passed) = &self.passed {
            object.serialize_entry("passed", passed)?;
        }
        object.serialize_entry("results", &self.results)?;
        object.end()
    }
}

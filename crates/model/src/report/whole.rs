//! The results of one run, with what they are of.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::{Evaluation, JoinCounts, Run, TableVersion, Worded};
use crate::request::Question;
use crate::{Backend, Interface, Method};

pub(super) const JSON_SCHEMA: u32 = 1;

/// The results of one read. It serializes to the JSON that the command prints, and deserializes from it.
///
/// JSON lacks [`past_top`](Self::past_top), the warnings, a search's goal and the points that a page's curves are drawn
/// from. Where a point's intervals, F-beta, cost or weighted rates are read, each distinct set of them keeps about
/// 600 bytes until the process ends, since a [`Point`](crate::Point) is `Copy`.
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
    /// The version of each table that those are from, in the order of the inputs.
    pub tables: Vec<TableVersion>,
    /// The number of rows evaluated.
    pub rows: u64,
    /// The number of rows left out for a missing value.
    pub rows_dropped: u64,
    /// How many rows found a partner, if there was a join.
    pub join: Option<JoinCounts>,
    /// Whether rows have weights, so that the cells of a point are sums of those and not numbers of rows.
    pub weighted: bool,
    /// The number of slices left out for having too few rows, if a least number was given.
    pub slices_hidden: Option<u64>,
    /// The number of segments that `discover` tested.
    pub segments_tested: Option<u64>,
    /// The level of the confidence intervals, if there are any.
    pub confidence: Option<f64>,
    /// The column whose values the intervals take as independent. Without one, they take rows as independent.
    pub cluster: Option<String>,
    /// Whether every gate holds, or every result has a threshold. It is `None` if nothing was required.
    pub passed: Option<bool>,
    /// Score by score, in the order they were named: the whole population, then each slice.
    pub results: Vec<T>,
    /// The slices that [`top`](crate::Options::top) left out, which gates judge too. They are not serialized.
    pub past_top: Vec<T>,
    /// Sentences for people about likely mistakes in the request. They are not serialized.
    pub warnings: Vec<String>,
    pub(crate) question: Question,
    pub(crate) judges_no_slice: bool,
}

/// What was asked, for outputs whose columns follow that.
pub fn question_of<T>(report: &Report<T>) -> &Question {
    &report.question
}

/// Whether there are gates for slices, and every slice is hidden.
pub fn judges_no_slice<T>(report: &Report<T>) -> bool {
    report.judges_no_slice
}

/// The head of a report, for an output that writes the results by itself.
pub fn without_results<T>(report: &Report<T>) -> Report<T> {
    Report {
        run: report.run.clone(),
        adapter: report.adapter.clone(),
        cluster: report.cluster.clone(),
        tables: report.tables.clone(),
        results: Vec::new(),
        past_top: Vec::new(),
        question: report.question.clone(),
        warnings: Vec::new(),
        ..*report
    }
}

impl<T: Worded> Worded for Report<T> {
    fn word_for(&mut self, interface: Interface) {
        interface.spell_each(&mut self.warnings);
        self.results.iter_mut().chain(&mut self.past_top).for_each(|result| result.word_for(interface));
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
        if !self.tables.is_empty() {
            object.serialize_entry("tables", &self.tables)?;
        }
        object.serialize_entry("rows", &self.rows)?;
        object.serialize_entry("rows_dropped", &self.rows_dropped)?;
        if let Some(join) = &self.join {
            object.serialize_entry("join", join)?;
        }
        object.serialize_entry("cells", if self.weighted { "weight" } else { "rows" })?;
        if let Some(hidden) = &self.slices_hidden {
            object.serialize_entry("slices_hidden", hidden)?;
        }
        if let Some(tested) = &self.segments_tested {
            object.serialize_entry("segments_tested", tested)?;
            object.serialize_entry("margin", &self.question.margin.unwrap_or(0.0))?;
        }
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

//! The results of one run, with what they are of.

use std::path::PathBuf;

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde::{Deserialize, Deserializer};

use super::{Evaluation, JoinCounts, TableVersion, Unworded, Worded};
use crate::location::shown;
use crate::parameter::MIN_ROWS;
use crate::request::Question;
use crate::{Backend, Interface, Method, Request, Unmatched};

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

/// What a run found, in the order of a report.
pub struct Results<T> {
    pub results: Vec<T>,
    pub past_top: Vec<T>,
    pub slices_hidden: Option<u64>,
    /// Whether every gate or constraint holds, if there are any.
    pub passed: Option<bool>,
    /// There are gates for slices, and every slice is hidden.
    pub judges_no_slice: bool,
}

/// What was read. A part that does not apply is `None` or empty, and null in JSON.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Run {
    /// The version of bineval.
    pub version: String,
    /// As they were named, but for the query and the password of a URL. Rows in memory have none.
    #[serde(serialize_with = "null_if_empty", deserialize_with = "empty_if_null")]
    pub inputs: Vec<String>,
    /// The column of labels.
    pub label: Option<String>,
    /// The positive class, if the run or its states name one.
    pub positive: Option<String>,
    /// The column of weights.
    pub weight: Option<String>,
    /// The conditions that rows were kept by.
    #[serde(rename = "where", serialize_with = "null_if_empty", deserialize_with = "empty_if_null")]
    pub filters: Vec<String>,
    /// The inputs of the baseline, in a comparison of two samples. Like the parts below, JSON has it only if it applies.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub against: Vec<String>,
    /// The conditions that the baseline's rows were kept by, in a comparison of two samples.
    #[serde(rename = "against_where", default, skip_serializing_if = "Vec::is_empty")]
    pub against_filters: Vec<String>,
    /// The inputs of the joined side, named as `inputs` are.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub join: Vec<String>,
    /// The columns of the join's key, as they were named.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub on: Vec<String>,
    /// Whether the join paired row n with row n.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub on_position: bool,
    /// What the join did with a row that had no partner, unless that would have been an error.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unmatched: Option<Unmatched>,
    /// The column of how many of a row's trials are positive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<String>,
    /// The column of how many rows each row stands for.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub trials: Option<String>,
    /// The share of the negatives that the rows have kept.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub negative_rate: Option<f64>,
    /// The share of the negatives that the model was trained on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub train_negative_rate: Option<f64>,
    /// The column of what each row costs as a false positive.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_fp_column: Option<String>,
    /// The column of what each row costs as a false negative.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cost_fn_column: Option<String>,
    /// The scores that predict a positive at or below a threshold.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lower_is_positive: Vec<String>,
    /// The condition of each operating point.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub at: Vec<String>,
    /// What the report is of, in its user's words.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
}

impl Run {
    /// Whether it compares two samples, and not models on the same rows.
    pub fn has_two_samples(&self) -> bool {
        !self.against.is_empty() || !self.against_filters.is_empty()
    }
}

fn null_if_empty<S: Serializer>(list: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    Some(list).filter(|list| !list.is_empty()).serialize(serializer)
}

fn empty_if_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    Option::deserialize(deserializer).map(Option::unwrap_or_default)
}

/// What a report says of its run, beside what the request does.
#[derive(Default)]
pub struct RunFacts {
    pub inputs: Vec<PathBuf>,
    pub tables: Vec<TableVersion>,
    /// The positive class of the rows, in states too, in its canonical spelling.
    pub positive: Option<String>,
    pub adapter: Option<String>,
    pub files: u64,
    pub rows: u64,
    pub rows_dropped: u64,
    pub join: Option<JoinCounts>,
    pub weighted: bool,
    pub warnings: Vec<String>,
}

impl RunFacts {
    pub fn into_report<T>(
        self,
        request: &Request,
        Results { results, past_top, slices_hidden, passed, judges_no_slice }: Results<T>,
    ) -> Unworded<Report<T>> {
        let Request { columns, question, .. } = request;
        let against_filters = match columns.against_filters.is_empty() && !columns.against.is_empty() {
            true => &columns.filters,
            false => &columns.against_filters,
        };
        let mut warnings = self.warnings;
        if judges_no_slice {
            warnings.push(format!("{MIN_ROWS} hides every slice, so the gates on slices judge nothing"));
        }
        let run = Run {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            inputs: self.inputs.iter().map(|path| shown(path)).collect(),
            label: columns.label.clone(),
            positive: self.positive.map(|canonical| columns.positive.clone().unwrap_or(canonical)),
            weight: columns.weight.clone(),
            filters: columns.filters.clone(),
            against: columns.against.iter().map(|path| shown(path)).collect(),
            against_filters: against_filters.clone(),
            join: columns.join.iter().map(|path| shown(path)).collect(),
            on: columns.on.clone(),
            on_position: columns.on_position,
            unmatched: Some(columns.unmatched).filter(|&rule| rule != Unmatched::Error),
            events: columns.events.clone(),
            trials: columns.trials.clone(),
            negative_rate: question.negative_rate,
            train_negative_rate: question.train_negative_rate,
            cost_fp_column: columns.cost_fp_column.clone(),
            cost_fn_column: columns.cost_fn_column.clone(),
            lower_is_positive: question.lower_is_positive.clone(),
            at: question.at.clone(),
            title: question.title.clone(),
        };
        Unworded::new(Report {
            run,
            backend: request.resources.backend,
            method: request.resources.chosen_method(),
            adapter: self.adapter,
            files: self.files,
            tables: self.tables,
            rows: self.rows,
            rows_dropped: self.rows_dropped,
            join: self.join,
            weighted: self.weighted,
            slices_hidden,
            segments_tested: None,
            confidence: question.confidence,
            cluster: request.cluster().map(str::to_owned),
            passed,
            results,
            past_top,
            warnings,
            judges_no_slice,
            question: question.clone(),
        })
    }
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

//! Reports from the JSON that the command prints. They serialize to that JSON again.
//!
//! Keys that this release does not know are passed over. A report whose results do not fit together is refused, since
//! outputs rely on their shape.

mod evaluations;
mod findings;
mod points;
mod sweeps;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};

use super::whole::JSON_SCHEMA;
use super::{Choice, Comparison, Curve, Evaluation, Finding, JoinCounts, Report, Run, Slice, TableVersion};
use crate::request::Question;
use crate::{Backend, Method};

/// A kind of result that JSON can give back.
trait Readable: Sized {
    type Json: DeserializeOwned;

    const STARTS_WITH_WHOLE: bool = true;

    fn slice(&self) -> &Slice;

    /// It adds to the question of `head` what the results show of that.
    fn read(results: Vec<Self::Json>, head: &mut Report<Self>) -> Result<Vec<Self>, String>;
}

#[derive(Deserialize)]
struct ReportJson<J> {
    schema: u32,
    run: Run,
    backend: Backend,
    method: Method,
    adapter: Option<String>,
    files: u64,
    #[serde(default)]
    tables: Vec<TableVersion>,
    rows: u64,
    rows_dropped: u64,
    join: Option<JoinCounts>,
    cells: CellsCount,
    slices_hidden: Option<u64>,
    segments_tested: Option<u64>,
    margin: Option<f64>,
    ci: Option<f64>,
    cluster: Option<String>,
    passed: Option<bool>,
    results: Vec<J>,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum CellsCount {
    Rows,
    Weight,
}

fn read<T: Readable>(json: ReportJson<T::Json>) -> Result<Report<T>, String> {
    if json.schema != JSON_SCHEMA {
        return Err(format!("its schema is {}, and this release reads {JSON_SCHEMA}", json.schema));
    }
    let question = Question {
        at: json.run.at.clone(),
        lower_is_positive: json.run.lower_is_positive.clone(),
        title: json.run.title.clone(),
        negative_rate: json.run.negative_rate,
        train_negative_rate: json.run.train_negative_rate,
        confidence: json.ci,
        margin: json.margin,
        ..Question::default()
    };
    let mut report = Report {
        run: json.run,
        backend: json.backend,
        method: json.method,
        adapter: json.adapter,
        files: json.files,
        tables: json.tables,
        rows: json.rows,
        rows_dropped: json.rows_dropped,
        join: json.join,
        weighted: json.cells == CellsCount::Weight,
        slices_hidden: json.slices_hidden,
        segments_tested: json.segments_tested,
        confidence: json.ci,
        cluster: json.cluster,
        passed: json.passed,
        results: Vec::new(),
        past_top: Vec::new(),
        warnings: Vec::new(),
        question,
        judges_no_slice: false,
    };
    report.results = T::read(json.results, &mut report)?;
    match !T::STARTS_WITH_WHOLE || report.results.first().is_some_and(|first| first.slice().is_whole()) {
        true => Ok(report),
        false => Err("its results do not start with a whole population".to_owned()),
    }
}

macro_rules! deserialize_reports_of {
    ($($result:ty),*) => {$(
        /// From the JSON that the command prints, or that a report serializes to.
        impl<'de> Deserialize<'de> for Report<$result> {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                read(ReportJson::deserialize(deserializer)?)
                    .map_err(|problem| D::Error::custom(format!("this report cannot be read: {problem}")))
            }
        }
    )*};
}

deserialize_reports_of!(Evaluation, Comparison, Choice, Curve, Finding);

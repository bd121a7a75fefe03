//! A request from Python's keywords, and the five questions that it can ask of files or columns.

use std::path::PathBuf;

use bineval_engine::inputs::{self, Input, MemoryTable};
use bineval_engine::{RunContext, arrays};
use bineval_model::parameter::Parameter;
use bineval_model::{Error, Report, Unworded};
use bineval_outputs::OutputFiles;
use bineval_render::files::Savable;
use pyo3::prelude::*;
use serde_json::{Map, Value};

use crate::answer::{Answer, KeptReport};
use crate::answerable::Answerable;
use crate::errors::{raised, usage_error};
use crate::source::Source;
use crate::sweeps::{Goal, Tracing};
use crate::work::{self, Wait};

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Request(pub(crate) bineval_model::Request);

/// Python reads from it which keywords there are, and which of them are switches or lists.
pub(crate) fn default_as_json() -> PyResult<String> {
    serde_json::to_string(&bineval_model::Request::default()).map_err(usage_error)
}

#[pymethods]
impl Request {
    /// `keywords` is a JSON object.
    #[new]
    fn new(keywords: &str) -> PyResult<Self> {
        serde_json::from_str(keywords).map(Self).map_err(|error| {
            usage_error(
                first_invalid_keyword(keywords).unwrap_or_else(|| format!("a keyword is not valid: {error}")),
            )
        })
    }

    fn columns_among(&self, names: Vec<String>) -> PyResult<Vec<usize>> {
        inputs::columns_among(&self.0.columns, &names).map_err(raised)
    }

    fn save_report(&self, py: Python, answer: &Answer, path: PathBuf) -> PyResult<()> {
        let (report, request) = (answer.0.clone(), self.0.clone());
        work::run(py, Wait::UntilStopped, move |worker| {
            report.save(&path, request, &worker.context.cancellation)
        })
    }

    fn evaluate(
        &self,
        py: Python,
        source: Source,
        html: Option<PathBuf>,
        output: Vec<PathBuf>,
    ) -> PyResult<Answer> {
        self.ask(py, source.0, html, output, inputs::evaluate)
    }

    fn compare(
        &self,
        py: Python,
        source: Source,
        html: Option<PathBuf>,
        output: Vec<PathBuf>,
    ) -> PyResult<Answer> {
        self.ask(py, source.0, html, output, inputs::compare)
    }

    fn discover(
        &self,
        py: Python,
        source: Source,
        html: Option<PathBuf>,
        output: Vec<PathBuf>,
    ) -> PyResult<Answer> {
        self.ask(py, source.0, html, output, inputs::discover)
    }

    fn threshold(
        &self,
        py: Python,
        source: Source,
        picture: Option<PathBuf>,
        output: Vec<PathBuf>,
        goal: &Goal,
    ) -> PyResult<Answer> {
        let goal = goal.0.clone();
        self.ask(py, source.0, picture, output, move |input, request, context| {
            inputs::find_thresholds(input, request, &goal, context)
        })
    }

    fn curve(
        &self,
        py: Python,
        source: Source,
        picture: Option<PathBuf>,
        output: Vec<PathBuf>,
        tracing: &Tracing,
    ) -> PyResult<Answer> {
        let Tracing { kind, most_points } = *tracing;
        self.ask(py, source.0, picture, output, move |input, request, context| {
            inputs::trace_curves(input, request, kind, most_points, context)
        })
    }
}

impl Request {
    fn ask<T: Answerable>(
        &self,
        py: Python,
        input: Input<'static>,
        html: Option<PathBuf>,
        output: Vec<PathBuf>,
        question: impl FnOnce(&Input, bineval_model::Request, &RunContext) -> Result<Unworded<Report<T>>, Error>
        + Send
        + 'static,
    ) -> PyResult<Answer>
    where
        Report<T>: Savable,
    {
        let wait = match &input {
            Input::Joined(sides) if sides.iter().any(|side| matches!(side, Input::Batches(_))) => {
                Wait::OnAStream
            }
            Input::Joined(_) => Wait::UnlessOnAPipe,
            Input::Table(_) if !self.0.columns.join.is_empty() => Wait::UnlessOnAPipe,
            Input::Table(table) if html.is_none() && output.is_empty() && self.is_quick(table) => {
                Wait::Blocking
            }
            Input::Table(_) => Wait::UntilStopped,
            Input::Paths(_) => Wait::UnlessOnAPipe,
            Input::Batches(_) => Wait::OnAStream,
        };
        let mut request = self.0.clone();
        let answer = move |context: &RunContext| {
            let files = OutputFiles::begin(
                &output,
                html.as_deref(),
                input.paths(),
                &mut request,
                &context.cancellation,
            )?;
            let report = KeptReport::new(question(&input, request, context)?);
            files.finish(&report.in_python_terms, 1)?;
            Ok(Answer::from(report))
        };
        work::run_in_pool(py, wait, answer)
    }

    /// Whether the work is over too soon for Ctrl-C to matter. Keys and files can make it long, however few the rows.
    fn is_quick(&self, table: &MemoryTable) -> bool {
        let columns = &self.0.columns;
        table.rows() * table.0.len() <= arrays::FEW_ROWS
            && columns.slicings_to_read().is_empty()
            && columns.gauc.is_none()
            && columns.cluster.is_none()
            && columns.save_state.is_none()
    }
}

/// serde does not say which field of a flattened struct is at fault, so each is tried alone.
fn first_invalid_keyword(keywords: &str) -> Option<String> {
    serde_json::from_str::<Map<String, Value>>(keywords).ok()?.into_iter().find_map(|(name, value)| {
        let alone = Value::Object(Map::from_iter([(name.clone(), value.clone())]));
        let error = serde_json::from_value::<bineval_model::Request>(alone).err()?;
        Some(format!("invalid value {value} for {}: {error}", Parameter(&name)))
    })
}

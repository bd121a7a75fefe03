//! The engine's report, which is written out in a format only when Python asks for that.

use std::sync::Arc;

use bineval_model::{Choice, Comparison, Curve, Error, Evaluation, Finding, Report, Unworded};
use bineval_render::files::Savable;
use bineval_render::output::Format;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::answerable::Answerable;
use crate::curves::{self, CurveColumns};
use crate::errors::{data_error, raised};
use crate::frames::{self, NamedValues};
use crate::kept_report::AnyReport;
pub(crate) use crate::kept_report::KeptReport;

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Answer(pub(crate) Arc<dyn AnyReport>);

impl<T: Answerable> From<KeptReport<T>> for Answer
where
    Report<T>: Savable,
{
    fn from(report: KeptReport<T>) -> Self {
        Self(Arc::new(report))
    }
}

impl Answer {
    pub(crate) fn new<T: Answerable>(unworded: Unworded<Report<T>>) -> Self
    where
        Report<T>: Savable,
    {
        KeptReport::new(unworded).into()
    }

    /// Without the GIL, since a report may have many slices or points.
    fn ask<R: Send>(
        &self,
        py: Python,
        question: impl FnOnce(&dyn AnyReport) -> Result<R, Error> + Send,
    ) -> PyResult<R> {
        py.detach(|| question(&*self.0)).map_err(raised)
    }
}

#[pymethods]
impl Answer {
    #[new]
    fn from_snapshot(kind: &str, bytes: &[u8]) -> PyResult<Self> {
        let restored = match kind {
            <Evaluation as Answerable>::NAME => {
                KeptReport::<Evaluation>::from_snapshot(bytes).map(Self::from)
            }
            <Comparison as Answerable>::NAME => {
                KeptReport::<Comparison>::from_snapshot(bytes).map(Self::from)
            }
            <Choice as Answerable>::NAME => KeptReport::<Choice>::from_snapshot(bytes).map(Self::from),
            <Curve as Answerable>::NAME => KeptReport::<Curve>::from_snapshot(bytes).map(Self::from),
            <Finding as Answerable>::NAME => KeptReport::<Finding>::from_snapshot(bytes).map(Self::from),
            _ => return Err(data_error(format!("this release has no report of the kind {kind:?}"))),
        };
        restored.map_err(raised)
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        (py.get_type::<Self>(), self.ask(py, |report| report.snapshot())?).into_pyobject(py)
    }

    /// The JSON that attributes are made from. It leaves out the points of curves.
    fn json(&self) -> PyResult<String> {
        self.0.outline().map_err(raised)
    }

    /// All of it, with its sentences in the shell's terms, as the command prints it.
    fn command_json(&self, py: Python) -> PyResult<String> {
        self.ask(py, |report| report.command_json())
    }

    fn flat_json(&self, py: Python) -> PyResult<String> {
        self.ask(py, |report| report.flat_json())
    }

    /// The results that `top` cut from the JSON, and that fail a gate.
    fn failed_past_top(&self) -> PyResult<String> {
        self.0.failed_past_top().map_err(raised)
    }

    fn text(&self, py: Python) -> PyResult<String> {
        self.ask(py, |report| report.printed(Format::Table))
    }

    fn html(&self, py: Python) -> PyResult<String> {
        self.ask(py, |report| report.printed(Format::Notebook))
    }

    /// SVG documents.
    fn pictures(&self, py: Python) -> PyResult<Vec<String>> {
        self.ask(py, |report| report.pictures())
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    /// The curves of the whole population that has this place in the report, or none if they were not kept.
    fn curves(&self, place: usize) -> Vec<(&'static str, CurveColumns)> {
        self.0.plots().get(place).map_or_else(Vec::new, |plots| curves::of_plots(plots))
    }

    /// The points of the result with this index, in a report of curves.
    fn points(&self, py: Python, index: usize) -> PyResult<CurveColumns> {
        self.ask(py, |report| report.points(index))
    }

    fn columns(&self, py: Python) -> PyResult<Vec<NamedValues>> {
        Ok(self.ask(py, |report| report.columns())?.into_iter().map(frames::named_values).collect())
    }
}

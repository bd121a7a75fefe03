//! The engine's report, which is written out in a format only when Python asks for that.

use bineval_model::{Error, Interface, Plots, Report, Unworded};
use bineval_render::files::Savable;
use bineval_render::output::{self, Format};
use pyo3::prelude::*;

use crate::answerable::Answerable;
use crate::curves::{self, CurveColumns};
use crate::errors::{data_error, raised};

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Answer(Box<dyn AnyReport>);

/// A report of any kind of result, since a Python class cannot be generic.
trait AnyReport: Send + Sync {
    fn outline(&self) -> serde_json::Result<String>;
    fn command_json(&self) -> serde_json::Result<String>;
    fn write(&self, format: Format) -> Result<String, String>;
    fn failed_past_top(&self) -> serde_json::Result<String>;
    fn warnings(&self) -> Vec<String>;
    fn plots(&self) -> Vec<&Plots>;
    fn points(&self, index: usize) -> Result<CurveColumns, Error>;
}

pub(crate) struct KeptReport<T> {
    pub(crate) in_python_terms: Report<T>,
    unworded: Unworded<Report<T>>,
}

impl<T: Answerable> KeptReport<T> {
    pub(crate) fn new(unworded: Unworded<Report<T>>) -> Self {
        Self { in_python_terms: unworded.clone().worded_for(Interface::Python), unworded }
    }
}

impl<T: Answerable> AnyReport for KeptReport<T>
where
    Report<T>: Savable,
{
    fn outline(&self) -> serde_json::Result<String> {
        T::outline(&self.in_python_terms)
    }

    fn command_json(&self) -> serde_json::Result<String> {
        serde_json::to_string(&self.unworded.clone().worded_for(Interface::Shell))
    }

    fn write(&self, format: Format) -> Result<String, String> {
        let mut bytes = Vec::new();
        output::write(&self.in_python_terms, format, 1, &mut bytes).map_err(|error| format!("{error:#}"))?;
        String::from_utf8(bytes).map_err(|error| error.to_string())
    }

    fn failed_past_top(&self) -> serde_json::Result<String> {
        let cut = self.in_python_terms.past_top.iter();
        serde_json::to_string(&Vec::from_iter(cut.filter(|result| result.fails_a_gate())))
    }

    fn warnings(&self) -> Vec<String> {
        self.in_python_terms.warnings.clone()
    }

    fn plots(&self) -> Vec<&Plots> {
        self.in_python_terms.results.iter().flat_map(T::evaluations).filter_map(Plots::of).collect()
    }

    fn points(&self, index: usize) -> Result<CurveColumns, Error> {
        let curve = self.in_python_terms.results.get(index).and_then(T::as_curve);
        curve.map_or(Ok(Vec::new()), curves::of_curve)
    }
}

impl<T: Answerable> From<KeptReport<T>> for Answer
where
    Report<T>: Savable,
{
    fn from(report: KeptReport<T>) -> Self {
        Self(Box::new(report))
    }
}

impl Answer {
    pub(crate) fn new<T: Answerable>(unworded: Unworded<Report<T>>) -> Self
    where
        Report<T>: Savable,
    {
        KeptReport::new(unworded).into()
    }
}

#[pymethods]
impl Answer {
    /// The JSON that attributes are made from. It leaves out the points of curves.
    fn json(&self) -> PyResult<String> {
        self.0.outline().map_err(data_error)
    }

    /// All of it, with its sentences in the shell's terms, as the command prints it.
    fn command_json(&self) -> PyResult<String> {
        self.0.command_json().map_err(data_error)
    }

    /// The results that `top` cut from the JSON, and that fail a gate.
    fn failed_past_top(&self) -> PyResult<String> {
        self.0.failed_past_top().map_err(data_error)
    }

    fn text(&self) -> PyResult<String> {
        self.0.write(Format::Table).map_err(data_error)
    }

    fn html(&self) -> PyResult<String> {
        self.0.write(Format::Notebook).map_err(data_error)
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    /// Those of the whole population that has this place in the report, or none if they were not kept.
    fn curves(&self, place: usize) -> Vec<(&'static str, CurveColumns)> {
        self.0.plots().get(place).map_or_else(Vec::new, |plots| curves::of_plots(plots))
    }

    /// Those of the result with this index, in a report of curves.
    fn points(&self, py: Python, index: usize) -> PyResult<CurveColumns> {
        py.detach(|| self.0.points(index)).map_err(raised)
    }
}

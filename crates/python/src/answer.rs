//! The engine's report, which is written out in a format only when Python asks for that.

use bineval_model::{
    Comparison, CurveKind, CurvePoint, Evaluation, Gated, Interface, Plots, Report, Unworded, Worded,
    curve_point, raw_point,
};
use bineval_render::output::{self, Format, Printable};
use pyo3::prelude::*;

use crate::buffer::Doubles;
use crate::errors::data_error;

/// The name of its kind, and its named columns.
type Curve = (&'static str, Vec<(&'static str, Doubles)>);

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Answer(Box<dyn AnyReport>);

/// A kind of result that Python can ask for.
pub(crate) trait Answerable:
    Gated + Worded + Clone + serde::Serialize + Send + Sync + 'static
{
    fn evaluations(&self) -> Vec<&Evaluation>;

    fn write(report: &Report<Self>, format: Format) -> Result<String, String>;
}

impl Answerable for Evaluation {
    fn evaluations(&self) -> Vec<&Evaluation> {
        vec![self]
    }

    fn write(report: &Report, format: Format) -> Result<String, String> {
        written(report, format)
    }
}

impl Answerable for Comparison {
    fn evaluations(&self) -> Vec<&Evaluation> {
        vec![&self.baseline, &self.candidate]
    }

    fn write(report: &Report<Self>, format: Format) -> Result<String, String> {
        written(report, format)
    }
}

fn written(report: &impl Printable, format: Format) -> Result<String, String> {
    let mut bytes = Vec::new();
    output::write(report, format, 1, &mut bytes).map_err(|error| format!("{error:#}"))?;
    String::from_utf8(bytes).map_err(|error| error.to_string())
}

/// A report of either kind of result, since a Python class cannot be generic.
trait AnyReport: Send + Sync {
    fn json(&self, interface: Interface) -> serde_json::Result<String>;
    fn write(&self, format: Format) -> Result<String, String>;
    fn failed_past_top(&self) -> serde_json::Result<String>;
    fn warnings(&self) -> Vec<String>;
    fn plots(&self) -> Vec<&Plots>;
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

impl<T: Answerable> AnyReport for KeptReport<T> {
    fn json(&self, interface: Interface) -> serde_json::Result<String> {
        match interface {
            Interface::Python => serde_json::to_string(&self.in_python_terms),
            _ => serde_json::to_string(&self.unworded.clone().worded_for(interface)),
        }
    }

    fn write(&self, format: Format) -> Result<String, String> {
        T::write(&self.in_python_terms, format)
    }

    fn failed_past_top(&self) -> serde_json::Result<String> {
        let fails = |result: &&T| result.verdicts().iter().any(|verdict| !verdict.passed);
        serde_json::to_string(&Vec::from_iter(self.in_python_terms.past_top.iter().filter(fails)))
    }

    fn warnings(&self) -> Vec<String> {
        self.in_python_terms.warnings.clone()
    }

    fn plots(&self) -> Vec<&Plots> {
        self.in_python_terms.results.iter().flat_map(T::evaluations).filter_map(Plots::of).collect()
    }
}

impl<T: Answerable> From<KeptReport<T>> for Answer {
    fn from(report: KeptReport<T>) -> Self {
        Self(Box::new(report))
    }
}

impl Answer {
    pub(crate) fn new<T: Answerable>(unworded: Unworded<Report<T>>) -> Self {
        KeptReport::new(unworded).into()
    }
}

#[pymethods]
impl Answer {
    fn json(&self) -> PyResult<String> {
        self.0.json(Interface::Python).map_err(data_error)
    }

    /// The same with its sentences in the shell's terms, as the command prints it.
    fn command_json(&self) -> PyResult<String> {
        self.0.json(Interface::Shell).map_err(data_error)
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
    fn curves(&self, place: usize) -> Vec<Curve> {
        self.0.plots().get(place).map_or_else(Vec::new, |plots| curves(plots))
    }
}

fn curves(plots: &Plots) -> Vec<Curve> {
    let swept = |kind| {
        // The first point flags nothing, and so has no precision.
        let points = plots.points.iter().skip(usize::from(kind == CurveKind::Pr));
        columns(kind, points.map(|point| curve_point(kind, raw_point(kind, point))))
    };
    vec![
        ("roc", swept(CurveKind::Roc)),
        ("pr", swept(CurveKind::Pr)),
        ("det", swept(CurveKind::Det)),
        ("gains", swept(CurveKind::Gains)),
        ("calibration", columns(CurveKind::Calibration, plots.calibration.iter().copied())),
    ]
}

fn columns(kind: CurveKind, points: impl Iterator<Item = CurvePoint>) -> Vec<(&'static str, Doubles)> {
    let names = ["threshold"].iter().chain(kind.columns());
    let mut columns: Vec<_> = names.map(|&name| (name, Doubles::default())).collect();
    for point in points {
        let values = point.values().map(|(_, value)| value.unwrap_or(f64::NAN));
        for ((_, column), value) in columns.iter_mut().zip([point.threshold].into_iter().chain(values)) {
            column.0.push(value);
        }
    }
    columns
}

//! The engine's report as the plain values that Python's `Report` is made of.

use bineval::{Comparison, CurveKind, CurvePoint, Evaluation, Report};
use bineval_cli::embedded::Shown;
use bineval_core::sweep::{curve_point, raw_point};
use pyo3::prelude::*;

use crate::buffer::Doubles;
use crate::refusal;

/// The name of its kind, and its named columns.
type Curve = (&'static str, Vec<(&'static str, Doubles)>);

/// It becomes a dict.
#[derive(IntoPyObject)]
pub(crate) struct Answer {
    json: String,
    text: String,
    html: String,
    warnings: Vec<String>,
    /// For each result that has curves, in the order of the report.
    curves: Vec<Vec<Curve>>,
}

impl Answer {
    pub(crate) fn of_evaluations(report: Report) -> PyResult<Self> {
        let shown = Shown::evaluations(&report).map_err(refusal)?;
        Ok(Self::new(shown, report.warnings, &report.results))
    }

    pub(crate) fn of_comparisons(report: Report<Comparison>) -> PyResult<Self> {
        let shown = Shown::comparisons(&report).map_err(refusal)?;
        let results = report.results.iter().flat_map(|result| [&result.baseline, &result.candidate]);
        Ok(Self::new(shown, report.warnings, results))
    }

    fn new<'a>(
        shown: Shown,
        warnings: Vec<String>,
        results: impl IntoIterator<Item = &'a Evaluation>,
    ) -> Self {
        let Shown { json, text, html } = shown;
        Self { json, text, html, warnings, curves: results.into_iter().filter_map(curves).collect() }
    }
}

fn curves(result: &Evaluation) -> Option<Vec<Curve>> {
    let plots = result.plots()?;
    let swept = |kind| {
        // The first point flags nothing, and so has no precision.
        let points = plots.points.iter().skip(usize::from(kind == CurveKind::Pr));
        columns(kind, points.map(|point| curve_point(kind, raw_point(kind, point))))
    };
    Some(vec![
        ("roc", swept(CurveKind::Roc)),
        ("pr", swept(CurveKind::Pr)),
        ("det", swept(CurveKind::Det)),
        ("gains", swept(CurveKind::Gains)),
        ("calibration", columns(CurveKind::Calibration, plots.calibration.iter().copied())),
    ])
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

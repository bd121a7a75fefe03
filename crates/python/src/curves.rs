//! Curves as columns of numbers, for NumPy.

use bineval_model::{Curve, CurveKind, CurvePoint, Error, Plots, curve_point, raw_point};

use crate::buffer::Doubles;

/// The threshold, and then the columns of the curve's kind. NaN is undefined.
pub(crate) type CurveColumns = Vec<(&'static str, Doubles)>;

pub(crate) const KINDS: [(&str, CurveKind); 5] = [
    ("roc", CurveKind::Roc),
    ("pr", CurveKind::Pr),
    ("det", CurveKind::Det),
    ("gains", CurveKind::Gains),
    ("calibration", CurveKind::Calibration),
];

pub(crate) fn of_curve(curve: &Curve) -> Result<CurveColumns, Error> {
    let mut columns = empty(curve.kind);
    curve.points().try_for_each(|point| point.map(|point| push(point, &mut columns)))?;
    Ok(columns)
}

/// Every kind by its name, from the points that an evaluation keeps for its pictures.
pub(crate) fn of_plots(plots: &Plots) -> Vec<(&'static str, CurveColumns)> {
    let of_kind = |kind| {
        let mut columns = empty(kind);
        if kind == CurveKind::Calibration {
            plots.calibration.iter().for_each(|&point| push(point, &mut columns));
        } else {
            // The first point flags nothing, and so has no precision.
            let points = plots.points.iter().skip(usize::from(kind == CurveKind::Pr));
            points.for_each(|point| push(curve_point(kind, raw_point(kind, point)), &mut columns));
        }
        columns
    };
    KINDS.into_iter().map(|(name, kind)| (name, of_kind(kind))).collect()
}

fn empty(kind: CurveKind) -> CurveColumns {
    ["threshold"].iter().chain(kind.columns()).map(|&name| (name, Doubles::default())).collect()
}

fn push(point: CurvePoint, columns: &mut CurveColumns) {
    let values = point.values().map(|(_, value)| value.unwrap_or(f64::NAN));
    for ((_, column), value) in columns.iter_mut().zip([point.threshold].into_iter().chain(values)) {
        column.0.push(value);
    }
}

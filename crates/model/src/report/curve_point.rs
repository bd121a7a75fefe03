//! The kinds of curve, and what each shows of a point.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::number::Number;
use super::{ConfusionMatrix, Point};
use crate::PointMetric;

/// What a curve plots.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum CurveKind {
    /// The true positive rate against the false positive rate.
    Roc,
    /// Precision against recall.
    Pr,
    /// The false negative rate against the false positive rate.
    Det,
    /// Recall against the share of the weight that is flagged, and their ratio, which is the lift.
    Gains,
    /// The observed against the predicted share of positives, in the bins of ECE.
    Calibration,
}

impl CurveKind {
    /// The names of a point's values. The first two are its x and y.
    pub fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Roc => &["fpr", "tpr"],
            Self::Pr => &["recall", "precision"],
            Self::Det => &["fpr", "fnr"],
            Self::Gains => &["share", "recall", "lift"],
            Self::Calibration => &["predicted", "observed", "weight"],
        }
    }
}

/// One true point of a curve.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CurvePoint {
    /// Rows at or above it are flagged. For calibration, it is the lowest score of the bin.
    pub threshold: f64,
    kind: CurveKind,
    values: [Option<f64>; 3],
}

impl CurvePoint {
    /// Each of the curve's [columns](CurveKind::columns), with its value where that is defined.
    pub fn values(&self) -> impl Iterator<Item = (&'static str, Option<f64>)> + use<> {
        self.kind.columns().iter().copied().zip(self.values)
    }

    pub(crate) fn raw(&self) -> RawPoint {
        let [x, y, third] = self.values.map(|value| value.unwrap_or(f64::NAN));
        [self.threshold, x, y, third]
    }
}

impl Serialize for CurvePoint {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("threshold", &Number(self.threshold))?;
        self.values().try_for_each(|(name, value)| object.serialize_entry(name, &value))?;
        object.end()
    }
}

/// A point as it is stored: its threshold, and its values with NaN for undefined.
pub type RawPoint = [f64; 4];

#[inline]
pub fn curve_point(kind: CurveKind, [threshold, values @ ..]: RawPoint) -> CurvePoint {
    CurvePoint { threshold, kind, values: values.map(|value| Some(value).filter(|value| !value.is_nan())) }
}

/// For any kind but calibration.
#[inline]
pub fn raw_point(kind: CurveKind, point: &Point) -> RawPoint {
    use PointMetric::*;
    let of = |metric| point.metric(metric).unwrap_or(f64::NAN);
    let [x, y] = match kind {
        CurveKind::Roc => [of(Fpr), of(Recall)],
        CurveKind::Pr => [of(Recall), of(Precision)],
        CurveKind::Det => [of(Fpr), of(Fnr)],
        _ => [ConfusionMatrix::of(point).flagged.total() / point.total.total(), of(Recall)],
    };
    [point.threshold, x, y, y / x]
}

//! Chosen thresholds and curves from JSON.

use std::sync::Arc;

use serde::Deserialize;

use super::Readable;
use super::points::{ByName, PointJson};
use crate::PointMetric;
use crate::report::number::Number;
use crate::report::{Choice, Curve, CurveKind, RawPoint, Report, Slice};

#[derive(Deserialize)]
pub(super) struct ChoiceJson {
    score: String,
    slice: Slice,
    // A report of another kind has no such key, and must not pass for one without a feasible threshold.
    #[serde(deserialize_with = "Option::deserialize")]
    point: Option<PointJson>,
    nearest: Option<PointJson>,
    #[serde(default)]
    approximate: Vec<String>,
    notes: Vec<String>,
}

impl Readable for Choice {
    type Json = ChoiceJson;

    fn slice(&self) -> &Slice {
        &self.slice
    }

    fn read(results: Vec<ChoiceJson>, head: &mut Report<Self>) -> Result<Vec<Self>, String> {
        let choice = |json: ChoiceJson| {
            let [point, nearest] =
                [json.point, json.nearest].map(|point| point.map(|point| point.into_point(head.weighted)));
            Self {
                score: json.score,
                slice: json.slice,
                point,
                cost: point.and_then(|point| point.metric(PointMetric::Cost)),
                nearest,
                is_approximate: !json.approximate.is_empty(),
                notes: json.notes,
            }
        };
        Ok(results.into_iter().map(choice).collect())
    }
}

#[derive(Deserialize)]
pub(super) struct CurveJson {
    score: String,
    slice: Slice,
    points: Vec<CurvePointJson>,
    #[serde(default)]
    approximate: Vec<String>,
    notes: Vec<String>,
}

/// JSON does not name the kind of a curve, which shows only in the keys of its points.
#[derive(Deserialize)]
#[serde(try_from = "ByName<Number>")]
struct CurvePointJson(CurveKind, RawPoint);

impl TryFrom<ByName<Number>> for CurvePointJson {
    type Error = &'static str;

    fn try_from(values: ByName<Number>) -> Result<Self, Self::Error> {
        use CurveKind::*;
        let has_columns = |kind: &CurveKind| kind.columns().iter().all(|&name| values.contains_key(name));
        let kind = [Roc, Pr, Det, Gains, Calibration].into_iter().find(has_columns);
        let kind = kind.ok_or("a point has the values of no kind of curve")?;
        let value = |name: &str| values.get(name).copied().flatten().map(|number| number.0);
        let column =
            |index: usize| kind.columns().get(index).and_then(|name| value(name)).unwrap_or(f64::NAN);
        Ok(Self(
            kind,
            [value("threshold").ok_or("a point has no threshold")?, column(0), column(1), column(2)],
        ))
    }
}

impl Readable for Curve {
    type Json = CurveJson;

    fn slice(&self) -> &Slice {
        &self.slice
    }

    fn read(results: Vec<CurveJson>, _: &mut Report<Self>) -> Result<Vec<Self>, String> {
        let mut kinds = results.iter().flat_map(|curve| &curve.points).map(|point| point.0);
        let kind = kinds.next().ok_or("no curve has a point, so nothing says what kind they are")?;
        if kinds.any(|other| other != kind) {
            return Err("its points are of different kinds of curve".to_owned());
        }
        let curve = |json: CurveJson| Self {
            score: json.score,
            slice: json.slice,
            kind,
            is_approximate: !json.approximate.is_empty(),
            notes: json.notes,
            stored: Arc::new(Vec::from_iter(json.points.into_iter().map(|point| point.1))),
            evaluation: None,
        };
        Ok(results.into_iter().map(curve).collect())
    }
}

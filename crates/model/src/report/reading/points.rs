//! Points, and the parts that other figures are made of, from JSON.

use std::collections::BTreeMap;

use serde::{Deserialize, Deserializer};

use crate::report::number::Number;
use crate::report::stated::Stated;
use crate::report::{Bounds, ConfusionMatrix, Delta, Interval, Point};
use crate::{ClassWeights, MetricTable, PointMetric};

/// A figure for each metric that a result has, by its name. Null is undefined.
pub(super) type ByName<T> = BTreeMap<String, Option<T>>;

/// In the order of the table, which is that of JSON.
pub(super) fn in_order<M: MetricTable, T: Copy>(
    figures: &ByName<T>,
    name: fn(M) -> &'static str,
) -> Vec<(M, Option<T>)> {
    M::ALL.iter().filter_map(|&metric| Some((metric, *figures.get(name(metric))?))).collect()
}

#[derive(Deserialize)]
pub(super) struct PointJson {
    threshold: Number,
    tp: f64,
    fp: f64,
    #[serde(rename = "fn")]
    fn_: f64,
    tn: f64,
    intervals: Option<ByName<Interval>>,
    #[serde(flatten)]
    metrics: ByName<Number>,
}

impl PointJson {
    pub(super) fn into_point(self, weighted: bool) -> Point {
        let flagged = ClassWeights { positive: self.tp, negative: self.fp };
        let passed = ClassWeights { positive: self.fn_, negative: self.tn };
        let of_cells =
            ConfusionMatrix { weighted, ..ConfusionMatrix::new(self.threshold.0, flagged, passed) }.point();
        let value =
            |metric: PointMetric| self.metrics.get(metric.name()).map(|value| value.map(|number| number.0));
        let values = PointMetric::ALL.iter().filter_map(|&metric| Some((metric, value(metric)?)));
        if self.intervals.is_none() && of_cells.metrics().eq(values) {
            return of_cells;
        }
        let interval = |metric: PointMetric| *self.intervals.as_ref()?.get(metric.name())?;
        let stated = Stated::keep(self.intervals.is_some(), |metric| (value(metric), interval(metric)));
        Point { stated: Some(stated), ..of_cells }
    }
}

impl<'de> Deserialize<'de> for Bounds {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Ends {
            low: Number,
            high: Number,
        }
        Ends::deserialize(deserializer).map(|Ends { low, high }| Self { low: low.0, high: high.0 })
    }
}

impl<'de> Deserialize<'de> for Delta {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let parts = ByName::<Number>::deserialize(deserializer)?;
        let [value, relative, low, high, se, z, p, q] =
            Self::PARTS.map(|name| parts.get(name).copied().flatten().map(|number| number.0));
        let value = value.ok_or_else(|| serde::de::Error::missing_field("value"))?;
        let interval = low.zip(high).zip(se).map(|((low, high), se)| Interval { low, high, se });
        Ok(Self { value, relative, interval, z, p, q })
    }
}

//! Results in the shape of the JSON output, whose keys are a promise to users.

use serde::ser::{Serialize, SerializeMap, Serializer};

use super::number::Number;
use super::{Bounds, Comparison, Delta, Evaluation, Gated, Point, Verdict};

/// An object whose keys keep their order.
struct Object<V>(Vec<(&'static str, V)>);

impl<V: Serialize> Serialize for Object<V> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(key, value)| (key, value)))
    }
}

impl Serialize for Bounds {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Object(vec![("low", Number(self.low)), ("high", Number(self.high))]).serialize(serializer)
    }
}

impl Serialize for Point {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("threshold", &Number(self.threshold))?;
        for (key, weight) in self.cells() {
            #[expect(clippy::cast_possible_truncation, reason = "unweighted cells are whole")]
            match self.weighted {
                true => object.serialize_entry(key, &weight)?,
                false => object.serialize_entry(key, &(weight as u64))?,
            }
        }
        for (metric, value) in self.metrics() {
            object.serialize_entry(metric.name(), &value.map(Number))?;
        }
        if self.has_intervals() {
            let intervals = self.intervals().map(|(metric, interval)| (metric.name(), interval));
            object.serialize_entry("intervals", &Object(intervals.collect()))?;
        }
        object.end()
    }
}

impl Serialize for Evaluation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let values = self.metrics().map(|(metric, value)| (metric.name(), value.ok().map(Number)));
        let reasons = self.metrics().filter_map(|(metric, value)| Some((metric.name(), value.err()?)));
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("score", &self.score)?;
        object.serialize_entry("slice", &self.slice)?;
        object.serialize_entry("rows", &self.rows)?;
        object.serialize_entry("positives", &self.positives)?;
        object.serialize_entry("negatives", &self.negatives)?;
        if let Some(clusters) = self.clusters {
            object.serialize_entry("clusters", &clusters)?;
        }
        object.serialize_entry("metrics", &Object(values.collect()))?;
        object.serialize_entry("undefined", &Object(reasons.collect()))?;
        object.serialize_entry("thresholds", &self.thresholds)?;
        if !self.at.is_empty() {
            object.serialize_entry("at", &self.at)?;
        }
        object.serialize_entry("best", &self.best)?;
        if !self.intervals.is_empty() {
            let intervals = self.intervals().map(|(metric, interval)| (metric.name(), interval));
            object.serialize_entry("intervals", &Object(intervals.collect()))?;
        }
        if !self.bounds.is_empty() {
            let bounds = self.bounds.iter().map(|(metric, bounds)| (metric.name(), bounds));
            let estimates =
                self.metrics().map(|(metric, _)| metric).filter(|&metric| self.is_approximate(metric));
            object.serialize_entry("bounds", &Object(bounds.collect()))?;
            object.serialize_entry(
                "approximate",
                &estimates.map(|metric| metric.name()).chain(["best"]).collect::<Vec<_>>(),
            )?;
        }
        object.serialize_entry("notes", &self.notes)?;
        let verdicts = self.verdicts();
        if !verdicts.is_empty() {
            object.serialize_entry("gates", &verdicts)?;
        }
        object.end()
    }
}

impl Serialize for Verdict {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("gate", &self.gate)?;
        object.serialize_entry("value", &self.value.map(Number))?;
        object.serialize_entry("passed", &self.passed)?;
        object.serialize_entry("reason", &self.reason)?;
        object.end()
    }
}

impl Serialize for Delta {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(Self::PARTS.into_iter().zip(self.parts().map(|part| part.map(Number))))
    }
}

/// The differences of a comparison that has both sides.
struct DeltasOf<'a>(&'a Comparison);

impl Serialize for DeltasOf<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(comparison) = self;
        let mut object = serializer.serialize_map(None)?;
        comparison.deltas().try_for_each(|(metric, delta)| object.serialize_entry(metric.name(), &delta))?;
        comparison.rate_deltas().try_for_each(|(rate, delta)| object.serialize_entry(rate.name(), &delta))?;
        let points = comparison.baseline.at.iter().zip(&comparison.candidate.at);
        let at = Vec::from_iter(points.enumerate().map(|(index, (baseline, candidate))| {
            let deltas = comparison.deltas_at(index).map(|(rate, delta)| (rate.name(), delta));
            baseline.and(*candidate).map(|_| Object(deltas.collect()))
        }));
        if !at.is_empty() {
            object.serialize_entry("at", &at)?;
        }
        object.end()
    }
}

impl Serialize for Comparison {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [baseline, candidate] =
            [&self.baseline, &self.candidate].map(|side| Some(side).filter(|side| !side.is_absent()));
        let mut object = serializer.serialize_map(None)?;
        object.serialize_entry("slice", &self.slice)?;
        object.serialize_entry("baseline", &baseline)?;
        object.serialize_entry("candidate", &candidate)?;
        object.serialize_entry("delta", &baseline.and(candidate).map(|_| DeltasOf(self)))?;
        let verdicts = self.verdicts();
        if !verdicts.is_empty() {
            object.serialize_entry("gates", &verdicts)?;
        }
        object.end()
    }
}

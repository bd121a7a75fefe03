//! What it means for two results to be the same answer.

use serde_json::Value;

use crate::curve::Objective;
use crate::{Expected, number};

pub(crate) const TOLERANCE: f64 = 1e-12;

impl Expected {
    /// Holds one JSON result against the oracle's. The error names the first difference.
    pub fn compare(&self, found: &Value) -> Result<(), String> {
        let mut expected = self.result.clone();
        if self.weighted {
            for objective in Objective::ALL {
                if let Some(tied) = self.tied_best(objective, &found["best"][objective.name()]["threshold"]) {
                    expected["best"][objective.name()] = tied;
                }
            }
        }
        compare(&expected, found)?;
        if let Some(intervals) = &self.of_metrics {
            intervals.compare(&found["metrics"], &found["intervals"])?;
        }
        for (intervals, (path, _)) in self.of_rates.iter().zip(&self.points) {
            let point = found.pointer(path).unwrap();
            intervals.compare(point, &point["intervals"]).map_err(|fault| format!("{path}: {fault}"))?;
        }
        if found.get("clusters") != expected.get("clusters") {
            return Err(format!("there are {} clusters where none were named", found["clusters"]));
        }

        let (auc, found_auc) = (&expected["metrics"]["roc_auc"], &found["metrics"]["roc_auc"]);
        if !self.weighted && auc != found_auc {
            return Err(format!("roc_auc is {found_auc}, not {auc} to the last bit"));
        }
        for (name, value) in expected["metrics"].as_object().unwrap() {
            if value.is_null() != found["undefined"][name].is_string() {
                return Err(format!("{name} is {value}, but the reasons are {}", found["undefined"]));
            }
        }
        Ok(())
    }

    /// The point at `threshold`, if that is an observed score and as good as the best.
    fn tied_best(&self, objective: Objective, threshold: &Value) -> Option<Value> {
        let best = objective.value(self.curve.best(objective, true)?.confusion)?;
        let chosen = self
            .curve
            .levels
            .iter()
            .find(|level| number(self.settings.oriented(level.score)) == *threshold)?;
        (best - objective.value(chosen.confusion)? <= TOLERANCE)
            .then(|| chosen.confusion.to_json(chosen.score, &self.settings, true))
    }
}

/// Checks that `found` holds everything in `expected`; its objects may have further keys.
///
/// Integers, thresholds, strings and nulls must be equal, and other floats within 1e-12 x max(1, |value|).
pub fn compare(expected: &Value, found: &Value) -> Result<(), String> {
    compare_at("", expected, found)
}

fn compare_at(path: &str, expected: &Value, found: &Value) -> Result<(), String> {
    match (expected, found) {
        (Value::Object(expected), Value::Object(found)) => expected.iter().try_for_each(|(key, value)| {
            let path = format!("{path}/{key}");
            compare_at(&path, value, found.get(key).ok_or_else(|| format!("{path} is missing"))?)
        }),
        (Value::Array(expected), Value::Array(found)) if expected.len() == found.len() => {
            (0..found.len()).try_for_each(|i| compare_at(&format!("{path}/{i}"), &expected[i], &found[i]))
        }
        _ if expected == found || (!path.ends_with("/threshold") && are_close(expected, found)) => Ok(()),
        _ => Err(format!("{path} is {found}, not {expected}")),
    }
}

fn are_close(expected: &Value, found: &Value) -> bool {
    let floats = expected.as_f64().zip(found.as_f64()).filter(|_| expected.is_f64());
    floats.is_some_and(|(expected, found)| (expected - found).abs() <= TOLERANCE * expected.abs().max(1.0))
}

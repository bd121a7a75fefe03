//! Two models on the same rows.

use serde_json::{Value, json};

use crate::compare::TOLERANCE;
use crate::intervals::{ESTIMATED, normal_ends, parts, standard_error, two_sided_p};
use crate::{Expected, Row, Settings, compare, evaluate, float, number, with_weight};

pub struct Paired {
    pub baseline: Expected,
    pub candidate: Expected,
    /// Each difference as JSON, without `z` and `p`.
    pub delta: Value,
}

/// The baseline and the candidate. Their settings, which need a level, may differ in `float32` alone.
pub fn pair(models: [(&[Row], &Settings); 2]) -> Paired {
    let [baseline, candidate] = models.map(|(rows, settings)| evaluate(rows, settings));
    let rows = models.map(|(rows, _)| with_weight(rows));
    let settings = models[0].1;
    let delta = |metric: &str| {
        let figure = |model: &Expected| float(&model.result["metrics"][metric]);
        let gap = figure(&candidate)? - figure(&baseline)?;
        let before = parts(metric, &rows[0], &baseline.curve, settings);
        let after = parts(metric, &rows[1], &candidate.curve, settings);
        let change = |(&after, before)| if after == before { 0.0 } else { after - before };
        let changes: Vec<f64> = after.iter().zip(before).map(change).collect();
        let se = standard_error(metric, &rows[0], &changes, settings.frequency);
        // Infinite losses on the same rows cancel.
        let is_same = se.is_some() && changes.iter().all(|&change| change == 0.0);
        let value = Some(if is_same { 0.0 } else { gap }).filter(|value| !value.is_nan())?;
        let se = se.filter(|se| se.is_finite() && value.is_finite());
        let [low, high] = [0, 1].map(|end| Some(normal_ends(value, se?, settings.confidence.unwrap())[end]));
        Some(json!({"value": number(value), "low": low, "high": high, "se": se}))
    };
    let delta = ESTIMATED.map(|metric| (metric, delta(metric))).into_iter().collect();
    Paired { baseline, candidate, delta }
}

impl Paired {
    /// Holds one JSON result of a comparison against the oracle's.
    pub fn compare(&self, found: &Value) -> Result<(), String> {
        self.baseline.compare(&found["baseline"]).map_err(|fault| format!("baseline: {fault}"))?;
        self.candidate.compare(&found["candidate"]).map_err(|fault| format!("candidate: {fault}"))?;
        ESTIMATED.into_iter().try_for_each(|metric| {
            self.compare_delta(metric, &found["delta"][metric]).map_err(|fault| format!("{metric}: {fault}"))
        })
    }

    fn compare_delta(&self, metric: &str, found: &Value) -> Result<(), String> {
        let expected = &self.delta[metric];
        if expected.is_null() {
            return compare(expected, found);
        }
        // A difference has the rounding errors of its terms, which may be far larger than it is.
        let size = |model: &Expected| model.result["metrics"][metric].as_f64().unwrap_or(0.0);
        let slack = TOLERANCE * size(&self.baseline).max(size(&self.candidate)).max(1.0);
        for (key, value) in expected.as_object().unwrap() {
            if !value.as_f64().zip(found[key].as_f64()).is_some_and(|(a, b)| (a - b).abs() <= slack) {
                compare(&json!({key: value}), found)?;
            }
        }
        // A small `se` magnifies those errors, so `z` and `p` are held to the figures beside them.
        let z = found["value"].as_f64().zip(found["se"].as_f64().filter(|&se| se > 0.0));
        let z = z.map(|(value, se)| value / se);
        compare(&json!({"z": z, "p": z.map(two_sided_p)}), found)
    }
}

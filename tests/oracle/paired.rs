//! Two models on the same rows.

use serde_json::{Value, json};

use crate::compare::TOLERANCE;
use crate::ends::{Form, Interval, LOOSE_TOLERANCE};
use crate::intervals::{METRICS, compare_names};
use crate::units::{StandardError, Units};
use crate::{Expected, Ids, RATES, Row, Settings, compare, evaluate_with_ids, float, number};

pub struct Paired {
    baseline: Expected,
    candidate: Expected,
    deltas: Vec<(&'static str, Option<Delta>)>,
}

struct Delta {
    value: f64,
    /// Of the larger term. A difference has the rounding errors of its terms, which may be far larger than it is.
    size: f64,
    error: Option<StandardError>,
}

/// The baseline and the candidate. Their settings, which need a level, may differ in `float32` alone.
pub fn pair(models: [(&[Row], &Settings); 2], ids: &Ids) -> Paired {
    let both = models.map(|(rows, settings)| evaluate_with_ids(rows, ids, settings));
    let units =
        Units::new(both[0].model(), both[0].clusters.as_deref(), both[0].settings.confidence.unwrap());
    let delta = |name: &'static str, place: &str| {
        let figures = both.each_ref().map(|model| model.result.pointer(place).unwrap().get(name));
        let [before, after] = [float(figures[0]?), float(figures[1]?)];
        let delta =
            before.zip(after).filter(|(before, after)| !(after - before).is_nan()).map(|(before, after)| {
                let influences = [influence(&both[0], name, before), influence(&both[1], name, after)];
                let value = after - before;
                let error =
                    units.error(name, &influences[1], Some(&influences[0])).filter(|_| value.is_finite());
                Delta { value, size: before.abs().max(after.abs()), error }
            });
        Some((name, delta))
    };
    let of_metrics = METRICS.into_iter().filter_map(|(metric, _)| delta(metric, "/metrics"));
    let deltas =
        of_metrics.chain(RATES.into_iter().filter_map(|rate| delta(rate, "/thresholds/0"))).collect();
    let [baseline, candidate] = both;
    Paired { baseline, candidate, deltas }
}

fn influence(of: &Expected, name: &str, value: f64) -> Vec<f64> {
    match RATES.contains(&name) {
        true => of.model().influence_on_rate(name, value, of.settings.cut(of.settings.thresholds()[0])),
        false => of.model().influence_on_metric(name, value),
    }
}

impl Paired {
    /// Holds one JSON result of a comparison against the oracle's, but for `q`.
    pub fn compare(&self, found: &Value) -> Result<(), String> {
        self.baseline.compare(&found["baseline"]).map_err(|fault| format!("baseline: {fault}"))?;
        self.candidate.compare(&found["candidate"]).map_err(|fault| format!("candidate: {fault}"))?;
        compare_names(self.deltas.iter().map(|&(name, _)| name), &found["delta"])?;
        self.deltas.iter().try_for_each(|(name, expected)| {
            let found = &found["delta"][name];
            let outcome =
                expected.as_ref().map_or_else(|| compare(&Value::Null, found), |delta| delta.compare(found));
            outcome.map_err(|fault| format!("the delta of {name}: {fault}"))
        })
    }
}

impl Delta {
    fn compare(&self, found: &Value) -> Result<(), String> {
        let is_close = |value: f64| (value - self.value).abs() <= TOLERANCE * self.size.max(1.0);
        if !(self.value.is_finite() && found["value"].as_f64().is_some_and(is_close)) {
            compare(&json!({"value": number(self.value)}), found)?;
        }
        let Some(error) = self.error else {
            return compare(&json!({"low": null, "high": null, "se": null, "z": null, "p": null}), found);
        };
        let value = found["value"].as_f64().unwrap();
        Interval { error, form: Form::Symmetric }.compare(value, self.size, found)?;
        // A small `se` magnifies rounding, so `z` and `p` are held to the figures beside them.
        let z = found["se"].as_f64().filter(|&se| se > 0.0).map(|se| value / se);
        let p = z.map(|z| error.distribution.two_sided_p(z));
        match p.zip(found["p"].as_f64()).is_some_and(|(p, found)| (p - found).abs() <= LOOSE_TOLERANCE) {
            true => compare(&json!({"z": z}), found),
            false => compare(&json!({"z": z, "p": p}), found),
        }
    }
}

/// Holds each `q` of a comparison's results to their `p`. It is the least false discovery rate at which Benjamini and
/// Hochberg's procedure would pick that slice.
pub fn compare_adjusted(results: &[Value]) -> Result<(), String> {
    let p_of = |result: &Value, name: &str| {
        result["delta"][name]["p"].as_f64().filter(|_| result["slice"] != json!({}))
    };
    for name in results[0]["delta"].as_object().unwrap().keys() {
        let all = Vec::from_iter(results.iter().filter_map(|result| p_of(result, name)));
        let rate = |limit: f64| limit * all.len() as f64 / all.iter().filter(|&&p| p <= limit).count() as f64;
        let rates = Vec::from_iter(all.iter().map(|&limit| (limit, rate(limit))));
        for result in results.iter().filter(|result| !result["delta"][name].is_null()) {
            let least =
                |p| rates.iter().filter(|&&(limit, _)| limit >= p).map(|&(_, rate)| rate).fold(1.0, f64::min);
            compare(&json!({"q": p_of(result, name).map(least)}), &result["delta"][name])
                .map_err(|fault| format!("{name} in {}: {fault}", result["slice"]))?;
        }
    }
    Ok(())
}

//! P-values that are adjusted for the number of slices.

use serde_json::{Value, json};

use crate::compare;

/// Holds each `q` of a comparison's results to their `p`. It is the least false discovery rate at which Benjamini and
/// Hochberg's procedure would pick that slice.
pub fn compare_adjusted(results: &[Value]) -> Result<(), String> {
    let paths = std::collections::BTreeSet::from_iter(results.iter().flat_map(paths_of_deltas));
    for path in paths {
        let deltas = results.iter().filter_map(|result| Some((&result["slice"], result.pointer(&path)?)));
        let deltas = Vec::from_iter(deltas.filter(|(_, delta)| !delta.is_null()));
        let p_of = |(slice, delta): (&Value, &Value)| delta["p"].as_f64().filter(|_| *slice != json!({}));
        let all = Vec::from_iter(deltas.iter().copied().filter_map(p_of));
        let rate = |limit: f64| limit * all.len() as f64 / all.iter().filter(|&&p| p <= limit).count() as f64;
        let rates = Vec::from_iter(all.iter().map(|&limit| (limit, rate(limit))));
        for (slice, delta) in deltas {
            let least =
                |p| rates.iter().filter(|&&(limit, _)| limit >= p).map(|&(_, rate)| rate).fold(1.0, f64::min);
            compare(&json!({"q": p_of((slice, delta)).map(least)}), delta)
                .map_err(|fault| format!("{path} in {slice}: {fault}"))?;
        }
    }
    Ok(())
}

fn paths_of_deltas(result: &Value) -> Vec<String> {
    let points = result["delta"]["at"].as_array().map_or(0, Vec::len);
    let owners =
        ["/delta".to_owned()].into_iter().chain((0..points).map(|index| format!("/delta/at/{index}")));
    let paths_in = |owner: String| {
        let names = result.pointer(&owner).and_then(Value::as_object).into_iter().flatten();
        Vec::from_iter(names.filter(|(name, _)| *name != "at").map(|(name, _)| format!("{owner}/{name}")))
    };
    owners.flat_map(paths_in).collect()
}

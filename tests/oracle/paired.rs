//! Two models on the same rows, and one model on two samples.

use serde_json::{Value, json};

use crate::compare::TOLERANCE;
use crate::curve::Curve;
use crate::ends::{Form, Interval, LOOSE_TOLERANCE};
use crate::gauc::Group;
use crate::influence::Model;
use crate::intervals::{METRICS, compare_names, rates_of};
use crate::student::Distribution;
use crate::units::{StandardError, Units};
use crate::{Expected, compare, float, number};

pub struct Paired {
    /// The baseline and the candidate. A sample may have no rows in a slice.
    sides: [Option<Expected>; 2],
    are_samples: bool,
    /// Of the metrics, and of the rates at the first threshold.
    deltas: Deltas,
    at: Vec<Option<Deltas>>,
}

type Deltas = Vec<(Figure, Option<Delta>)>;

#[derive(Clone)]
struct Figure {
    name: &'static str,
    /// For a rate: the path to its point in a result.
    point: Option<String>,
}

struct Delta {
    baseline: f64,
    value: f64,
    /// Of the larger term. A difference has the rounding errors of its terms, which may be far larger than it is.
    size: f64,
    /// It has no interval, unless it is 0.
    is_unproven: bool,
    error: Option<StandardError>,
}

/// The baseline and the candidate, on the same rows. Both need a level.
pub fn pair(both: [Expected; 2]) -> Paired {
    let units = both[0].units();
    let (deltas, at) = deltas(both.each_ref(), |figure, [before, after]| {
        units.error(figure.name, &after, Some(&before)).filter(|_| units.show_spread(figure.name))
    });
    Paired { sides: both.map(Some), are_samples: false, deltas, at }
}

/// The baseline and the candidate, on rows of their own. Equal ids must have equal numbers in both.
pub fn two_samples(sides: [Option<Expected>; 2]) -> Paired {
    let [Some(baseline), Some(candidate)] = &sides else {
        return Paired { sides, are_samples: true, deltas: Vec::new(), at: Vec::new() };
    };
    let both = [baseline, candidate];
    let level = baseline.settings.confidence.unwrap();
    let rows = [&baseline.rows[..], &candidate.rows].concat();
    let clusters = baseline.clusters.clone().zip(candidate.clusters.clone()).map(|(a, b)| [a, b].concat());
    let shifted = |group: &Group| Group {
        rows: group.rows.iter().map(|row| row + baseline.rows.len()).collect(),
        ..*group
    };
    let groups = baseline.groups.as_ref().zip(candidate.groups.as_ref());
    let groups = groups.map(|(a, b)| Vec::from_iter(a.iter().cloned().chain(b.iter().map(shifted))));
    let model =
        Model { rows: &rows, curve: &Curve::new(&rows), groups: groups.as_deref(), ..baseline.model() };
    let (joint, own) = (Units::new(model, clusters.as_deref(), level), both.map(Expected::units));

    let (deltas, at) = deltas(both, |figure, [before, after]| {
        let own_errors =
            both.map(|side| Some(side.intervals_of(figure.point.as_deref()).get(figure.name)?.error));
        let [a, b] = [own_errors[0]?, own_errors[1]?];
        if !own.iter().all(|units| units.show_spread(figure.name)) {
            return None;
        }
        if clusters.is_none() {
            let distribution = Distribution::new(None, level);
            return Some(StandardError { se: a.se.hypot(b.se), gross: a.gross.hypot(b.gross), distribution });
        }
        let zeros = |like: &[f64]| vec![0.0; like.len()];
        let (on_baseline, on_candidate) =
            ([&before[..], &zeros(&after)].concat(), [zeros(&before), after].concat());
        joint.error(figure.name, &on_candidate, Some(&on_baseline))
    });
    Paired { sides, are_samples: true, deltas, at }
}

/// `error` is given the influences of each side's rows.
fn deltas(
    both: [&Expected; 2],
    error: impl Fn(&Figure, [Vec<f64>; 2]) -> Option<StandardError>,
) -> (Deltas, Vec<Option<Deltas>>) {
    let delta = |figure: &Figure| {
        let [before, after] = both.map(|side| float(&figure.owner(&side.result, "/metrics")[figure.name]));
        let (before, after) = before.zip(after).filter(|(before, after)| !(after - before).is_nan())?;
        let error = error(figure, [figure.influence(both[0], before), figure.influence(both[1], after)]);
        let (value, size) = (after - before, before.abs().max(after.abs()));
        let is_unproven = both.iter().any(|side| figure.rests_on_few_that_agree(side));
        Some(Delta { baseline: before, value, size, is_unproven, error: error.filter(|_| value.is_finite()) })
    };
    let with_delta = |figure: Figure| (figure.clone(), delta(&figure));
    let of_point = |path: String| {
        let [point, other] = both.map(|side| side.result.pointer(&path).filter(|point| !point.is_null()));
        let rates = rates_of(point.and(other)?).map(|name| Figure { name, point: Some(path.clone()) });
        Some(Vec::from_iter(rates.map(with_delta)))
    };
    let metrics = METRICS.into_iter().filter(|&name| both[0].result["metrics"].get(name).is_some());
    let of_metrics = metrics.map(|name| with_delta(Figure { name, point: None }));
    let at = (0..both[0].settings.at.len()).map(|index| of_point(format!("/at/{index}")));
    (of_metrics.chain(of_point("/thresholds/0".into()).unwrap()).collect(), at.collect())
}

impl Figure {
    /// Its point, or what stands at `of_metrics`.
    fn owner<'a>(&self, result: &'a Value, of_metrics: &str) -> &'a Value {
        result.pointer(self.point.as_deref().unwrap_or(of_metrics)).unwrap()
    }

    fn rests_on_few_that_agree(&self, side: &Expected) -> bool {
        ["precision", "npv"].contains(&self.name)
            && matches!(
                side.intervals_of(self.point.as_deref()).get(self.name).map(|interval| interval.form),
                Some(Form::Rate { shares: Some(shares), kish, .. }) if shares.contains(&0.0) && kish < 9.5
            )
    }

    fn influence(&self, on: &Expected, value: f64) -> Vec<f64> {
        match &self.point {
            Some(path) => on.model().influence_on_rate(self.name, value, on.cut_of(path)),
            None => on.model().influence_on_metric(self.name, value),
        }
    }
}

impl Paired {
    /// Holds one JSON result of a comparison against the oracle's, but for `q`.
    pub fn compare(&self, found: &Value) -> Result<(), String> {
        for (name, side) in ["baseline", "candidate"].into_iter().zip(&self.sides) {
            let is_absent = || compare(&json!({name: null, "delta": null}), found);
            let outcome = side.as_ref().map_or_else(is_absent, |side| side.compare(&found[name]));
            outcome.map_err(|fault| format!("{name}: {fault}"))?;
        }
        let mut deltas = found["delta"].clone();
        let at = deltas.as_object_mut().and_then(|deltas| deltas.remove("at")).unwrap_or(json!([]));
        compare(&json!(Vec::from_iter(self.at.iter().map(|at| at.as_ref().map(|_| json!({}))))), &at)?;
        for (expected, deltas) in self.at.iter().zip(at.as_array().unwrap()) {
            expected.iter().try_for_each(|expected| self.compare_deltas(expected, deltas, found))?;
        }
        self.compare_deltas(&self.deltas, &deltas, found)
    }

    fn compare_deltas(&self, expected: &Deltas, found: &Value, result: &Value) -> Result<(), String> {
        compare_names(expected.iter().map(|(figure, _)| figure.name), found)?;
        expected.iter().try_for_each(|(figure, expected)| {
            let (name, found) = (figure.name, &found[figure.name]);
            // A ratio has no interval at an `se` of 0, and rounding may decide that.
            let has_interval = |side| !figure.owner(&result[side], "")["intervals"][name].is_null();
            let has_error = !self.are_samples || ["baseline", "candidate"].into_iter().all(has_interval);
            let outcome = match expected {
                Some(delta) => Delta { error: delta.error.filter(|_| has_error), ..*delta }
                    .compare(found, figure.point.is_some()),
                None => compare(&Value::Null, found),
            };
            outcome.map_err(|fault| format!("the delta of {name} at {:?}: {fault}", figure.point))
        })
    }
}

impl Delta {
    fn compare(&self, found: &Value, is_of_rate: bool) -> Result<(), String> {
        let is_close = |value: f64| (value - self.value).abs() <= TOLERANCE * self.size.max(1.0);
        if !(self.value.is_finite() && found["value"].as_f64().is_some_and(is_close)) {
            compare(&json!({"value": number(self.value)}), found)?;
        }
        let value = float(&found["value"]).unwrap();
        self.compare_relative(value, &found["relative"])?;
        // Units that all move alike say nothing of how far a rate's difference could be off.
        let may_lack_spread =
            |error: &StandardError| is_of_rate && value != 0.0 && error.is_near(0.0, self.size);
        let error = self.error.filter(|error| !(may_lack_spread(error) && found["se"].as_f64() <= Some(0.0)));
        let Some(error) = error.filter(|_| !self.is_unproven || value == 0.0) else {
            return compare(&json!({"low": null, "high": null, "se": null, "z": null, "p": null}), found);
        };
        Interval { error, form: Form::Symmetric }.compare(value, self.size, found)?;
        // A small `se` magnifies rounding, so `z` and `p` are held to the figures beside them.
        let z = found["se"].as_f64().filter(|&se| se > 0.0).map(|se| value / se);
        let p = z.map(|z| error.distribution.two_sided_p(z));
        match p.zip(found["p"].as_f64()).is_some_and(|(p, found)| (p - found).abs() <= LOOSE_TOLERANCE) {
            true => compare(&json!({"z": z}), found),
            false => compare(&json!({"z": z, "p": p}), found),
        }
    }

    /// A baseline near 0 magnifies rounding, so it is the baseline that `relative` implies which must be close.
    fn compare_relative(&self, value: f64, found: &Value) -> Result<(), String> {
        let is_baseline =
            |other: f64| (other - self.baseline).abs() <= TOLERANCE * self.baseline.abs().max(1.0);
        let is_right = match found.as_f64() {
            Some(0.0) => (value / self.baseline).abs() <= TOLERANCE || is_baseline(0.0),
            Some(relative) => is_baseline(value / relative),
            None => is_baseline(0.0) || !(value / self.baseline).is_finite(),
        };
        is_right.then_some(()).ok_or_else(|| format!("{found} is not {value} over {}", self.baseline))
    }
}

//! Which figures of a result have confidence intervals, and of what form.

use serde_json::Value;

use crate::ends::{Form, Interval};
use crate::influence::Model;
use crate::point::Confusion;
use crate::student::Distribution;
use crate::units::{StandardError, Units};
use crate::{RATES, Row, float};

pub(crate) const METRICS: [&str; 7] =
    ["roc_auc", "average_precision", "log_loss", "normalized_entropy", "brier", "calibration_ratio", "gauc"];

/// The figures of a point that have intervals and differences.
pub(crate) fn rates_of(point: &Value) -> impl Iterator<Item = &'static str> {
    RATES.into_iter().chain(["cost"]).filter(|rate| point.get(rate).is_some())
}

/// Each name, with its interval where that is defined.
pub(crate) struct Intervals(Vec<(&'static str, Option<Interval>)>);

impl Intervals {
    pub(crate) fn of_metrics(model: Model, units: &Units, metrics: &Value) -> Self {
        let interval = |metric| {
            let influence = model.influence_on_metric(metric, metrics[metric].as_f64()?);
            let error = units.error(metric, &influence, None).filter(|_| units.show_spread(metric))?;
            let form = match metric {
                "roc_auc" => Form::Clipped,
                "average_precision" => Form::Share(units.with_positives()),
                "gauc" => Form::Share(units.with_groups()?),
                "normalized_entropy" | "calibration_ratio" => Form::Logarithmic,
                _ => Form::Symmetric,
            };
            Some(Interval { error, form })
        };
        let wanted = METRICS.into_iter().filter(|metric| metrics.get(metric).is_some());
        Self(wanted.map(|metric| (metric, interval(metric))).collect())
    }

    pub(crate) fn get(&self, name: &str) -> Option<Interval> {
        self.0.iter().find(|&&(own, _)| own == name)?.1
    }

    /// `point` has the rates, and `cut` is its threshold as the scores meet it.
    pub(crate) fn of_rates(model: Model, units: &Units, point: &Value, cut: f64) -> Self {
        let (cells, beta) = (model.curve.confusion_at(cut), model.settings.beta);
        let are_trials = units.clusters().is_none() && model.rows.iter().all(|row| row.weight.is_none());
        let kish = |rate| {
            let trials = |cells: Confusion| cells.outcomes(rate, beta).unwrap().iter().sum::<f64>();
            let of_one = [false, true]
                .map(|label| [false, true].map(|flagged| trials(Confusion::of_one(label, flagged))));
            let all = trials(cells);
            units.effective_number(|row: &Row| {
                row.mass() * of_one[usize::from(row.label)][usize::from(row.score >= cut)] / all
            })
        };
        let interval = |rate| {
            let value = point[rate].as_f64()?;
            let outcomes = cells.outcomes(rate, beta);
            let shares = outcomes.map(|[hits, misses]| [hits, misses].map(|part| part / (hits + misses)));
            if shares.is_none() && !units.show_spread(rate) {
                return None;
            }
            let error = if are_trials && ["precision", "recall", "specificity"].contains(&rate) {
                let ([hits, misses], trials) = (shares?, outcomes?.iter().sum::<f64>());
                let se = (hits * misses / trials).sqrt();
                StandardError {
                    se,
                    gross: se,
                    distribution: Distribution::new(None, model.settings.confidence?),
                }
            } else {
                units.error(rate, &model.influence_on_rate(rate, value, cut), None)?
            };
            if ["lift", "lr_positive", "lr_negative", "cost"].contains(&rate) {
                // Only a cost of huge frequencies is too large to square.
                return (value * value).is_finite().then_some(Interval { error, form: Form::Unbounded });
            }
            let least = if ["mcc", "youden"].contains(&rate) { -1.0 } else { 0.0 };
            let kish = if shares.is_some() { kish(rate) } else { kish("recall").min(kish("specificity")) };
            Some(Interval { error, form: Form::Rate { least, shares, kish } })
        };
        Self(rates_of(point).map(|rate| (rate, interval(rate))).collect())
    }

    /// `values` are the engine's figures, which `found` are the intervals of.
    pub(crate) fn compare(&self, values: &Value, found: &Value) -> Result<(), String> {
        compare_names(self.0.iter().map(|&(name, _)| name), found)?;
        self.0.iter().try_for_each(|(name, expected)| {
            let outcome = match expected.zip(float(&values[name])) {
                Some((expected, value)) => expected.compare(value, value.abs(), &found[name]),
                None => crate::compare(&Value::Null, &found[name]),
            };
            outcome.map_err(|fault| format!("the interval of {name}: {fault}"))
        })
    }
}

pub(crate) fn compare_names<'a>(
    expected: impl Iterator<Item = &'a str>,
    found: &'a Value,
) -> Result<(), String> {
    let expected = std::collections::BTreeSet::from_iter(expected);
    let found = found.as_object().into_iter().flatten().map(|(name, _)| name.as_str()).collect();
    if expected == found { Ok(()) } else { Err(format!("there are {found:?}, not {expected:?}")) }
}

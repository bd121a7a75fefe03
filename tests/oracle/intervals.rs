//! Which figures of a result have confidence intervals, and of what form.

use serde_json::Value;

use crate::ends::{Form, Interval};
use crate::influence::Model;
use crate::point::Confusion;
use crate::student::Distribution;
use crate::units::{StandardError, Units};
use crate::{RATES, Row, float};

pub(crate) const METRICS: [(&str, Form); 7] = [
    ("roc_auc", Form::Clipped),
    ("average_precision", Form::Share),
    ("log_loss", Form::Symmetric),
    ("normalized_entropy", Form::Logarithmic),
    ("brier", Form::Symmetric),
    ("calibration_ratio", Form::Logarithmic),
    ("gauc", Form::Share),
];

/// Each name, with its interval where that is defined.
pub(crate) struct Intervals(Vec<(&'static str, Option<Interval>)>);

impl Intervals {
    pub(crate) fn of_metrics(model: Model, units: &Units, metrics: &Value) -> Self {
        let interval = |metric, form| {
            let influence = model.influence_on_metric(metric, metrics[metric].as_f64()?);
            Some(Interval { error: units.error(metric, &influence, None)?, form })
        };
        let wanted = METRICS.into_iter().filter(|(metric, _)| metrics.get(metric).is_some());
        Self(wanted.map(|(metric, form)| (metric, interval(metric, form))).collect())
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
            let least = if ["mcc", "youden"].contains(&rate) { -1.0 } else { 0.0 };
            let kish = if shares.is_some() { kish(rate) } else { kish("recall").min(kish("specificity")) };
            Some(Interval { error, form: Form::Rate { least, shares, kish } })
        };
        Self(
            RATES
                .into_iter()
                .filter(|rate| point.get(rate).is_some())
                .map(|rate| (rate, interval(rate)))
                .collect(),
        )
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

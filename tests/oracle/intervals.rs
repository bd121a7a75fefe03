//! Confidence intervals, from each row's own part in a metric.

use std::f64::consts::SQRT_2;

use serde_json::{Value, json};

use crate::curve::Curve;
use crate::point::Confusion;
use crate::sum::sum;
use crate::{Row, Settings, probability};

pub(crate) const ESTIMATED: [&str; 3] = ["roc_auc", "log_loss", "brier"];

/// Every row must have some weight.
pub(crate) fn of_metrics(
    rows: &[Row],
    curve: &Curve,
    metrics: &Value,
    level: f64,
    settings: &Settings,
) -> Value {
    let interval = |metric: &str| {
        let value = metrics[metric].as_f64()?;
        let se = standard_error(metric, rows, &parts(metric, rows, curve, settings), settings.frequency)?;
        let ends = normal_ends(value, se, level);
        let [low, high] = if metric == "roc_auc" { ends.map(|end| end.clamp(0.0, 1.0)) } else { ends };
        Some(json!({"low": low, "high": high, "se": se}))
    };
    ESTIMATED.map(|metric| (metric, interval(metric))).into_iter().collect()
}

/// What each row adds to a metric. For ROC AUC it is the weight of the other class that the row is
/// ranked rightly against, a tie as half. Over that class's total, this is DeLong's placement.
pub(crate) fn parts(metric: &str, rows: &[Row], curve: &Curve, settings: &Settings) -> Vec<f64> {
    let part = |row: &Row| match metric {
        "log_loss" => probability::loss(row, settings),
        "brier" => probability::squared_error(row, settings),
        _ => {
            let level = &curve.levels[curve.levels.partition_point(|level| level.score > row.score)];
            match row.label {
                true => level.confusion.tn + level.negative / 2.0,
                false => level.confusion.tp - level.positive / 2.0,
            }
        }
    };
    rows.iter().map(part).collect()
}

pub(crate) fn standard_error(metric: &str, rows: &[Row], parts: &[f64], frequency: bool) -> Option<f64> {
    let all: Vec<(Row, f64)> = rows.iter().copied().zip(parts.iter().copied()).collect();
    let (positives, negatives): (Vec<_>, Vec<_>) = all.iter().partition(|(row, _)| row.label);
    if size(&positives, frequency) < 2.0 || size(&negatives, frequency) < 2.0 {
        return None;
    }
    if !frequency && [&positives, &negatives].iter().any(|class| !(1e-130..=1e130).contains(&weight(class))) {
        return None;
    }
    let of_class = |own: &[(Row, f64)], other: &[(Row, f64)]| {
        let other = weight(other);
        let placements: Vec<_> = own.iter().map(|&(row, part)| (row, part / other)).collect();
        variance_of_mean(&placements, frequency)
    };
    let variance = match metric {
        "roc_auc" => of_class(&positives, &negatives) + of_class(&negatives, &positives),
        _ => variance_of_mean(&all, frequency),
    };
    Some(variance.sqrt())
}

fn weight(sample: &[(Row, f64)]) -> f64 {
    sum(sample.iter().map(|(row, _)| row.mass()))
}

fn size(sample: &[(Row, f64)], frequency: bool) -> f64 {
    if frequency { weight(sample) } else { sum(sample.iter().map(|(row, _)| row.copies as f64)) }
}

fn variance_of_mean(sample: &[(Row, f64)], frequency: bool) -> f64 {
    let (total, n) = (weight(sample), size(sample, frequency));
    // Values are measured from the heaviest row's, so that equal ones have no variance at all.
    let origin = sample.iter().max_by(|a, b| a.0.mass().total_cmp(&b.0.mass())).unwrap().1;
    let mean = sum(sample.iter().map(|(row, value)| row.mass() / total * (value - origin)));
    let squares = sample.iter().map(|(row, value)| {
        let repeats = if frequency { row.mass() } else { row.copies as f64 };
        (row.mass() / total * (value - origin - mean)).powi(2) / repeats
    });
    n / (n - 1.0) * sum(squares)
}

/// Wilson's interval: the two shares from which the observed one is just z standard errors away.
pub(crate) fn of_point(confusion: Confusion, level: f64) -> Value {
    let z = critical_value(level);
    let wilson = |hits: f64, misses: f64| {
        let n = hits + misses;
        let root = z * (z * z + 4.0 * hits * misses / n).sqrt();
        let [low, high] = [-root, root].map(|root| (2.0 * hits + z * z + root) / (2.0 * (n + z * z)));
        (n > 0.0).then(|| json!({"low": low, "high": high}))
    };
    let Confusion { tp, fp, fn_, tn } = confusion;
    json!({"precision": wilson(tp, fp), "recall": wilson(tp, fn_), "specificity": wilson(tn, fp)})
}

pub(crate) fn normal_ends(value: f64, se: f64, level: f64) -> [f64; 2] {
    let reach = critical_value(level) * se;
    [value - reach, value + reach]
}

pub(crate) fn two_sided_p(z: f64) -> f64 {
    libm::erfc(z.abs() / SQRT_2)
}

/// By bisection.
fn critical_value(level: f64) -> f64 {
    let halve = |[low, high]: [f64; 2], _| {
        let middle = low.midpoint(high);
        if two_sided_p(middle) > 1.0 - level { [middle, high] } else { [low, middle] }
    };
    (0..64).fold([0.0, 16.0], halve)[0]
}

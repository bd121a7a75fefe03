//! The slow, obvious definition of every metric. It shares no code with the engine.
//!
//! [`evaluate`] gives the answer in the shape of one JSON result, and [`Expected::compare`] holds an
//! engine's result against it. Threshold searches, curves and GAUC start from that answer too.

mod compare;
mod curve;
mod fraction;
mod groups;
mod intervals;
mod paired;
mod point;
mod probability;
mod search;
mod sum;
mod trace;

pub use compare::compare;
use curve::{Curve, Objective};
pub use groups::{Column, Slice, slices};
pub use paired::{Paired, pair};
use point::Confusion;
pub use search::{CELLS, Condition, Goal, OPERATORS, RATES};
use serde_json::{Value, json};
use sum::{ratio, sum};

#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub label: bool,
    pub score: f64,
    /// Either all rows have a weight or none do.
    pub weight: Option<f64>,
    /// How many such rows there are, so that a test can describe billions.
    pub copies: u64,
}

impl Row {
    fn mass(&self) -> f64 {
        self.weight.unwrap_or(1.0) * self.copies as f64
    }
}

pub fn rows(labels: &[bool], scores: &[f64], weights: Option<&[f64]>) -> Vec<Row> {
    assert_eq!(labels.len(), scores.len());
    let row = |i: usize| Row { label: labels[i], score: scores[i], weight: weights.map(|w| w[i]), copies: 1 };
    (0..labels.len()).map(row).collect()
}

#[derive(Clone, Debug)]
pub struct Settings {
    /// Empty means 0.5, or 0 for logits.
    pub thresholds: Vec<f64>,
    pub beta: Option<f64>,
    pub max_fpr: Option<f64>,
    pub eps: f64,
    pub logits: bool,
    /// Every score was stored as float32, so thresholds are rounded to float32.
    pub float32: bool,
    /// The level of the intervals, if there are to be any.
    pub confidence: Option<f64>,
    /// Whether a weight is a number of rows, and not a sampling weight.
    pub frequency: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            thresholds: vec![],
            beta: None,
            max_fpr: None,
            eps: f64::EPSILON,
            logits: false,
            float32: false,
            confidence: None,
            frequency: false,
        }
    }
}

pub struct Expected {
    /// One result as JSON, without names, notes or reasons, whose wording is free.
    pub result: Value,
    /// The rows that were clipped on the wrong side, which a note must count.
    pub sure_and_wrong: u64,
    curve: Curve,
    settings: Settings,
    weighted: bool,
}

fn with_weight(rows: &[Row]) -> Vec<Row> {
    rows.iter().copied().filter(|row| row.mass() > 0.0).collect()
}

pub fn evaluate(rows: &[Row], settings: &Settings) -> Expected {
    let count = |label| rows.iter().filter(|row| row.label == label).map(|row| row.copies).sum::<u64>();
    let weighted = rows.iter().any(|row| row.weight.is_some());
    let with_weight = with_weight(rows);
    let curve = Curve::new(&with_weight);

    let auc = if weighted { curve.area(1.0) } else { curve.auc_of_counts() };
    let mut metrics = probability::metrics(&with_weight, &curve, settings);
    metrics["roc_auc"] = json!(auc);
    metrics["gini"] = json!(auc.map(|auc| 2.0 * auc - 1.0));
    metrics["average_precision"] = json!(curve.average_precision());
    metrics["ks"] = json!(curve.ks());
    metrics["prevalence"] = json!(ratio(curve.positive, curve.positive + curve.negative));
    if let Some(limit) = settings.max_fpr {
        let (area, by_chance) = (curve.area(limit), limit * limit / 2.0);
        metrics["partial_auc"] = json!(area);
        metrics["partial_auc_standardized"] =
            json!(area.map(|area| (1.0 + (area - by_chance) / (limit - by_chance)) / 2.0));
    }

    let default = [if settings.logits { 0.0 } else { 0.5 }];
    let thresholds = if settings.thresholds.is_empty() { &default[..] } else { &settings.thresholds };
    let point = |&threshold: &f64| {
        #[expect(clippy::cast_possible_truncation, reason = "rounding is the purpose")]
        let cut = if settings.float32 { f64::from(threshold as f32) } else { threshold };
        let confusion = Confusion::at(&with_weight, cut);
        let mut point = confusion.to_json(threshold, settings.beta, weighted);
        if let (Some(level), false) = (settings.confidence, weighted) {
            point["intervals"] = intervals::of_point(confusion, level);
        }
        point
    };
    let mut result = json!({
        "rows": count(true) + count(false),
        "positives": count(true),
        "negatives": count(false),
        "metrics": metrics,
        "thresholds": thresholds.iter().map(point).collect::<Vec<_>>(),
    });
    for objective in Objective::ALL {
        let best = curve.best(objective, weighted);
        result["best"][objective.name()] =
            json!(best.map(|level| level.confusion.to_json(level.score, settings.beta, weighted)));
    }
    if let Some(level) = settings.confidence {
        result["intervals"] = intervals::of_metrics(&with_weight, &curve, &metrics, level, settings);
    }
    let sure_and_wrong = probability::sure_and_wrong(&with_weight, settings);
    Expected { result, sure_and_wrong, curve, settings: settings.clone(), weighted }
}

/// ROC AUC from every pair of a positive and a negative, in quadratic time.
pub fn pairwise_auc(rows: &[Row]) -> Option<f64> {
    let class = |label| rows.iter().filter(move |row| row.label == label);
    let [p, n] = [true, false].map(|label| sum(class(label).map(Row::mass)));
    let pairs = class(true).flat_map(|positive| class(false).map(move |negative| (positive, negative)));
    let credit = |(positive, negative): (&Row, &Row)| {
        let tie = if positive.score == negative.score { 0.5 } else { 0.0 };
        let outcome = if positive.score > negative.score { 1.0 } else { tie };
        outcome * (positive.mass() / p) * (negative.mass() / n)
    };
    (p > 0.0 && n > 0.0).then(|| sum(pairs.map(credit)))
}

/// A float as results spell it: JSON has no infinities.
pub fn number(value: f64) -> Value {
    match value {
        f64::INFINITY => json!("inf"),
        f64::NEG_INFINITY => json!("-inf"),
        _ => {
            assert!(!value.is_nan(), "NaN would pass for an undefined value");
            json!(value)
        }
    }
}

/// Undoes [`number`]. An undefined value gives `None`.
pub fn float(value: &Value) -> Option<f64> {
    match value {
        Value::String(infinite) => infinite.parse().ok(),
        finite => finite.as_f64(),
    }
}

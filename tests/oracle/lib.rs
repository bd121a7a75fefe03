//! The slow, obvious definition of every metric. It shares no code with the engine.
//!
//! [`evaluate`] gives the answer in the shape of one JSON result, and [`Expected::compare`] holds an
//! engine's result against it. Threshold searches, curves and comparisons start from that answer too.

mod compare;
mod curve;
mod ends;
mod fraction;
mod gauc;
mod groups;
mod ids;
mod influence;
mod intervals;
mod paired;
mod point;
mod probability;
mod search;
mod student;
mod sum;
mod trace;
mod units;

pub use compare::compare;
use curve::{Curve, Objective};
pub use groups::{Column, Slice, slices};
pub use ids::Ids;
use influence::Model;
use intervals::Intervals;
pub use paired::{Paired, compare_adjusted, pair};
use point::Confusion;
pub use search::{CELLS, Condition, Goal, OPERATORS, RATES};
use serde_json::{Value, json};
use sum::{ratio, sum};
use units::Units;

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

impl Settings {
    fn thresholds(&self) -> Vec<f64> {
        let default = if self.logits { 0.0 } else { 0.5 };
        if self.thresholds.is_empty() { vec![default] } else { self.thresholds.clone() }
    }

    /// A threshold as the scores meet it.
    #[expect(clippy::cast_possible_truncation, reason = "rounding is the purpose")]
    fn cut(&self, threshold: f64) -> f64 {
        if self.float32 { f64::from(threshold as f32) } else { threshold }
    }
}

pub struct Expected {
    /// One result as JSON, without its intervals, and without names, notes or reasons, whose wording is free.
    pub result: Value,
    /// The rows that were clipped on the wrong side, which a note must count.
    pub sure_and_wrong: u64,
    of_metrics: Option<Intervals>,
    /// For each threshold, if there are intervals.
    of_rates: Vec<Intervals>,
    /// Those that have some weight, and the cluster of each.
    rows: Vec<Row>,
    clusters: Option<Vec<usize>>,
    groups: Option<Vec<gauc::Group>>,
    curve: Curve,
    settings: Settings,
    weighted: bool,
}

impl Expected {
    fn model(&self) -> Model<'_> {
        Model {
            rows: &self.rows,
            curve: &self.curve,
            groups: self.groups.as_deref(),
            settings: &self.settings,
        }
    }

    fn with_intervals(mut self, level: f64) -> Self {
        let (model, thresholds) = (self.model(), self.settings.thresholds());
        let units = Units::new(model, self.clusters.as_deref(), level);
        let of_metrics = Intervals::of_metrics(model, &units, &self.result["metrics"]);
        let of_point = |(index, threshold)| {
            Intervals::of_rates(
                model,
                &units,
                &self.result["thresholds"][index],
                self.settings.cut(threshold),
            )
        };
        let of_rates = thresholds.into_iter().enumerate().map(of_point).collect();
        if let Some(clusters) = units.clusters() {
            self.result["clusters"] = json!(clusters);
        }
        Self { of_metrics: Some(of_metrics), of_rates, ..self }
    }
}

pub fn evaluate(rows: &[Row], settings: &Settings) -> Expected {
    evaluate_with_ids(rows, &Ids::default(), settings)
}

pub fn evaluate_with_ids(rows: &[Row], ids: &Ids, settings: &Settings) -> Expected {
    let count = |label| rows.iter().filter(|row| row.label == label).map(|row| row.copies).sum::<u64>();
    let weighted = rows.iter().any(|row| row.weight.is_some());
    let places = Vec::from_iter((0..rows.len()).filter(|&row| rows[row].mass() > 0.0));
    let (with_weight, ids) = (Vec::from_iter(places.iter().map(|&row| rows[row])), ids.pick(&places));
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
    let groups = ids.groups.map(|ids| gauc::kept_groups(&with_weight, &ids));
    if let Some(groups) = &groups {
        metrics["gauc"] = json!(gauc::mean_auc(groups));
        metrics["gauc_coverage"] = json!(ratio(gauc::weight(groups), curve.positive + curve.negative));
    }

    let point = |threshold| {
        Confusion::at(&with_weight, settings.cut(threshold)).to_json(threshold, settings.beta, weighted)
    };
    let mut result = json!({
        "rows": count(true) + count(false),
        "positives": count(true),
        "negatives": count(false),
        "metrics": metrics,
        "thresholds": settings.thresholds().into_iter().map(point).collect::<Vec<_>>(),
    });
    for objective in Objective::ALL {
        let best = curve.best(objective, weighted);
        result["best"][objective.name()] =
            json!(best.map(|level| level.confusion.to_json(level.score, settings.beta, weighted)));
    }
    let expected = Expected {
        result,
        sure_and_wrong: probability::sure_and_wrong(&with_weight, settings),
        of_metrics: None,
        of_rates: Vec::new(),
        rows: with_weight,
        clusters: ids.clusters,
        groups,
        curve,
        settings: settings.clone(),
        weighted,
    };
    settings.confidence.into_iter().fold(expected, Expected::with_intervals)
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

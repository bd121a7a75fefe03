//! The slow, obvious definition of every metric. It shares no code with the engine.
//!
//! [`evaluate`] gives the answer in the shape of one JSON result, and [`Expected::compare`] holds an
//! engine's result against it. Threshold searches, curves and comparisons start from that answer too.

mod adjusted;
mod compare;
mod curve;
mod ends;
mod fraction;
mod gauc;
mod groups;
mod ids;
mod influence;
mod intervals;
mod operating;
mod paired;
mod point;
mod probability;
mod search;
mod settings;
mod student;
mod sum;
mod trace;
mod units;

pub use adjusted::compare_adjusted;
pub use compare::compare;
use curve::{Curve, Objective};
pub use groups::{Column, Slice, slices};
pub use ids::Ids;
use influence::Model;
use intervals::Intervals;
pub use paired::{Paired, pair, two_samples};
use point::Confusion;
pub use search::{CELLS, Condition, Goal, OPERATORS, RATES};
use serde_json::{Value, json};
pub use settings::Settings;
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

pub struct Expected {
    /// One result as JSON, without its intervals, and without names, notes or reasons, whose wording is free.
    pub result: Value,
    /// The rows that were clipped on the wrong side, which a note must count.
    pub sure_and_wrong: u64,
    of_metrics: Option<Intervals>,
    /// Each point that was asked for and exists: its path in `result`, and its oriented threshold.
    points: Vec<(String, f64)>,
    /// For each of those, if there are intervals.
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

    /// The settings for a slice of these rows, which keeps to their operating points.
    pub fn settings_of_slices(&self) -> &Settings {
        &self.settings
    }

    /// Whether some probability lies outside [0, 1], so that the binned method has no probability metrics.
    pub fn clips_scores(&self) -> bool {
        !self.settings.logits && self.rows.iter().any(|row| !(0.0..=1.0).contains(&row.score))
    }

    fn units(&self) -> Units<'_> {
        Units::new(self.model(), self.clusters.as_deref(), self.settings.confidence.unwrap())
    }

    fn place_of(&self, path: &str) -> usize {
        self.points.iter().position(|(own, _)| own == path).unwrap()
    }

    fn cut_of(&self, path: &str) -> f64 {
        self.settings.cut(self.points[self.place_of(path)].1)
    }

    /// Those of the point at this path, or of the metrics.
    fn intervals_of(&self, path: Option<&str>) -> &Intervals {
        path.map_or(self.of_metrics.as_ref().unwrap(), |path| &self.of_rates[self.place_of(path)])
    }

    fn with_intervals(mut self) -> Self {
        let (model, units) = (self.model(), self.units());
        let of_metrics = Intervals::of_metrics(model, &units, &self.result["metrics"]);
        let of_point = |(path, _): &(String, f64)| {
            Intervals::of_rates(model, &units, self.result.pointer(path).unwrap(), self.cut_of(path))
        };
        let of_rates = self.points.iter().map(of_point).collect();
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
    let oriented = |&row: &usize| Row { score: settings.oriented(rows[row].score), ..rows[row] };
    let (with_weight, ids) = (Vec::from_iter(places.iter().map(oriented)), ids.pick(&places));
    let curve = Curve::new(&with_weight);

    let auc = if weighted { curve.area(1.0) } else { curve.auc_of_counts() };
    let mut metrics = probability::metrics(&with_weight, &curve, settings);
    metrics["roc_auc"] = json!(auc);
    metrics["gini"] = json!(auc.map(|auc| 2.0 * auc - 1.0));
    metrics["average_precision"] = json!(curve.average_precision());
    metrics["ks"] = json!(curve.ks());
    metrics["eer"] = json!(curve.equal_error_rate());
    metrics["prevalence"] = json!(ratio(curve.positive, curve.positive + curve.negative));
    if let Some(limit) = settings.max_fpr {
        let (area, by_chance) = (curve.area(limit), limit * limit / 2.0);
        metrics["partial_auc"] = json!(area);
        metrics["partial_auc_standardized"] =
            json!(area.map(|area| (1.0 + (area - by_chance) / (limit - by_chance)) / 2.0));
    }
    let groups = ids.groups.map(|ids| gauc::kept_groups(&with_weight, &ids));
    if let Some(groups) = &groups {
        metrics["gauc"] = json!(gauc::mean_auc(groups, settings));
        metrics["gauc_coverage"] = json!(ratio(gauc::weight(groups), curve.positive + curve.negative));
    }

    let point = |threshold| {
        Confusion::at(&with_weight, settings.cut(threshold)).to_json(threshold, settings, weighted)
    };
    let choose = || settings.at.iter().map(|&at| operating::threshold(&curve, at, settings)).collect();
    let (thresholds, chosen) =
        (settings.oriented_thresholds(), settings.chosen.clone().unwrap_or_else(choose));
    let mut result = json!({
        "rows": count(true) + count(false),
        "positives": count(true),
        "negatives": count(false),
        "metrics": metrics,
        "thresholds": Vec::from_iter(thresholds.iter().copied().map(point)),
    });
    if !chosen.is_empty() {
        result["at"] = chosen.iter().map(|threshold| threshold.map(point)).collect();
    }
    let requested = thresholds.iter().enumerate().map(|(index, &cut)| (format!("/thresholds/{index}"), cut));
    let met = chosen.iter().enumerate().filter_map(|(index, &cut)| Some((format!("/at/{index}"), cut?)));
    for objective in Objective::ALL {
        let best = curve.best(objective, weighted);
        result["best"][objective.name()] =
            json!(best.map(|level| level.confusion.to_json(level.score, settings, weighted)));
    }
    let expected = Expected {
        result,
        sure_and_wrong: probability::sure_and_wrong(&with_weight, settings),
        of_metrics: None,
        points: requested.chain(met).collect(),
        of_rates: Vec::new(),
        rows: with_weight,
        clusters: ids.clusters,
        groups,
        curve,
        settings: Settings { chosen: Some(chosen), ..settings.clone() },
        weighted,
    };
    if settings.confidence.is_some() { expected.with_intervals() } else { expected }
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

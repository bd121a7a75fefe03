//! The metrics that read a score as a probability, a row at a time.

use serde_json::{Value, json};

use crate::curve::{Curve, Level};
use crate::sum::{Sum, ratio, sum};
use crate::{Row, Settings, number};

const ECE_BINS: usize = 20;

/// Every row must have some weight.
pub(crate) fn metrics(rows: &[Row], curve: &Curve, settings: &Settings) -> Value {
    let defined = !rows.is_empty() && (settings.logits || are_probabilities(rows));
    let total = curve.positive + curve.negative;
    let probability = |score| of(score, settings);
    let mean = |part: &dyn Fn(&Row) -> f64| sum(rows.iter().map(|row| row.mass() / total * part(row)));

    let log_loss = mean(&|row| loss(row, settings));
    let brier = mean(&|row| squared_error(row, settings));
    let mean_probability = mean(&|row| probability(row.score));
    let report = |value: Option<f64>| value.filter(|_| defined).map(number);
    json!({
        "log_loss": report(Some(log_loss)),
        "normalized_entropy": report(ratio(log_loss, entropy(curve.positive, curve.negative))),
        "brier": report(Some(brier)),
        "calibration_ratio": report(ratio(mean_probability, curve.positive / total)),
        "ece": report(Some(ece(curve, probability))),
    })
}

pub(crate) fn sure_and_wrong(rows: &[Row], settings: &Settings) -> u64 {
    if settings.logits || !are_probabilities(rows) {
        return 0;
    }
    let is_clipped = |row: &&Row| (if row.label { row.score } else { 1.0 - row.score }) < settings.eps;
    rows.iter().filter(is_clipped).map(|row| row.copies).sum()
}

fn are_probabilities(rows: &[Row]) -> bool {
    rows.iter().all(|row| (0.0..=1.0).contains(&row.score))
}

pub(crate) fn of(score: f64, settings: &Settings) -> f64 {
    if settings.logits { 1.0 / (1.0 + (-score).exp()) } else { score }
}

pub(crate) fn squared_error(row: &Row, settings: &Settings) -> f64 {
    (of(row.score, settings) - f64::from(row.label)).powi(2)
}

pub(crate) fn loss(row: &Row, settings: &Settings) -> f64 {
    if settings.logits {
        let against = if row.label { -row.score } else { row.score };
        return against.max(0.0) + (-against.abs()).exp().ln_1p();
    }
    // The loss is clipped in place of the probability, because 1 - eps is seldom a float.
    let unclipped = if row.label { -row.score.ln() } else { -(-row.score).ln_1p() };
    unclipped.clamp(-(-settings.eps).ln_1p(), -settings.eps.ln())
}

pub(crate) fn entropy(positive: f64, negative: f64) -> f64 {
    // -ln(own / total) is ln(1 + other / own), which keeps its digits at any imbalance.
    let term =
        |own: f64, other: f64| if own > 0.0 { own / (own + other) * (other / own).ln_1p() } else { 0.0 };
    term(positive, negative) + term(negative, positive)
}

#[expect(clippy::cast_possible_truncation, reason = "the floor is the bin")]
pub(crate) fn bin(curve: &Curve, level: &Level) -> usize {
    let (own, below) = (level.positive + level.negative, level.confusion.fn_ + level.confusion.tn);
    let bin = ECE_BINS as f64 * (below + own / 2.0) / (curve.positive + curve.negative) + 1e-9;
    (bin as usize).min(ECE_BINS - 1)
}

fn ece(curve: &Curve, probability: impl Fn(f64) -> f64) -> f64 {
    let mut gaps = [Sum::default(); ECE_BINS];
    for level in &curve.levels {
        gaps[bin(curve, level)]
            .add(level.positive - (level.positive + level.negative) * probability(level.score));
    }
    sum(gaps.map(|gap| gap.value().abs())) / (curve.positive + curve.negative)
}

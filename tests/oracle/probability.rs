//! The metrics that read a score as a probability, a row at a time.

use serde_json::{Value, json};

use crate::curve::{Curve, Level};
use crate::sum::{ratio, sum};
use crate::{Row, Settings, number};

/// A score this far outside [0, 1] is still a probability.
const SLACK: f64 = 1e-4;

/// Every row must have some weight.
pub(crate) fn metrics(rows: &[Row], curve: &Curve, settings: &Settings) -> Value {
    let defined = !rows.is_empty() && are_probabilities(rows, settings);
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
        "ece": report(Some(ece(curve, settings))),
    })
}

pub(crate) fn sure_and_wrong(rows: &[Row], settings: &Settings) -> u64 {
    if settings.logits || !are_probabilities(rows, settings) {
        return 0;
    }
    let is_clipped = |row: &&Row| (if row.label { row.score } else { 1.0 - row.score }) < settings.eps;
    rows.iter().filter(is_clipped).map(|row| row.copies).sum()
}

pub(crate) fn are_probabilities(rows: &[Row], settings: &Settings) -> bool {
    let range = settings.cut(-SLACK)..=settings.cut(1.0 + SLACK);
    !settings.lower_is_positive && (settings.logits || rows.iter().all(|row| range.contains(&row.score)))
}

pub(crate) fn of(score: f64, settings: &Settings) -> f64 {
    if settings.logits { 1.0 / (1.0 + (-score).exp()) } else { score.clamp(0.0, 1.0) }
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
    let probability = of(row.score, settings);
    let unclipped = if row.label { -probability.ln() } else { -(-probability).ln_1p() };
    unclipped.clamp(-(-settings.eps).ln_1p(), -settings.eps.ln())
}

pub(crate) fn entropy(positive: f64, negative: f64) -> f64 {
    // -ln(own / total) is ln(1 + other / own), which keeps its digits at any imbalance.
    let term =
        |own: f64, other: f64| if own > 0.0 { own / (own + other) * (other / own).ln_1p() } else { 0.0 };
    term(positive, negative) + term(negative, positive)
}

/// The levels of each bin that has any, from the highest down. Scores that are clipped to one probability tie.
#[expect(clippy::cast_possible_truncation, reason = "the floor is the bin")]
pub(crate) fn bins<'a>(curve: &'a Curve, settings: &Settings) -> Vec<Vec<&'a Level>> {
    let count = settings.ece_bins;
    let mut bins = vec![Vec::new(); count];
    for ties in
        curve.levels.chunk_by(|a, b| !settings.logits && of(a.score, settings) == of(b.score, settings))
    {
        let lowest = &ties[ties.len() - 1];
        let own = sum(ties.iter().map(|level| level.positive + level.negative));
        let middle =
            (lowest.confusion.fn_ + lowest.confusion.tn + own / 2.0) / (curve.positive + curve.negative);
        let place = match settings.ece_by_width {
            true => count as f64 * of(lowest.score, settings),
            false => count as f64 * middle + 1e-9,
        };
        bins[(place as usize).min(count - 1)].extend(ties);
    }
    bins.into_iter().rev().filter(|bin| !bin.is_empty()).collect()
}

fn ece(curve: &Curve, settings: &Settings) -> f64 {
    let gap = |level: &Level| level.positive - (level.positive + level.negative) * of(level.score, settings);
    let gaps = bins(curve, settings).into_iter().map(|bin| sum(bin.into_iter().map(gap)).abs());
    sum(gaps) / (curve.positive + curve.negative)
}

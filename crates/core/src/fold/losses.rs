//! The definition of log loss at one score: what a positive row loses there, and what a negative one does.

use bineval_model::Settings;

use super::logarithm::ln;
use crate::lanes::{Lane, fill};

#[inline(always)]
pub(crate) fn probability(settings: &Settings, score: f64) -> f64 {
    if settings.logits { 1.0 / (1.0 + (-score).exp()) } else { score }
}

#[inline]
pub(crate) fn of_class(settings: &Settings, score: f64, positive: bool) -> f64 {
    if settings.logits {
        return (if positive { -score } else { score }).max(0.0) + (-score.abs()).exp().ln_1p();
    }
    let (right, wrong) = clipped(settings.eps, score, positive);
    if right <= wrong { -right.ln() } else { -(-wrong).ln_1p() }
}

/// The log loss of a probability, in arithmetic that vectorizes.
#[inline(always)]
pub(crate) fn of_probability(eps: f64, score: f64, positive: bool) -> f64 {
    let (right, wrong) = clipped(eps, score, positive);
    // Near 1, `right` has rounded away most of `wrong`. The slope of the logarithm there is about 2 - right.
    let rounded_away = (1.0 - right) - wrong;
    -(ln(right) + rounded_away * (2.0 - right))
}

#[inline(always)]
pub(crate) fn squared_error(probability: f64, positive: bool) -> f64 {
    let error = f64::from(positive) - probability;
    error * error
}

/// What each row loses at its second score beyond what it does at its first. A positive row has the label 1.
#[inline(always)]
pub(crate) fn fill_gaps(gaps: &mut Lane, settings: &Settings, [from, to]: [&Lane; 2], labels: &Lane) {
    let eps = settings.eps;
    if settings.logits {
        let loss = |score, i: usize| of_class(settings, score, labels[i] == 1.0);
        // Two infinite losses at one score do not differ.
        return fill(gaps, |i| if from[i] == to[i] { 0.0 } else { loss(to[i], i) - loss(from[i], i) });
    }
    // One logarithm for two. The clip is at least 1e-300, so the ratio is a normal number.
    fill(
        gaps,
        #[inline(always)]
        |i| ln(clipped(eps, from[i], labels[i] == 1.0).0 / clipped(eps, to[i], labels[i] == 1.0).0),
    );
}

/// The probability of the row's own class, and of the other.
#[inline(always)]
fn clipped(eps: f64, score: f64, positive: bool) -> (f64, f64) {
    // Clipping both, since 1 - eps itself may not be a float.
    let (p, q) = if score < eps { (eps, 1.0 - eps) } else { (score, 1.0 - score) };
    let (p, q) = if 1.0 - score < eps { (1.0 - eps, eps) } else { (p, q) };
    if positive { (p, q) } else { (q, p) }
}

/// What rows of this weight add to the mean loss. Dividing first, it overflows only where the mean does.
pub(crate) fn part_of_class(weight: f64, loss: f64, total_weight: f64) -> f64 {
    match (weight > 0.0, loss.is_finite()) {
        // An infinite loss counts for nothing where no row has it, and in full however light the row.
        (false, _) => 0.0,
        (true, false) => loss,
        (true, true) => weight / total_weight * loss,
    }
}

//! The definition of log loss at one score: what a positive row loses there, and what a negative one does.

use bineval_model::{ClassWeights, Settings};

pub(crate) fn at(settings: &Settings, score: f64) -> (f64, f64) {
    (of_class(settings, score, true), of_class(settings, score, false))
}

#[inline(always)]
pub(crate) fn probability(settings: &Settings, score: f64) -> f64 {
    if settings.logits { 1.0 / (1.0 + (-score).exp()) } else { score }
}

#[inline]
pub(crate) fn of_class(settings: &Settings, score: f64, positive: bool) -> f64 {
    if settings.logits {
        return (if positive { -score } else { score }).max(0.0) + (-score.abs()).exp().ln_1p();
    }
    let (right, wrong) = clipped(settings, score, positive);
    if right <= wrong { -right.ln() } else { -(-wrong).ln_1p() }
}

/// What a row loses at `to` beyond what it does at `from`. Two infinite losses at one score do not differ.
#[inline(always)]
pub(crate) fn gap(settings: &Settings, from: f64, to: f64, positive: bool) -> f64 {
    if from == to {
        0.0
    } else if settings.logits || settings.eps < f64::MIN_POSITIVE {
        of_class(settings, to, positive) - of_class(settings, from, positive)
    } else {
        // One logarithm for two. Without a subnormal clip the ratio cannot overflow.
        (clipped(settings, from, positive).0 / clipped(settings, to, positive).0).ln()
    }
}

/// The probability of the row's own class, and of the other.
#[inline(always)]
fn clipped(settings: &Settings, score: f64, positive: bool) -> (f64, f64) {
    let mut p = score;
    let mut q = 1.0 - score;
    // Clipping both, since 1 - eps itself may not be a float.
    if p.min(q) < settings.eps {
        (p, q) = if p < q { (settings.eps, 1.0 - settings.eps) } else { (1.0 - settings.eps, settings.eps) };
    }
    if positive { (p, q) } else { (q, p) }
}

/// What rows of this weight add to the mean loss. Dividing first, it overflows only where the mean does.
pub(crate) fn part_of_mean(
    class_weights: ClassWeights,
    (if_positive, if_negative): (f64, f64),
    total_weight: f64,
) -> f64 {
    let part = |weight: f64, loss: f64| match (weight > 0.0, loss.is_finite()) {
        // An infinite loss counts for nothing where no row has it, and in full however light the row.
        (false, _) => 0.0,
        (true, false) => loss,
        (true, true) => weight / total_weight * loss,
    };
    part(class_weights.positive, if_positive) + part(class_weights.negative, if_negative)
}

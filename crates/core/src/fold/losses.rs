//! The definition of log loss at one score: what a positive row loses there, and what a negative one does.

use crate::{Masses, Settings};

pub(crate) fn at(settings: &Settings, score: f64) -> (f64, f64) {
    if settings.logits {
        let tail = (-score.abs()).exp().ln_1p();
        return ((-score).max(0.0) + tail, score.max(0.0) + tail);
    }
    let (mut p, mut q) = (score, 1.0 - score);
    // Clipping both, since 1 - eps itself may not be a float.
    if p.min(q) < settings.eps {
        (p, q) = if p < q { (settings.eps, 1.0 - settings.eps) } else { (1.0 - settings.eps, settings.eps) };
    }
    if p < q { (-p.ln(), -(-p).ln_1p()) } else { (-(-q).ln_1p(), -q.ln()) }
}

/// An infinite loss counts for nothing where no row has it.
pub(crate) fn weigh(masses: Masses, (if_positive, if_negative): (f64, f64)) -> f64 {
    let product = |weight: f64, loss: f64| if weight > 0.0 { weight * loss } else { 0.0 };
    product(masses.positive, if_positive) + product(masses.negative, if_negative)
}

//! The probability that a score stands for, where the model was trained on only a share of the negatives.
//!
//! It rises with the score, so scores that are in order stay so.

use bineval_model::Settings;

use crate::lanes::{Lane, lane};

#[derive(Clone, Copy)]
pub(crate) enum Correction {
    /// With the logarithm of the share.
    OfLogits(f64),
    /// With the share.
    OfProbabilities(f64),
}

impl Correction {
    pub(crate) fn of(settings: &Settings) -> Option<Self> {
        let rate = settings.train_negative_rate?;
        Some(if settings.logits { Self::OfLogits(rate.ln()) } else { Self::OfProbabilities(rate) })
    }

    #[inline(always)]
    pub(crate) fn apply(self, score: f64) -> f64 {
        match self {
            Self::OfLogits(shift) => score + shift,
            Self::OfProbabilities(rate) => {
                // Just above 1, where rounding may leave a score, a small share would take the divisor through 0.
                let probability = score.clamp(0.0, 1.0);
                probability / (probability + (1.0 - probability) / rate)
            }
        }
    }

    #[inline(always)]
    pub(crate) fn apply_to_all(self, scores: &Lane) -> Lane {
        lane(
            #[inline(always)]
            |i| self.apply(scores[i]),
        )
    }

    /// The lowest score from 0 to 1 that is corrected to `probability` or more.
    ///
    /// It is searched for, since the inverse formula rounds in another way than [`Self::apply`].
    pub(super) fn lowest_reaching(self, probability: f64) -> f64 {
        let (mut low, mut high) = (0u64, 1f64.to_bits());
        while low < high {
            let middle = low.midpoint(high);
            if self.apply(f64::from_bits(middle)) >= probability { high = middle } else { low = middle + 1 }
        }
        f64::from_bits(low)
    }
}

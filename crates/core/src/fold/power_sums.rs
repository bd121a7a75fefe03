//! The weighted sums of powers of the distance from one score, from which a few steps give the sum of any polynomial.
//!
//! The scores of most blocks are close together, so log loss is a short series there, and Brier a polynomial anyway.
//! One pass for a class then does the work of a pass for each metric and each spread.

use super::logarithm::SERIES_REACH;
use super::losses;
use super::moments::Moments;
use crate::Block;
use crate::lanes::{Lane, sums};

const MOST_POWERS: usize = 8;
/// Up to here, four powers leave the logarithm off by less than 1e-15 of its value.
const SHORT_SERIES_REACH: f64 = 1.0 / 4096.0;

/// A term of a row, by the distance of its score below the pivot.
pub(super) struct Polynomial {
    at_pivot: f64,
    /// The coefficients of the distance, its square and so on.
    coefficients: [f64; MOST_POWERS],
}

/// The rows of one class in a block of probabilities that are close together, and that are not clipped.
#[derive(Clone, Copy)]
pub(super) struct CloseScores<'a> {
    block: &'a Block,
    positive: bool,
    /// The highest score of the class. Measuring from there leaves no spread at all where it has only one.
    pivot: f64,
    needs_most_powers: bool,
}

pub(super) struct PowerSums {
    weight: f64,
    /// The powers that the series do not need are 0.
    powers: [f64; MOST_POWERS],
}

impl<'a> CloseScores<'a> {
    /// The class has weight in the block, whose scores are probabilities.
    #[inline(always)]
    pub(super) fn of(block: &'a Block, positive: bool, eps: f64) -> Option<Self> {
        let pivot = block.scores[block.weights(positive).iter().position(|&weight| weight > 0.0)?];
        let bottom = block.lowest();
        let reach = (pivot - bottom) / if positive { pivot } else { 1.0 - pivot };
        // Any lower, and the powers of a distance could vanish or their coefficients overflow.
        let is_unclipped = bottom.min(1.0 - pivot) >= eps.max(1e-20);
        // Near 0 a negative row loses about its score, so one far below the pivot would be a difference that cancels.
        let is_close = reach <= SERIES_REACH && pivot <= 4.0 * bottom;
        (is_unclipped && is_close).then_some(Self {
            block,
            positive,
            pivot,
            needs_most_powers: reach > SHORT_SERIES_REACH,
        })
    }

    /// `weight` is the sum of `weights`, which are those of the class or their squares.
    #[inline(always)]
    pub(super) fn power_sums(self, weights: &Lane, weight: f64) -> PowerSums {
        let mut powers = [0.0; MOST_POWERS];
        if self.needs_most_powers {
            powers = self.sums::<MOST_POWERS>(weights);
        } else {
            powers[..4].copy_from_slice(&self.sums::<4>(weights));
        }
        PowerSums { weight, powers }
    }

    #[inline(always)]
    fn sums<const POWERS: usize>(self, weights: &Lane) -> [f64; POWERS] {
        sums(
            #[inline(always)]
            |i| {
                let distance = self.pivot - self.block.scores[i];
                let mut terms = [weights[i] * distance; POWERS];
                for power in 1..POWERS {
                    terms[power] = terms[power - 1] * distance;
                }
                terms
            },
        )
    }

    #[inline(always)]
    pub(super) fn log_loss(self, eps: f64) -> Polynomial {
        // The probability of the class is that at the pivot times 1 - x, and -ln(1 - x) is the sum of x^n / n.
        let x_per_distance = if self.positive { self.pivot.recip() } else { (self.pivot - 1.0).recip() };
        let mut coefficients = [0.0; MOST_POWERS];
        let mut power = 1.0;
        for (coefficient, exponent) in coefficients.iter_mut().zip(1u8..) {
            power *= x_per_distance;
            *coefficient = power * f64::from(exponent).recip();
        }
        Polynomial { at_pivot: losses::of_probability(eps, self.pivot, self.positive), coefficients }
    }

    #[inline(always)]
    pub(super) fn squared_error(self) -> Polynomial {
        let error = f64::from(self.positive) - self.pivot;
        Polynomial { at_pivot: error * error, coefficients: [2.0 * error, 1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0] }
    }

    #[inline(always)]
    pub(super) fn probability(self) -> Polynomial {
        Polynomial { at_pivot: self.pivot, coefficients: [-1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0] }
    }
}

impl PowerSums {
    #[inline(always)]
    pub(super) fn sum_of(&self, term: &Polynomial) -> f64 {
        self.weight * term.at_pivot + self.dot(&term.coefficients, 0)
    }

    /// `None` where rounding would leave too little of the spread.
    #[inline(always)]
    pub(super) fn moments_of(&self, term: &Polynomial) -> Option<Moments> {
        // The square of the polynomial, as far as there are powers for it.
        let products =
            (1..).zip(&term.coefficients).map(|(power, factor)| factor * self.dot(&term.coefficients, power));
        Moments::around(term.at_pivot, self.weight, self.dot(&term.coefficients, 0), products.sum())
    }

    /// The sum of the polynomial without its constant, times the distance to the power of `extra`.
    #[inline(always)]
    fn dot(&self, coefficients: &[f64; MOST_POWERS], extra: usize) -> f64 {
        coefficients.iter().zip(&self.powers[extra..]).map(|(coefficient, sum)| coefficient * sum).sum()
    }
}

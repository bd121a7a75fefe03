//! Exact fractions, since rounded rates would make and break ties.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Sub};

/// The denominator is positive.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fraction(i128, i128);

impl Fraction {
    /// The decimal that `number` prints as, so 0.3 is three tenths.
    pub(crate) fn of(number: f64) -> Self {
        let text = number.to_string();
        let (whole, decimals) = text.split_once('.').unwrap_or((&text, ""));
        Self(format!("{whole}{decimals}").parse().unwrap(), decimals.bytes().map(|_| 10).product())
    }

    pub(crate) fn whole(number: u128) -> Self {
        Self(number.try_into().unwrap(), 1)
    }

    /// The divisor must not be negative.
    pub(crate) fn over(self, divisor: Self) -> Option<Self> {
        (divisor.0 != 0).then(|| self * Self(divisor.1, divisor.0))
    }

    /// It keeps the order of numbers, and undoes a square root.
    pub(crate) fn signed_square(self) -> Self {
        self * Self(self.0.abs(), self.1)
    }

    /// By continued fractions, since cross products may overflow.
    pub(crate) fn order(self, other: Self) -> Ordering {
        let wholes = self.0.div_euclid(self.1).cmp(&other.0.div_euclid(other.1));
        wholes.then_with(|| match (self.0.rem_euclid(self.1), other.0.rem_euclid(other.1)) {
            (ours, theirs) if ours == 0 || theirs == 0 => ours.cmp(&theirs),
            (ours, theirs) => Self(other.1, theirs).order(Self(self.1, ours)),
        })
    }
}

impl Add for Fraction {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.strict_mul(other.1).strict_add(other.0.strict_mul(self.1)), self.1.strict_mul(other.1))
    }
}

impl Sub for Fraction {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        self.add(Self(-other.0, other.1))
    }
}

impl Mul for Fraction {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Self(self.0.strict_mul(other.0), self.1.strict_mul(other.1))
    }
}

//! Amounts of positive and negative weight, and sums of them that do not drift.
//!
//! An unweighted row weighs 1. Whole numbers up to 2^53 add exactly in float64, so one type serves
//! both kinds of tally and counts stay exact.

use std::ops::{Add, AddAssign};

use crate::tally::Group;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ClassWeights {
    pub positive: f64,
    pub negative: f64,
}

impl ClassWeights {
    pub(crate) fn of_class(positive: bool, weight: f64) -> Self {
        if positive {
            Self { positive: weight, negative: 0.0 }
        } else {
            Self { positive: 0.0, negative: weight }
        }
    }

    #[inline(always)]
    pub(crate) fn of_groups([negative, positive]: [Group; 2]) -> Self {
        Self { positive: positive.weight, negative: negative.weight }
    }

    #[inline(always)]
    pub fn total(self) -> f64 {
        self.positive + self.negative
    }

    /// Combines the positive weights of the two, and the negative ones.
    #[inline(always)]
    pub(crate) fn zip_with(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            positive: combine(self.positive, other.positive),
            negative: combine(self.negative, other.negative),
        }
    }

    /// For each class, `if_none` where this has no weight of it, and else `if_some`.
    #[inline(always)]
    pub(crate) fn choose(self, if_none: Self, if_some: Self) -> Self {
        Self {
            positive: if self.positive == 0.0 { if_none.positive } else { if_some.positive },
            negative: if self.negative == 0.0 { if_none.negative } else { if_some.negative },
        }
    }

    pub fn has_both_classes(self) -> bool {
        self.positive > 0.0 && self.negative > 0.0
    }
}

impl Add for ClassWeights {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { positive: self.positive + other.positive, negative: self.negative + other.negative }
    }
}

/// A sum that keeps what each addition rounded away (Knuth's two-sum).
#[derive(Clone, Copy, Debug, Default, bytemuck::Zeroable, serde::Serialize, serde::Deserialize)]
pub struct Sum {
    rounded: f64,
    lost: f64,
}

impl Sum {
    #[inline(always)]
    pub fn value(self) -> f64 {
        // After an infinite term `lost` is NaN.
        if self.rounded.is_finite() { self.rounded + self.lost } else { self.rounded }
    }
}

impl AddAssign<f64> for Sum {
    #[inline(always)]
    fn add_assign(&mut self, term: f64) {
        let rounded = self.rounded + term;
        let taken = rounded - self.rounded;
        self.lost += (self.rounded - (rounded - taken)) + (term - taken);
        self.rounded = rounded;
    }
}

impl AddAssign for Sum {
    fn add_assign(&mut self, other: Self) {
        *self += other.rounded;
        self.lost += other.lost;
    }
}

#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct ClassWeightSum {
    positive: Sum,
    negative: Sum,
}

impl ClassWeightSum {
    #[inline(always)]
    pub(crate) fn value(self) -> ClassWeights {
        ClassWeights { positive: self.positive.value(), negative: self.negative.value() }
    }
}

impl From<ClassWeights> for ClassWeightSum {
    #[inline(always)]
    fn from(class_weights: ClassWeights) -> Self {
        let mut sum = Self::default();
        sum += class_weights;
        sum
    }
}

impl AddAssign<ClassWeights> for ClassWeightSum {
    #[inline(always)]
    fn add_assign(&mut self, term: ClassWeights) {
        self.positive += term.positive;
        self.negative += term.negative;
    }
}

/// The sums of the first 0, 1, ... n terms. However they round, they never fall.
pub(crate) fn running_sums(terms: impl Iterator<Item = ClassWeights>) -> Vec<ClassWeights> {
    let mut sum = ClassWeightSum::default();
    let mut highest = ClassWeights::default();
    let after_each = terms.map(|term| {
        sum += term;
        highest = highest.zip_with(sum.value(), f64::max);
        highest
    });
    std::iter::once(ClassWeights::default()).chain(after_each).collect()
}

#[cfg(test)]
mod tests {
    use super::Sum;

    #[test]
    fn ten_million_tenths_do_not_drift() {
        let mut sum = Sum::default();
        (0..10_000_000).for_each(|_| sum += 0.1);
        assert_eq!(sum.value(), 1e6);
    }

    #[test]
    fn adding_a_sum_keeps_what_it_rounded_away() {
        let (mut part, mut whole) = (Sum::default(), Sum::default());
        part += 1e17;
        part += 1.0;
        whole += -1e17;
        whole += part;
        assert_eq!(whole.value(), 1.0);
    }

    #[test]
    fn an_infinite_term_gives_infinity() {
        let mut sum = Sum::default();
        [1.0, f64::INFINITY, 1.0].into_iter().for_each(|term| sum += term);
        assert_eq!(sum.value(), f64::INFINITY);
    }
}

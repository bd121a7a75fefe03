//! An amount of positive and of negative weight.
//!
//! An unweighted row weighs 1. Whole numbers up to 2^53 add exactly in float64, so one type serves
//! both kinds of tally and counts stay exact.

use std::ops::Add;

#[derive(Clone, Copy, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct ClassWeights {
    pub positive: f64,
    pub negative: f64,
}

impl ClassWeights {
    #[inline]
    pub fn of_class(positive: bool, weight: f64) -> Self {
        if positive {
            Self { positive: weight, negative: 0.0 }
        } else {
            Self { positive: 0.0, negative: weight }
        }
    }

    #[inline(always)]
    pub fn total(self) -> f64 {
        self.positive + self.negative
    }

    /// Combines the positive weights of the two, and the negative ones.
    #[inline(always)]
    pub fn zip_with(self, other: Self, combine: impl Fn(f64, f64) -> f64) -> Self {
        Self {
            positive: combine(self.positive, other.positive),
            negative: combine(self.negative, other.negative),
        }
    }

    /// For each class, `if_none` where this has no weight of it, and else `if_some`.
    #[inline(always)]
    pub fn choose(self, if_none: Self, if_some: Self) -> Self {
        Self {
            positive: if self.positive == 0.0 { if_none.positive } else { if_some.positive },
            negative: if self.negative == 0.0 { if_none.negative } else { if_some.negative },
        }
    }

    #[inline]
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

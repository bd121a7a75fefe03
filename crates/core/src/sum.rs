//! Sums of weights that do not drift.

use std::ops::AddAssign;

use bineval_model::ClassWeights;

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

/// The sums of the first 1, 2, ... n terms. However they round, they never fall.
pub(crate) fn running_totals(
    terms: impl Iterator<Item = ClassWeights>,
) -> impl Iterator<Item = ClassWeights> {
    let mut sum = ClassWeightSum::default();
    let mut highest = ClassWeights::default();
    terms.map(move |term| {
        sum += term;
        highest = highest.zip_with(sum.value(), f64::max);
        highest
    })
}

/// The sums of the first 0, 1, ... n terms.
pub(crate) fn running_sums(terms: impl Iterator<Item = ClassWeights>) -> Vec<ClassWeights> {
    std::iter::once(ClassWeights::default()).chain(running_totals(terms)).collect()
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
        let mut part = Sum::default();
        let mut whole = Sum::default();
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

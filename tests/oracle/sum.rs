//! Arithmetic that is good enough to judge a tolerance of 1e-12 over millions of rows.

/// Neumaier's compensated sum.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sum {
    rounded: f64,
    lost: f64,
}

impl Sum {
    pub(crate) fn add(&mut self, term: f64) {
        let (large, small) =
            if self.rounded.abs() >= term.abs() { (self.rounded, term) } else { (term, self.rounded) };
        self.rounded = large + small;
        if self.rounded.is_finite() {
            self.lost += (large - self.rounded) + small;
        }
    }

    pub(crate) fn value(self) -> f64 {
        self.rounded + self.lost
    }
}

pub(crate) fn sum(terms: impl IntoIterator<Item = f64>) -> f64 {
    let mut sum = Sum::default();
    terms.into_iter().for_each(|term| sum.add(term));
    sum.value()
}

pub(crate) fn ratio(numerator: f64, denominator: f64) -> Option<f64> {
    (denominator != 0.0).then(|| numerator / denominator)
}

/// An unweighted mass as the integer that it is.
#[expect(clippy::cast_possible_truncation, reason = "the mass is whole")]
pub(crate) fn whole(mass: f64) -> u128 {
    assert_eq!(mass.fract(), 0.0);
    mass as u128
}

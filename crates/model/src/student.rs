//! The distribution that an estimate over its standard error is judged by: Student's t, or the normal.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use crate::normal;

/// From here on, an expansion around the normal distribution is as good as the continued fraction, and stays so.
const MANY_DEGREES: f64 = 2000.0;

#[derive(Clone, Copy, Debug)]
pub struct Reference {
    /// Infinite for the normal distribution.
    degrees_of_freedom: f64,
    /// How many standard errors an interval reaches to either side.
    pub critical_value: f64,
}

/// Student's t at one level. A critical value takes a search, and many slices share one.
pub struct References {
    level: f64,
    known: Mutex<HashMap<u64, Option<Reference>>>,
}

impl References {
    pub fn new(level: f64) -> Self {
        Self { level, known: Mutex::default() }
    }

    /// For an estimate from so many independent units. One has no spread.
    pub fn of_units(&self, units: u64) -> Option<Reference> {
        let mut known = self.known.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(units).or_insert_with(|| Reference::of_units(units, self.level))
    }
}

impl Reference {
    pub fn normal(level: f64) -> Self {
        Self { degrees_of_freedom: f64::INFINITY, critical_value: normal::critical_value(level) }
    }

    fn of_units(units: u64, level: f64) -> Option<Self> {
        let degrees_of_freedom = units.checked_sub(1).filter(|&degrees| degrees > 0)? as f64;
        // The bits of positive floats have their order, so halving those finds a value of any size.
        let (mut low, mut high) = (0.0_f64.to_bits(), 1e20_f64.to_bits());
        while high - low > 1 {
            let middle = low.midpoint(high);
            let is_too_near = two_sided_p(f64::from_bits(middle), degrees_of_freedom) > 1.0 - level;
            *(if is_too_near { &mut low } else { &mut high }) = middle;
        }
        Some(Self { degrees_of_freedom, critical_value: f64::from_bits(high) })
    }

    /// The number of units that Student's t was made for.
    pub fn units(self) -> f64 {
        self.degrees_of_freedom + 1.0
    }

    pub fn two_sided_p(self, statistic: f64) -> f64 {
        match self.degrees_of_freedom {
            f64::INFINITY => normal::two_sided_p(statistic),
            degrees => two_sided_p(statistic, degrees),
        }
    }
}

/// Two-sided, for a test that needs no critical value.
pub fn student_p(t: f64, degrees: f64) -> f64 {
    two_sided_p(t, degrees)
}

fn two_sided_p(t: f64, degrees: f64) -> f64 {
    let odds = t * t / degrees;
    if odds.is_infinite() {
        return 0.0;
    }
    if degrees >= MANY_DEGREES {
        // Hill's normalizing transformation (Algorithm 395, 1970), to its second term.
        let a = degrees - 0.5;
        let b = 48.0 * a * a;
        let y = a * odds.ln_1p();
        let second = (((0.4 * y + 3.3) * y + 24.0) * y + 85.5) / (0.8 * y * y + 100.0 + b);
        return normal::two_sided_p(y.sqrt() * (1.0 + (y + 3.0 - second) / b));
    }
    // The tails are the regularized incomplete beta function of 1 / (1 + odds), at `a` and one half.
    let a = degrees / 2.0;
    let x = 1.0 / (1.0 + odds);
    let rest = odds * x;
    let ln_beta = libm::lgamma(a) + libm::lgamma(0.5) - libm::lgamma(a + 0.5);
    let front = (-a * odds.ln_1p() - ln_beta).exp() * rest.sqrt();
    match x < (a + 1.0) / (a + 2.5) {
        true => front / a / beta_fraction(x, a, 0.5),
        false => 1.0 - front / 0.5 / beta_fraction(rest, 0.5, a),
    }
}

/// The continued fraction of the incomplete beta function, by Lentz's method. `x` is below the mean of the distribution.
fn beta_fraction(x: f64, a: f64, b: f64) -> f64 {
    let (mut value, mut c, mut d) = (1.0, 1.0, 0.0);
    for m in (0..1000).map(f64::from) {
        let odd = -(a + m) * (a + b + m) * x / ((a + 2.0 * m) * (a + 2.0 * m + 1.0));
        let even = (m + 1.0) * (b - m - 1.0) * x / ((a + 2.0 * m + 1.0) * (a + 2.0 * m + 2.0));
        let before = value;
        for term in [odd, even] {
            d = 1.0 / (1.0 + term * d);
            c = 1.0 + term / c;
            value *= c * d;
        }
        if (value / before - 1.0).abs() <= f64::EPSILON {
            break;
        }
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are SciPy's.
    #[test]
    fn tails_and_critical_values_match_on_both_sides_of_the_expansion() {
        for (units, critical_value, p_of_three) in [
            (2, 12.706_204_736_174_694, 0.204_832_764_699_133_45),
            (3, 4.302_652_729_749_462, 0.095_465_966_266_709_13),
            (11, 2.228_138_851_986_274, 0.013_343_655_022_569_57),
            (200, 1.971_956_544_251_753_3, 0.003_044_826_725_106_174),
            (2_000, 1.961_151_420_170_561_3, 0.002_733_160_498_684_667_4),
            (2_001, 1.961_150_826_099_437_7, 0.002_733_143_762_032_8),
            (100_000_000, 1.959_964_008_262_766_7, 0.002_699_796_728_037_501_3),
        ] {
            let reference = Reference::of_units(units, 0.95).unwrap();
            assert!(
                (reference.critical_value / critical_value - 1.0).abs() < 1e-11,
                "{units}: {reference:?}"
            );
            assert!((reference.two_sided_p(-3.0) / p_of_three - 1.0).abs() < 1e-11, "{units}");
            assert_eq!([0.0, 1e200].map(|t| reference.two_sided_p(t)), [1.0, 0.0]);
        }
        assert!(Reference::of_units(1, 0.95).is_none());
    }
}

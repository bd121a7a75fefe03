//! Logarithms and exponentials in arithmetic that vectorizes, which calls into the C library do not.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

/// Up to here, a series of seven or eight terms is off by less than 1e-15 of its value.
pub(super) const SERIES_REACH: f64 = 1.0 / 64.0;

/// For positive numbers that are neither subnormal nor infinite.
#[inline(always)]
pub(super) fn ln(x: f64) -> f64 {
    const FRACTION_BITS: u32 = 52;
    const INTEGERS: f64 = (1u64 << FRACTION_BITS) as f64;
    // x is a power of two times a mantissa between the roots of 1/2 and 2, so the exponent steps at those.
    let bits = x.to_bits().wrapping_add(1f64.to_bits() - FRAC_1_SQRT_2.to_bits());
    let exponent = f64::from_bits(INTEGERS.to_bits() | bits >> FRACTION_BITS) - (INTEGERS + 1023.0);
    let mantissa = f64::from_bits(bits % (1 << FRACTION_BITS) + FRAC_1_SQRT_2.to_bits());
    // ln(m) = 2 atanh(s). The odd terms and the even are summed apart, so that neither waits for the other.
    let s = (mantissa - 1.0) / (mantissa + 1.0);
    let square = s * s;
    let fourth = square * square;
    let even_terms = series(fourth, [2.0 / 5.0, 2.0 / 9.0, 2.0 / 13.0, 2.0 / 17.0]);
    let odd_terms = square * (2.0 / 3.0 + series(fourth, [2.0 / 7.0, 2.0 / 11.0, 2.0 / 15.0, 2.0 / 19.0]));
    exponent * LN_2 + (2.0 * s + s * (odd_terms + even_terms))
}

#[inline(always)]
pub(super) fn small_ln_1p(x: f64) -> f64 {
    series(x, [1.0, -1.0 / 2.0, 1.0 / 3.0, -1.0 / 4.0, 1.0 / 5.0, -1.0 / 6.0, 1.0 / 7.0, -1.0 / 8.0])
}

#[inline(always)]
pub(super) fn small_exp_m1(x: f64) -> f64 {
    series(x, [1.0, 1.0 / 2.0, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0, 1.0 / 5040.0])
}

/// The coefficients are those of x, x^2 and so on.
#[inline(always)]
fn series<const TERMS: usize>(x: f64, coefficients: [f64; TERMS]) -> f64 {
    let mut value = coefficients[TERMS - 1] * x;
    for power in (0..TERMS - 1).rev() {
        value = (value + coefficients[power]) * x;
    }
    value
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_logarithm_matches_the_standard_library() {
        let near_one = (-2000..2000).map(|step| 1.0 + f64::from(step).powi(5) * f64::EPSILON / 8.0);
        let any_size = (0..20_000).map(|step| f64::MIN_POSITIVE * 1.036f64.powi(step));
        for x in near_one.chain(any_size).chain([FRAC_1_SQRT_2.next_down(), FRAC_1_SQRT_2, f64::MAX]) {
            assert!((ln(x) - x.ln()).abs() <= 5e-16 * x.ln().abs(), "ln({x})");
        }
    }

    #[test]
    fn the_series_match_the_standard_library_within_their_reach() {
        for step in (-100..=100).filter(|&step| step != 0) {
            let x = SERIES_REACH * f64::from(step) / 100.0;
            assert!((small_ln_1p(x) / x.ln_1p() - 1.0).abs() < 1e-15, "ln(1 + {x})");
            assert!((small_exp_m1(x) / x.exp_m1() - 1.0).abs() < 1e-15, "exp({x}) - 1");
        }
    }
}

//! The bin of a score: one monotone function for both widths, which `shaders/bins.wgsl` repeats.
//!
//! Bins follow the bits of the magnitude, 2,048 to each power of two, so no range need be known.
//! From 0.5 to 1 they follow the distance to 1 instead, which makes them as fine there as near 0.
//! Exactly 0 and exactly 1 have their own. Magnitudes under 2^-126 share one, as do those from 2^64.

use std::ops::RangeInclusive;

use crate::key;

const PER_OCTAVE: u32 = 1 << 11;

// The bins of magnitudes: 0, the low tail, and then from each of these on.
const SMALL: u32 = 2;
const HALF: u32 = SMALL + 125 * PER_OCTAVE;
const ONE: u32 = HALF + 52 * PER_OCTAVE + 1;
const HIGH_TAIL: u32 = ONE + 1 + 64 * PER_OCTAVE;

/// Negative scores lie below this bin, mirrored.
const ZERO: u32 = HIGH_TAIL;
pub const BINS: usize = 2 * ZERO as usize + 1;

/// A float's exponent and top 11 bits, counted from those of 2^-126.
const STEP_OF_HALF: i32 = 125 * PER_OCTAVE as i32;
const STEP_OF_ONE: i32 = 126 * PER_OCTAVE as i32;

#[inline(always)]
pub fn of_narrow(score: f32) -> u32 {
    let step = |magnitude: f32| (magnitude.to_bits() >> 12).cast_signed() - PER_OCTAVE as i32;
    let magnitude = score.abs();
    from_steps(
        score.is_sign_negative(),
        step(magnitude),
        step(1.0 - magnitude),
        magnitude == 0.0,
        magnitude == 1.0,
    )
}

/// [`of_narrow`] in a third of the operations, and a check that is negative unless it holds: from 2^-126 to below 1.
/// Checks combine by `|`, and that of NaN is negative.
#[inline(always)]
pub fn of_inner_probability(score: f32) -> (u32, i32) {
    let rest = 1.0 - score;
    let distance = if score < rest { score } else { rest };
    let step = (distance.to_bits().cast_signed() >> 12) - PER_OCTAVE as i32;
    // All ones above 0.5, where bins run against the distance.
    let flip = (rest - score).to_bits().cast_signed() >> 31;
    let from_half = ((step - STEP_OF_HALF) ^ flip) - flip;
    ((ZERO + HALF).wrapping_add_signed(from_half), step | (STEP_OF_HALF - step))
}

#[inline(always)]
pub fn of_wide(score: f64) -> u32 {
    let step = |magnitude: f64| (magnitude.to_bits() >> 41) as i32 - (1023 - 126) * PER_OCTAVE as i32;
    let magnitude = score.abs();
    from_steps(
        score.is_sign_negative(),
        step(magnitude),
        step(1.0 - magnitude),
        magnitude == 0.0,
        magnitude == 1.0,
    )
}

/// Selects between values already computed, so that a loop over it vectorizes.
#[inline(always)]
fn from_steps(is_negative: bool, step: i32, step_of_distance: i32, is_zero: bool, is_one: bool) -> u32 {
    let below_half = (SMALL as i32 + step).max(i32::from(!is_zero));
    let below_one = HALF as i32 + STEP_OF_HALF - step_of_distance;
    let from_one = (ONE as i32 + i32::from(!is_one) + step - STEP_OF_ONE).min(HIGH_TAIL as i32);
    let from_half = if step < STEP_OF_ONE { below_one } else { from_one };
    let bin = if step < STEP_OF_HALF { below_half } else { from_half };
    (ZERO as i32 + if is_negative { -bin } else { bin }).cast_unsigned()
}

/// The least and the greatest score of an occupied bin that the run's scores could have had.
pub(super) fn span(bin: u32, has_wide_scores: bool) -> RangeInclusive<f64> {
    let magnitude = bin.abs_diff(ZERO);
    let mut least = least_magnitude(magnitude);
    let mut greatest =
        if magnitude == HIGH_TAIL { f64::INFINITY } else { least_magnitude(magnitude + 1).next_down() };
    if !has_wide_scores {
        (least, greatest) =
            (key::narrow_at_or_above(least).into(), (-key::narrow_at_or_above(-greatest)).into());
    }
    if bin < ZERO { -greatest..=-least } else { least..=greatest }
}

/// The least magnitude that falls in this bin or a later one.
fn least_magnitude(bin: u32) -> f64 {
    let at_step = |step: u32| f64::from_bits(u64::from(step + (1023 - 126) * PER_OCTAVE) << 41);
    match bin {
        0 => 0.0,
        1 => 0.0_f64.next_up(),
        SMALL..=HALF => at_step(bin - SMALL),
        ONE => 1.0,
        _ if bin < ONE => {
            // Between 0.5 and 1, floats are this far apart.
            const SPACING: f64 = f64::EPSILON / 2.0;
            let too_far = at_step(STEP_OF_HALF as u32 + 1 - (bin - HALF));
            1.0 - ((too_far / SPACING).ceil() - 1.0) * SPACING
        }
        _ => at_step(STEP_OF_ONE as u32 + bin - ONE - 1).max(1.0_f64.next_up()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_bin_starts_where_the_one_before_it_ends() {
        for bin in 1..=HIGH_TAIL {
            let least = least_magnitude(bin);
            assert!(of_wide(least) >= ZERO + bin && of_wide(least.next_down()) < ZERO + bin, "bin {bin}");
            assert_eq!(of_wide(-least), 2 * ZERO - of_wide(least));
        }
        assert_eq!([f64::NEG_INFINITY, -0.0, 0.0, f64::INFINITY].map(of_wide), [0, ZERO, ZERO, 2 * ZERO]);
    }

    #[test]
    fn both_widths_agree_and_a_score_lies_in_the_span_of_its_bin() {
        let near = |score: f32| (0..10_000).map(move |steps| score.to_bits() + 5000 - steps);
        let edges = [f32::MIN_POSITIVE, 0.25, 0.5, 1.0].into_iter().flat_map(near);
        assert!([f32::NAN, -f32::NAN].iter().all(|&nan| of_inner_probability(nan).1 < 0));
        let bits = (0..=u32::MAX).step_by(10_007).chain(edges).chain([1, 0x7f80_0000, 0x8000_0000]);
        for score in bits.map(f32::from_bits).filter(|score| !score.is_nan()) {
            let (bin, check) = of_inner_probability(score);
            assert_eq!(
                (check >= 0).then_some(bin),
                (f32::MIN_POSITIVE..1.0).contains(&score).then(|| of_narrow(score))
            );
            assert_eq!(of_narrow(score), of_wide(score.into()), "{score:e}");
            assert!(
                [false, true].iter().all(|&wide| span(of_narrow(score), wide).contains(&score.into())),
                "{score:e}"
            );
        }
    }

    #[test]
    fn zero_and_one_are_alone_in_their_bins() {
        assert_eq!([0.0, 1.0].map(|score| span(of_wide(score), true)), [0.0..=0.0, 1.0..=1.0]);
    }
}

//! The bin of a score: one monotone function for both widths, which `shaders/bins.wgsl` repeats.
//!
//! Bins follow the bits of the magnitude, a fixed number to each power of two, so no range need be known.
//! From 0.5 to 1 they follow the distance to 1 instead, which makes them as fine there as near 0.
//! Exactly 0 and exactly 1 have their own. Magnitudes under 2^-126 share one, as do those from 2^64.

use std::ops::RangeInclusive;

use crate::key;

/// The bins of magnitudes start with that of 0 and that of the low tail.
const SMALL: i32 = 2;

/// A *step* is a float's exponent and its top `octave_bits`, counted from those of 2^-126.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bins {
    octave_bits: u32,
}

impl Bins {
    /// The bins of a whole population.
    pub const FINE: Self = Self { octave_bits: 11 };
    /// The bins of a slice. Hundreds of slices fit the cache, and bounds on ROC AUC are some thousandths apart.
    pub const COARSE: Self = Self { octave_bits: 6 };

    pub const fn octave_bits(self) -> u32 {
        self.octave_bits
    }

    pub const fn count(self) -> u32 {
        2 * self.high_tail().cast_unsigned() + 1
    }

    #[inline(always)]
    const fn steps_in(self, octaves: i32) -> i32 {
        octaves << self.octave_bits
    }

    /// The bin of the magnitude 0.5.
    #[inline(always)]
    const fn half(self) -> i32 {
        SMALL + self.steps_in(125)
    }

    /// The bin of the magnitude 1.
    #[inline(always)]
    const fn one(self) -> i32 {
        self.half() + self.steps_in(52) + 1
    }

    /// The last bin of magnitudes. Negative scores are mirrored, so the score 0 has a bin of this number.
    #[inline(always)]
    const fn high_tail(self) -> i32 {
        self.one() + 1 + self.steps_in(64)
    }

    #[inline(always)]
    fn narrow_step(self, magnitude: f32) -> i32 {
        (magnitude.to_bits().cast_signed() >> (23 - self.octave_bits)) - self.steps_in(1)
    }

    #[inline(always)]
    pub fn of_narrow(self, score: f32) -> u32 {
        let magnitude = score.abs();
        let steps = [self.narrow_step(magnitude), self.narrow_step(1.0 - magnitude)];
        self.of_steps(score.is_sign_negative(), steps, magnitude == 0.0, magnitude == 1.0)
    }

    /// [`Self::of_narrow`] in a third of the operations, and a check that is negative unless it holds: from 2^-126 to
    /// below 1. Checks combine by `|`, and that of NaN is negative.
    #[inline(always)]
    pub fn of_inner_probability(self, score: f32) -> (u32, i32) {
        let rest = 1.0 - score;
        let step = self.narrow_step(if score < rest { score } else { rest });
        let step_of_half = self.steps_in(125);
        // All ones above 0.5, where bins run against the distance.
        let flip = (rest - score).to_bits().cast_signed() >> 31;
        let from_half = ((step - step_of_half) ^ flip) - flip;
        ((self.high_tail() + self.half() + from_half).cast_unsigned(), step | (step_of_half - step))
    }

    #[inline(always)]
    pub fn of_wide(self, score: f64) -> u32 {
        #[expect(clippy::cast_possible_truncation, reason = "the shift leaves at most 23 bits")]
        let step = |magnitude: f64| {
            (magnitude.to_bits() >> (52 - self.octave_bits)) as i32 - self.steps_in(1023 - 126)
        };
        let magnitude = score.abs();
        let steps = [step(magnitude), step(1.0 - magnitude)];
        self.of_steps(score.is_sign_negative(), steps, magnitude == 0.0, magnitude == 1.0)
    }

    /// Selects between values already computed, so that a loop over it vectorizes.
    #[inline(always)]
    fn of_steps(
        self,
        is_negative: bool,
        [step, step_of_distance]: [i32; 2],
        is_zero: bool,
        is_one: bool,
    ) -> u32 {
        let step_of_half = self.steps_in(125);
        let step_of_one = self.steps_in(126);
        let below_half = (SMALL + step).max(i32::from(!is_zero));
        let below_one = self.half() + step_of_half - step_of_distance;
        let from_one = (self.one() + i32::from(!is_one) + step - step_of_one).min(self.high_tail());
        let from_half = if step < step_of_one { below_one } else { from_one };
        let bin = if step < step_of_half { below_half } else { from_half };
        (self.high_tail() + if is_negative { -bin } else { bin }).cast_unsigned()
    }

    /// The least and the greatest score of an occupied bin that the run's scores could have had.
    pub(super) fn span(self, bin: u32, has_wide_scores: bool) -> RangeInclusive<f64> {
        let from_zero = bin.cast_signed() - self.high_tail();
        let magnitude = from_zero.abs();
        let mut least = self.least_magnitude(magnitude);
        let mut greatest = match magnitude == self.high_tail() {
            true => f64::INFINITY,
            false => self.least_magnitude(magnitude + 1).next_down(),
        };
        if !has_wide_scores {
            least = key::narrow_at_or_above(least).into();
            greatest = (-key::narrow_at_or_above(-greatest)).into();
        }
        if from_zero < 0 { -greatest..=-least } else { least..=greatest }
    }

    /// The least magnitude that falls in this bin or a later one.
    fn least_magnitude(self, bin: i32) -> f64 {
        let at_step = |step: i32| {
            f64::from_bits(
                u64::from((step + self.steps_in(1023 - 126)).cast_unsigned()) << (52 - self.octave_bits),
            )
        };
        match bin {
            0 => 0.0,
            1 => 0.0_f64.next_up(),
            _ if bin <= self.half() => at_step(bin - SMALL),
            _ if bin < self.one() => {
                // Between 0.5 and 1, floats are this far apart.
                const SPACING: f64 = f64::EPSILON / 2.0;
                let too_far = at_step(self.steps_in(125) + 1 - (bin - self.half()));
                1.0 - ((too_far / SPACING).ceil() - 1.0) * SPACING
            }
            _ if bin == self.one() => 1.0,
            _ => at_step(self.steps_in(126) + bin - self.one() - 1).max(1.0_f64.next_up()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOTH: [Bins; 2] = [Bins::FINE, Bins::COARSE];

    #[test]
    fn each_bin_starts_where_the_one_before_it_ends() {
        for bins in BOTH {
            let zero = bins.count() / 2;
            for bin in 1..=zero {
                let least = bins.least_magnitude(bin.cast_signed());
                assert!(
                    bins.of_wide(least) >= zero + bin && bins.of_wide(least.next_down()) < zero + bin,
                    "bin {bin}"
                );
                assert_eq!(bins.of_wide(-least), 2 * zero - bins.of_wide(least));
            }
            let ends = [f64::NEG_INFINITY, -0.0, 0.0, f64::INFINITY];
            assert_eq!(ends.map(|score| bins.of_wide(score)), [0, zero, zero, 2 * zero]);
        }
    }

    #[test]
    fn both_widths_agree_and_a_score_lies_in_the_span_of_its_bin() {
        for bins in BOTH {
            let near = |score: f32| (0..10_000).map(move |steps| score.to_bits() + 5000 - steps);
            let edges = [f32::MIN_POSITIVE, 0.25, 0.5, 1.0].into_iter().flat_map(near);
            assert!([f32::NAN, -f32::NAN].iter().all(|&nan| bins.of_inner_probability(nan).1 < 0));
            let bits = (0..=u32::MAX).step_by(10_007).chain(edges).chain([1, 0x7f80_0000, 0x8000_0000]);
            for score in bits.map(f32::from_bits).filter(|score| !score.is_nan()) {
                let bin = bins.of_narrow(score);
                let (quick_bin, check) = bins.of_inner_probability(score);
                assert_eq!(
                    (check >= 0).then_some(quick_bin),
                    (f32::MIN_POSITIVE..1.0).contains(&score).then_some(bin)
                );
                assert_eq!(bin, bins.of_wide(score.into()), "{score:e}");
                assert!(
                    [false, true].iter().all(|&wide| bins.span(bin, wide).contains(&score.into())),
                    "{score:e}"
                );
            }
        }
    }

    #[test]
    fn zero_and_one_are_alone_in_their_bins() {
        for bins in BOTH {
            assert_eq!([0.0, 1.0].map(|score| bins.span(bins.of_wide(score), true)), [0.0..=0.0, 1.0..=1.0]);
        }
    }
}

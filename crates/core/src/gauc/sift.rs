//! Where a class is rare, most groups lack it, and can be left out without being told apart.

use super::{GaucSums, Owner};
use crate::RowCounts;
use crate::shuffle::{Form, Record};

/// Fewer rows do not repay the filter.
const LEAST_ROWS: usize = 1 << 14;
const FILTER_BITS: u32 = 19;
/// Weights are added plainly this many at a time, which loses at most 6 bits.
const PLAIN_TERMS: usize = 64;

/// The word and the bit of a row's group.
#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "part of a hash is a hash")]
fn place<F: Form, X: Owner>(row: &Record<F, X>) -> (usize, u64) {
    let bits = row.group() as u64 ^ X::slice(row.tag) as u64;
    let hash = bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (u64::BITS - FILTER_BITS);
    ((hash / 64) as usize, 1 << (hash % 64))
}

impl GaucSums {
    /// Adds nearly all such groups of `rows`, which are whole groups, to the `sums` of their slices.
    /// It moves the other rows to the front, and returns their number.
    #[inline(always)]
    pub(super) fn sift<F: Form, X: Owner>(
        sums: &mut [Self],
        rows: &mut [Record<F, X>],
        whole: RowCounts,
        negative_factor: f64,
    ) -> usize {
        if whole.positives.min(whole.negatives) > whole.rows() / 8 || rows.len() < LEAST_ROWS {
            return rows.len();
        }
        let (rare_class, mut may_have_rare) =
            (whole.positives < whole.negatives, [0; 1 << (FILTER_BITS - 6)]);
        // Rows of nobody's stay, to be noticed.
        for row in rows.iter().filter(|row| row.tag.is_positive() == rare_class || row.extra.is_null()) {
            let (word, bit) = place(row);
            may_have_rare[word] |= bit;
        }
        // Only rows of the common class are left out here.
        let factor = if rare_class { negative_factor } else { 1.0 };
        let mut start = 0;
        let mut kept = 0;
        while let Some(first) = rows.get(start) {
            let slice = X::slice(first.tag);
            let run =
                rows[start..].iter().take(PLAIN_TERMS).take_while(|row| X::slice(row.tag) == slice).count();
            let kept_before = kept;
            let mut left_out = 0.0;
            for index in start..start + run {
                let row = rows[index];
                let (word, bit) = place(&rows[index]);
                let stays = may_have_rare[word] & bit != 0;
                left_out += row.form.as_group().weight * f64::from(u8::from(!stays));
                rows[kept] = row;
                kept += usize::from(stays);
            }
            let left_out = if F::IS_UNIT { (run - (kept - kept_before)) as f64 } else { left_out };
            sums[slice].left_out += factor * left_out;
            start += run;
        }
        kept
    }
}

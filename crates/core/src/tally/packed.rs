//! An unweighted float32 row in 32 bits, which makes a large slice a third quicker to evaluate than in 64.

use bytemuck::{Pod, Zeroable};

use super::TallyView;
use crate::shuffle::{Extra, Form, Record, Row, Tag};
use crate::{RowCounts, radix_sort};

const SIGN: u32 = 1 << 31;

/// The key of a score that is not negative, whose top bit makes way for the class at the bottom.
#[repr(C, packed)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Packed(u32);

impl Packed {
    #[inline(always)]
    pub fn can_hold(score: f32) -> bool {
        score >= 0.0
    }

    /// `key` is that of a score which it can hold.
    #[inline(always)]
    pub fn new(key: u32, positive: bool) -> Self {
        Self(key << 1 | u32::from(positive))
    }

    #[inline(always)]
    pub fn in_slice(self, number: u32) -> Record<u32> {
        Record { tag: Tag::new(number, self.0 & 1 == 1), form: self.0 >> 1 | SIGN, extra: () }
    }
}

impl Row for Packed {
    type Form = u32;

    #[inline(always)]
    fn unpacked(self) -> Record<u32> {
        self.in_slice(0)
    }
}

impl<'a> TallyView<'a> {
    /// `spare` is as long as `rows`, and is overwritten.
    pub fn of_packed(rows: &'a mut [Packed], spare: &mut [Packed], whole: RowCounts) -> Self {
        let positives = rows.iter().map(|row| u64::from(row.is_positive())).sum();
        radix_sort::sort_by_key(rows, spare, |row| (row.0 >> 1).into());
        Self::of_sorted(rows, RowCounts { positives, negatives: rows.len() as u64 - positives, ..whole })
    }

    /// Like [`Self::of_rows`], but `rows` may be overwritten.
    pub fn consuming<F: Form, X: Extra>(rows: &'a mut [Record<F, X>], whole: RowCounts) -> Self {
        let len = rows.len();
        if !F::IS_NARROW || rows.iter().fold(SIGN, |all, row| all & row.narrow_key()) == 0 {
            return Self::of_rows(rows, whole);
        }
        let words = bytemuck::cast_slice_mut::<_, Packed>(rows);
        let stride = size_of::<Record<F, X>>() / size_of::<Packed>();

        for index in 0..len {
            let row: Record<F, X> =
                *bytemuck::from_bytes(bytemuck::cast_slice(&words[stride * index..][..stride]));

            words[index] = Packed::new(row.narrow_key(), row.tag.is_positive());
        }
        let (packed, spare) = words[..2 * len].split_at_mut(len);
        Self::of_packed(packed, spare, whole)
    }
}

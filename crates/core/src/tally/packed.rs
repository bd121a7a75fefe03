//! An unweighted float32 row in 32 bits, which makes a large slice a third quicker to evaluate than in 64.

use bytemuck::{Pod, Zeroable};

use super::Tallied;
use crate::Census;
use crate::shuffle::{Extra, Form, Record, Row, Tag, sort_by_page};

const SIGN: u32 = 1 << 31;
/// Fewer rows stay in cache as they are.
const LEAST_ROWS: usize = 1 << 16;

/// The key of a score that is not negative, whose top bit makes way for the class at the bottom.
#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Packed(u32);

impl Row for Packed {
    type Form = u32;

    #[inline(always)]
    fn unpacked(self) -> Record<u32> {
        Record { tag: Tag::new(0, self.0 & 1 == 1), form: self.0 >> 1 | SIGN, extra: () }
    }
}

impl<'a> Tallied<'a> {
    /// Like [`Self::of_rows`], but `rows` may be overwritten.
    pub fn consuming<F: Form, X: Extra>(rows: &'a mut [Record<F, X>], whole: Census) -> Self {
        let len = rows.len();
        if !F::IS_NARROW || len < LEAST_ROWS || rows.iter().fold(SIGN, |all, row| all & row.narrow_key()) == 0
        {
            return Self::of_rows(rows, whole);
        }
        let (words, stride) =
            (bytemuck::cast_slice_mut::<_, Packed>(rows), size_of::<Record<F, X>>() / size_of::<Packed>());
        let mut positives = 0;
        for index in 0..len {
            let row: Record<F, X> =
                *bytemuck::from_bytes(bytemuck::cast_slice(&words[stride * index..][..stride]));
            positives += u64::from(row.tag.is_positive());
            words[index] = Packed(row.narrow_key() << 1 | u32::from(row.tag.is_positive()));
        }
        let (packed, sorted) = words[..2 * len].split_at_mut(len);
        sort_by_page(packed, sorted);
        Self::of_sorted(sorted, Census { positives, negatives: len as u64 - positives, ..whole })
    }
}

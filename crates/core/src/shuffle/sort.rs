//! Puts the rows of one group in order of score, and the rows of a part in order of group.

use prefetch_index::prefetch_index;

use super::{Extra, Form, Record};
use crate::radix_sort;

impl<F: Form, X: Extra> Record<F, X> {
    /// Puts the rows of each number next to each other. `spare` is grown as needed, and overwritten.
    pub fn bring_numbers_together(rows: &mut [Self], spare: &mut Vec<Self>) {
        spare.resize(spare.len().max(rows.len()), bytemuck::Zeroable::zeroed());
        // The rows of a part share their lowest byte. With that on top, two passes tell the rest apart.
        radix_sort::sort_by_key(rows, spare, |row| row.tag.number().rotate_right(8).into());
    }

    /// Orders rows by ascending score, and returns those that have weight.
    pub(crate) fn sort(rows: &mut [Self]) -> &[Self] {
        radix_sort::sort_by_key(rows, &mut bytemuck::zeroed_vec(rows.len()), |row| row.form.order());
        &rows[rows.partition_point(|row| !row.has_weight())..]
    }
}

/// Puts the items of each `group` next to each other. `spare` is grown as needed, and overwritten.
#[inline(always)]
pub fn bring_together<T: Copy>(items: &mut [T], spare: &mut Vec<T>, group: impl Fn(&T) -> u128 + Copy) {
    let Some(&first) = items.first() else { return };
    spare.resize(spare.len().max(items.len()), first);
    #[expect(clippy::cast_possible_truncation, reason = "both halves are used")]
    let folded = move |item: &T| group(item) as u64 ^ ((group(item) >> 64) as u64).rotate_left(31);
    radix_sort::sort_by_key(items, spare, move |item| folded(item).wrapping_mul(0xbf58_476d_1ce4_e5b9));
    let shares_hash =
        |pair: &[T]| (folded(&pair[0]) == folded(&pair[1])) & (group(&pair[0]) != group(&pair[1]));
    if items.windows(2).fold(false, |any, pair| any | shares_hash(pair)) {
        items.sort_unstable_by_key(group);
    }
}

/// A counting sort into `ordered`, which is as long. `edges` start as zeros, one more than there are buckets,
/// and become where each bucket starts and where the last one ends.
#[inline(always)]
pub fn order_by<T: Copy>(items: &[T], ordered: &mut [T], edges: &mut [usize], bucket: impl Fn(&T) -> usize) {
    let cursors = &mut edges[1..];
    items.iter().for_each(|item| cursors[bucket(item)] += 1);
    let mut before = 0;
    for cursor in cursors.iter_mut() {
        before += std::mem::replace(cursor, before);
    }
    for &item in items {
        let cursor = &mut cursors[bucket(&item)];
        let index = *cursor;
        *cursor += 1;
        // The bucket's next line, since there are too many streams for the processor to follow.
        prefetch_index(&*ordered, index + 64usize.div_ceil(size_of::<T>()));
        ordered[index] = item;
    }
}

//! Puts the rows of one group in order of score, and the rows of a part in order of group.

use prefetch_index::prefetch_index;

use super::{Extra, Form, Record};
use crate::radix_sort;

impl<F: Form, X: Extra> Record<F, X> {
    /// Orders rows by ascending score, and returns those that have weight.
    pub(crate) fn sort(rows: &mut [Self]) -> &[Self] {
        radix_sort::sort_by_key(rows, &mut bytemuck::zeroed_vec(rows.len()), |row| row.form.order());
        &rows[rows.partition_point(|row| !row.has_weight())..]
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

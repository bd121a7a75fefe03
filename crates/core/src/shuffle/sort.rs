//! Puts the rows of one group in order of score.

use super::{Extra, Form, Record, Row};
use crate::key;

/// Below this many rows, comparing beats counting digits.
pub(crate) const RADIX_SORT_ROWS: usize = 512;
/// The same for the rows of one page, which have half as many digits.
const RADIX_SORT_PAGE_ROWS: usize = 64;
/// More than this would leave the cache in each pass. Dividing them by page first took 45% less time.
const CACHED_BYTES: usize = 512 << 10;

impl<F: Form, X: Extra> Record<F, X> {
    /// Orders rows by ascending score, and returns those that have weight.
    pub(crate) fn sort(rows: &mut [Self]) -> &[Self] {
        if !F::IS_NARROW || rows.len() < RADIX_SORT_ROWS {
            rows.sort_unstable_by_key(|row| row.form.order());
        } else if size_of_val(rows) <= CACHED_BYTES {
            radsort::sort_by_key(rows, |row| row.narrow_key());
        } else {
            let unsorted = rows.to_vec();
            sort_by_page(&unsorted, rows);
        }
        &rows[rows.partition_point(|row| !row.has_weight())..]
    }
}

/// Sorts float32 rows into `sorted`, which is as long.
pub(crate) fn sort_by_page<R: Row>(rows: &[R], sorted: &mut [R]) {
    let mut edges = vec![0; key::PAGES + 1];
    order_by(rows, sorted, &mut edges, |row| key::split(row.narrow_key()).0.into());
    for edge in edges.windows(2).filter(|edge| edge[0] < edge[1]) {
        match &mut sorted[edge[0]..edge[1]] {
            few if few.len() < RADIX_SORT_PAGE_ROWS => few.sort_unstable_by_key(|row| row.narrow_key()),
            page => radsort::sort_by_key(page, |row| key::split(row.narrow_key()).1),
        }
    }
}

/// A counting sort into `ordered`, which is as long. `edges` start as zeros, one more than there are buckets,
/// and become where each bucket starts and where the last one ends.
#[inline(always)]
pub fn order_by<T: Copy>(items: &[T], ordered: &mut [T], edges: &mut [usize], bucket: impl Fn(&T) -> usize) {
    let (cursors, mut before) = (&mut edges[1..], 0);
    items.iter().for_each(|item| cursors[bucket(item)] += 1);
    for cursor in cursors.iter_mut() {
        before += std::mem::replace(cursor, before);
    }
    for item in items {
        let cursor = &mut cursors[bucket(item)];
        ordered[*cursor] = *item;
        *cursor += 1;
    }
}

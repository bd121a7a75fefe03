//! Puts the rows of one group in order of score.

use prefetch_index::prefetch_index;

use super::{Extra, Form, Record, Row};

/// Below this many rows, comparing beats counting digits.
pub(crate) const RADIX_SORT_ROWS: usize = 512;
/// More than this would leave the cache in each pass. Dividing them into bands first took 45% less time.
const CACHED_BYTES: usize = 512 << 10;

const DIGIT_BITS: u32 = 9;
const DIGITS: usize = 1 << DIGIT_BITS;
/// The keys of a band differ only in their two lowest digits.
const BAND_BITS: u32 = 2 * DIGIT_BITS;

impl<F: Form, X: Extra> Record<F, X> {
    /// Orders rows by ascending score, and returns those that have weight.
    pub(crate) fn sort(rows: &mut [Self]) -> &[Self] {
        if !F::IS_NARROW || rows.len() < RADIX_SORT_ROWS {
            rows.sort_unstable_by_key(|row| row.form.order());
        } else if size_of_val(rows) <= CACHED_BYTES {
            radsort::sort_by_key(rows, |row| row.narrow_key());
        } else {
            sort_by_band(&mut rows.to_vec(), rows);
        }
        &rows[rows.partition_point(|row| !row.has_weight())..]
    }
}

/// Sorts float32 rows into `sorted`, which is as long. `rows` is overwritten.
pub(crate) fn sort_by_band<R: Row>(rows: &mut [R], sorted: &mut [R]) {
    let mut edges = vec![0; (1 << (u32::BITS - BAND_BITS)) + 1];
    order_by(rows, sorted, &mut edges, |row| (row.narrow_key() >> BAND_BITS) as usize);
    for edge in edges.windows(2).filter(|edge| edge[0] < edge[1]) {
        match &mut sorted[edge[0]..edge[1]] {
            few if few.len() < DIGITS / 4 => few.sort_unstable_by_key(|row| row.narrow_key()),
            band => sort_band(band, &mut rows[..band.len()]),
        }
    }
}

/// Unlike radsort, whose digits are bytes, it needs two passes and no allocation.
fn sort_band<R: Row>(band: &mut [R], spare: &mut [R]) {
    let low = |row: &R| row.narrow_key() as usize % DIGITS;
    let high = |row: &R| (row.narrow_key() >> DIGIT_BITS) as usize % DIGITS;
    let (mut lows, mut highs) = ([0; DIGITS], [0; DIGITS]);
    for row in band.iter() {
        lows[low(row)] += 1;
        highs[high(row)] += 1;
    }
    place::<false, _>(band, spare, &mut lows, low);
    place::<false, _>(spare, band, &mut highs, high);
}

/// A counting sort into `ordered`, which is as long. `edges` start as zeros, one more than there are buckets,
/// and become where each bucket starts and where the last one ends.
#[inline(always)]
pub fn order_by<T: Copy>(items: &[T], ordered: &mut [T], edges: &mut [usize], bucket: impl Fn(&T) -> usize) {
    let counts = &mut edges[1..];
    items.iter().for_each(|item| counts[bucket(item)] += 1);
    place::<true, _>(items, ordered, counts, bucket);
}

/// `cursors` start as the size of each bucket, and become its end.
#[inline(always)]
fn place<const UNCACHED: bool, T: Copy>(
    items: &[T],
    ordered: &mut [T],
    cursors: &mut [usize],
    bucket: impl Fn(&T) -> usize,
) {
    let mut before = 0;
    for cursor in cursors.iter_mut() {
        before += std::mem::replace(cursor, before);
    }
    for &item in items {
        let cursor = &mut cursors[bucket(&item)];
        let index = *cursor;
        *cursor += 1;
        if UNCACHED {
            // The bucket's next line, since there are too many streams for the processor to follow.
            prefetch_index(&*ordered, index + 64usize.div_ceil(size_of::<T>()));
        }
        ordered[index] = item;
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shuffle::Tag;

    #[test]
    fn bands_of_any_size_are_sorted_with_their_tags() {
        // The shift makes bands of low keys crowded and those of high keys sparse.
        let key = |index: u32| index.wrapping_mul(0x9e37_79b9) >> (index % 20);
        let row = |index| Record { tag: Tag::new(index, false), form: key(index), extra: () };
        let mut rows = Vec::from_iter((0..50_000).map(row));
        let mut sorted = rows.clone();
        sort_by_band(&mut rows, &mut sorted);
        assert!(sorted.is_sorted_by_key(|row| row.form));
        sorted.sort_by_key(|row| row.tag.number());
        assert!(sorted.iter().map(|row| row.form).eq((0..50_000).map(key)));
    }
}

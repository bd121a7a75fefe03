//! The one sort of keys that are spread about evenly, as those of a page or a slice are.
//!
//! Two counting passes order the items by their leading bits. Few then share those, and are put right one by one.

use prefetch_index::prefetch_index;

use crate::tuning::{CACHED_SORT_ROWS, RADIX_SORT_ROWS};

const MOST_DIGIT_BITS: u32 = 12;
const DIGITS: usize = 1 << MOST_DIGIT_BITS;
/// An item that is further than this from its place is in a cluster of keys, which is sorted as a whole.
const MOST_STEPS: usize = 8;

/// Sorts fewer than 2^32 items, in O(n log n) at worst. `spare` is at least as long, and is overwritten.
pub(crate) fn sort_by_key<T: Copy>(items: &mut [T], spare: &mut [T], key: impl Fn(&T) -> u64 + Copy) {
    if items.len() < RADIX_SORT_ROWS {
        return items.sort_unstable_by_key(key);
    }
    let spare = &mut spare[..items.len()];
    let (lowest, highest) =
        items.iter().fold((u64::MAX, 0), |(low, high), item| (key(item).min(low), key(item).max(high)));
    if lowest == highest {
        return;
    }
    // Longer lists are first cut into bands by one digit, so that the passes over each stay in cache.
    let is_cached = items.len() <= CACHED_SORT_ROWS;
    // Two digits tell apart about 64 times as many keys as there are items.
    let digit_bits = if is_cached { ((items.len().ilog2() + 7) / 2).min(MOST_DIGIT_BITS) } else { 8 };
    let shift =
        ((highest - lowest).ilog2() + 1).saturating_sub(if is_cached { 2 * digit_bits } else { digit_bits });
    #[expect(clippy::cast_possible_truncation, reason = "the shift leaves two digits")]
    let leading = move |item: &T| ((key(item) - lowest) >> shift) as usize;
    let low_digit = move |item: &T| leading(item) & ((1 << digit_bits) - 1);
    let high_digit = move |item: &T| leading(item) >> digit_bits;

    let (mut lows, mut highs) = ([0; DIGITS], [0; DIGITS]);
    if is_cached {
        for item in items.iter() {
            lows[low_digit(item) % DIGITS] += 1;
            highs[high_digit(item) % DIGITS] += 1;
        }
        place(items, spare, &mut lows, digit_bits, low_digit);
        place(spare, items, &mut highs, digit_bits, high_digit);
    } else {
        items.iter().for_each(|item| lows[low_digit(item) % DIGITS] += 1);
        spare.copy_from_slice(items);
        place(spare, items, &mut lows, digit_bits, low_digit);
    }
    if shift > 0 {
        sort_alike(items, spare, key, leading);
    }
}

/// `cursors` start as the number of items that have each digit.
#[inline(always)]
fn place<T: Copy>(
    items: &[T],
    ordered: &mut [T],
    cursors: &mut [u32; DIGITS],
    digit_bits: u32,
    digit: impl Fn(&T) -> usize,
) {
    let mut before = 0;
    for cursor in &mut cursors[..1 << digit_bits] {
        before += std::mem::replace(cursor, before);
    }
    for &item in items {
        let cursor = &mut cursors[digit(&item) % DIGITS];
        let index = *cursor as usize;
        *cursor += 1;
        // Stores wait for their lines one by one, and prefetches overlap. This saves a tenth of the time.
        prefetch_index(&*ordered, index);
        ordered[index] = item;
    }
}

/// Finishes the sort of items that are in order of their `leading` bits.
#[inline(always)]
fn sort_alike<T: Copy>(
    items: &mut [T],
    spare: &mut [T],
    key: impl Fn(&T) -> u64 + Copy,
    leading: impl Fn(&T) -> usize,
) {
    let mut next = 1;
    while let Some(offset) = items[next - 1..].windows(2).position(|pair| key(&pair[1]) < key(&pair[0])) {
        let index = next + offset;
        let item = items[index];
        let mut place = index;
        while place > 0 && index - place < MOST_STEPS && key(&item) < key(&items[place - 1]) {
            items[place] = items[place - 1];
            place -= 1;
        }
        items[place] = item;
        next = index + 1;
        if index - place == MOST_STEPS {
            let is_alike = |other: &&T| leading(other) == leading(&item);
            let start = index - items[..index].iter().rev().take_while(is_alike).count();
            next = index + items[index..].iter().take_while(is_alike).count();
            sort_by_key(&mut items[start..next], spare, key);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_sorts(len: usize, key_of: impl Fn(u64) -> u64) {
        let mut items = Vec::from_iter((0..len as u64).map(|index| (key_of(index), index)));
        let mut expected = items.clone();
        expected.sort_unstable();
        sort_by_key(&mut items, &mut expected.clone(), |item| item.0);
        assert!(items.is_sorted_by_key(|item| item.0), "{len} items");
        items.sort_unstable();
        assert!(items == expected, "{len} items");
    }

    fn scrambled(index: u64) -> u64 {
        index.wrapping_mul(0x9e37_79b9_7f4a_7c15).swap_bytes().wrapping_mul(0xbf58_476d_1ce4_e5b9)
    }

    #[test]
    fn any_spread_of_keys_is_sorted_at_each_size() {
        for len in
            [0, 1, RADIX_SORT_ROWS - 1, RADIX_SORT_ROWS, 40_000, CACHED_SORT_ROWS, CACHED_SORT_ROWS + 1]
        {
            assert_sorts(len, scrambled);
            assert_sorts(len, |_| 7);
            assert_sorts(len, |index| scrambled(index) % 5);
            assert_sorts(len, |index| u64::MAX - index);
            // Clusters within clusters, each far closer together than the one around it.
            assert_sorts(len, |index| scrambled(index) >> (index % 8 * 8));
        }
    }

    #[test]
    fn a_cluster_beside_an_outlier_takes_few_steps() {
        let len = 100_000;
        let mut items = Vec::from_iter((0..len).rev().chain([u64::MAX]));
        let mut spare = items.clone();
        let reads = std::cell::Cell::new(0);
        sort_by_key(&mut items, &mut spare, |&item| {
            reads.set(reads.get() + 1);
            item
        });
        assert!(items.is_sorted() && reads.get() < 50 * len, "{} reads of a key", reads.get());
    }
}

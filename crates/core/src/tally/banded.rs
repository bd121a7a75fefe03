//! A long run that is in order only of its bands of keys. That takes half of the time of a sort, and is enough
//! to find the rows of a range, which are sorted anyway when they are folded.

use std::borrow::Cow;

use super::group::{KeyRange, Keyed, select};
use crate::shuffle::order_by;

const BANDS: usize = 256;
/// A band may hold up to one in this many rows, since a range must scan all of the two that it ends in.
const LEAST_SPREAD: usize = 32;

#[derive(Clone)]
pub(super) struct BandedRun<E> {
    pub(super) entries: Vec<E>,
    lowest: u64,
    shift: u32,
}

impl<E: Keyed> BandedRun<E> {
    /// If the keys crowd into a few bands, it gives the entries back, in any order. There is at least one.
    pub(super) fn new(unordered: Vec<E>) -> Result<Self, Vec<E>> {
        let (lowest, highest) = unordered
            .iter()
            .fold((u64::MAX, 0), |(low, high), entry| (entry.key().min(low), entry.key().max(high)));
        let shift = (u64::BITS - (highest - lowest).leading_zeros()).saturating_sub(BANDS.ilog2());
        let mut entries = bytemuck::zeroed_vec(unordered.len());
        let mut edges = [0; BANDS + 1];
        #[expect(clippy::cast_possible_truncation, reason = "the shift leaves a band")]
        order_by(&unordered, &mut entries, &mut edges, |entry| {
            ((entry.key() - lowest) >> shift) as usize % BANDS
        });
        let is_spread = edges.windows(2).all(|edge| (edge[1] - edge[0]) * LEAST_SPREAD <= entries.len());
        if is_spread { Ok(Self { entries, lowest, shift }) } else { Err(entries) }
    }

    /// The entries within `keys`, in no order.
    pub(super) fn within(&self, keys: &KeyRange) -> [Cow<'_, [E]>; 3] {
        let band = |key: u64| key.saturating_sub(self.lowest) >> self.shift;
        let (first, last) = (band(*keys.start()), band(*keys.end()));
        let entries = &self.entries[self.entries.partition_point(|entry| band(entry.key()) < first)..];
        let entries = &entries[..entries.partition_point(|entry| band(entry.key()) <= last)];
        let (in_first, rest) = entries.split_at(entries.partition_point(|entry| band(entry.key()) == first));
        let (between, in_last) = rest.split_at(rest.partition_point(|entry| band(entry.key()) < last));
        [select(in_first, keys), between.into(), select(in_last, keys)]
    }
}

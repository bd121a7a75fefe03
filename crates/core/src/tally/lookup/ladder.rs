//! The rarer class's distinct float64 keys, with an index by their leading bits.

use super::TERMS;
use crate::sum::Sum;
use crate::tally::group::{Group, Keyed};
use crate::tuning::SPARSE_LADDER;

const UNSETTLED: f64 = -1.0;

#[derive(Clone, Copy)]
struct Rung {
    key: u64,
    /// The weight that is rightly ordered against a key just below this one.
    outranked: f64,
}

pub(super) struct Ladder {
    /// Ascending, and then some above every score.
    rungs: Vec<Rung>,
    /// For each bucket of keys, the first rung that is not below it.
    firsts: Vec<u32>,
    /// If most buckets have no rung: the answer for every key of those, and [`UNSETTLED`] for the others.
    settled: Vec<f64>,
    lowest: u64,
    shift: u32,
}

impl Ladder {
    /// A unit of weight counts for `rate`, and the other class has about `ratio` entries to each of this one.
    #[expect(clippy::cast_possible_truncation, reason = "a range has far fewer than 2^32 keys")]
    pub(super) fn new(groups: &[Group], positive: bool, rate: f64, ratio: usize) -> Self {
        let keys = groups.iter().map(|group| group.key).chain([u64::MAX; 3]);
        let mut rungs = Vec::from_iter(keys.map(|key| Rung { key, outranked: 0.0 }));
        let mut sum = Sum::default();
        for step in 0..groups.len() {
            // Positives are rightly ordered against what is below them.
            let index = if positive { groups.len() - 1 - step } else { step };
            sum += groups[index].weight;
            rungs[index + usize::from(!positive)].outranked = sum.value() * rate;
        }
        let is_sparse = ratio >= SPARSE_LADDER;
        let lowest = rungs[0].key;
        let buckets = (groups.len() * if is_sparse { SPARSE_LADDER } else { 2 }).next_power_of_two();
        let span = groups.last().map_or(0, |highest| highest.key - lowest);
        let shift = (u64::BITS - span.leading_zeros()).saturating_sub(buckets.ilog2());
        let mut firsts = vec![0; (span >> shift) as usize + 2];
        groups.iter().for_each(|group| firsts[((group.key - lowest) >> shift) as usize + 1] += 1);
        let mut before = 0;
        for first in &mut firsts {
            before += *first;
            *first = before;
        }
        let answer = |pair: &[u32]| {
            let between = 2.0 * rungs[pair[0] as usize].outranked;
            std::hint::select_unpredictable(pair[0] == pair[1], between, UNSETTLED)
        };
        let settled =
            if is_sparse { firsts.windows(2).map(answer).chain([UNSETTLED]).collect() } else { Vec::new() };
        Self { rungs, firsts, settled, lowest, shift }
    }

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the bucket is an index")]
    fn twice_outranked(&self, key: u64) -> f64 {
        let bucket = (key.saturating_sub(self.lowest) >> self.shift).min(self.firsts.len() as u64 - 1);
        let mut place = self.firsts[bucket as usize] as usize;
        // Nearly every bucket has at most two rungs, which take no branch to pass.
        place += self.rungs[place..place + 2].iter().map(|rung| usize::from(rung.key < key)).sum::<usize>();
        if self.rungs[place].key < key {
            place += self.rungs[place..self.firsts[bucket as usize + 1] as usize]
                .partition_point(|rung| rung.key < key);
        }
        self.rungs[place].outranked + self.rungs[place + usize::from(self.rungs[place].key == key)].outranked
    }

    /// For each of up to [`TERMS`] entries, twice the weight that is rightly ordered against it and once what ties.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the bucket is an index")]
    pub(super) fn twice_for_each<E: Keyed>(&self, entries: &[E]) -> [f64; TERMS] {
        let mut terms = [0.0; TERMS];
        let Some(last) = self.settled.len().checked_sub(1) else {
            terms.iter_mut().zip(entries).for_each(|(term, entry)| *term = self.twice_outranked(entry.key()));
            return terms;
        };
        for (term, entry) in terms.iter_mut().zip(entries) {
            // A key below the lowest wraps to the last bucket.
            *term =
                self.settled[(entry.key().wrapping_sub(self.lowest) >> self.shift).min(last as u64) as usize];
        }
        let mut unsettled = 0u64;
        for (index, term) in terms.iter().enumerate() {
            unsettled |= u64::from(term.is_sign_negative()) << index;
        }
        while unsettled != 0 {
            let index = unsettled.trailing_zeros() as usize;
            terms[index] = self.twice_outranked(entries[index].key());
            unsettled &= unsettled - 1;
        }
        terms
    }
}

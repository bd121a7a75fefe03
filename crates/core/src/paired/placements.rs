//! The placement of a row of either class, at each score of some ranges.

use crate::block::BlockSums;
use crate::fold::{Plan, placement};
use crate::lanes::{Lane, lane};
use crate::shuffle::{Form, Record};
use crate::sum::ClassWeightSum;
use crate::tally::{ScoreRange, Scratch};
use crate::tuning::BLOCK;
use crate::{Error, key};

/// The index may have this many buckets for each score, if that gives every possible key its own.
const MOST_SPARSE: u64 = 8;

/// Its memory is used again for the next ranges.
#[derive(Default)]
pub struct Placements {
    /// Descending.
    keys: Vec<u64>,
    /// For the negative class and the positive, the placement at each key.
    values: [Vec<f64>; 2],
    /// For each bucket of keys from the highest down, the first that is in it or below it.
    firsts: Vec<u32>,
    shift: u32,
    /// No bucket has two keys, as in the busy pages of float32 scores, so no key need be read.
    is_direct: bool,
}

impl Placements {
    /// `first` is the index of the first of `ranges` in the plan.
    #[inline(always)]
    pub fn fill(
        &mut self,
        plan: &Plan,
        first: usize,
        ranges: &[ScoreRange],
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let Self { keys, values: [negative, positive], .. } = self;
        keys.clear();
        negative.clear();
        positive.clear();
        for (index, range) in (first..).zip(ranges) {
            let mut above = ClassWeightSum::from(plan.above[index]);
            range.for_each_block(
                scratch,
                BlockSums::Weights,
                #[inline(always)]
                |block| {
                    let before = above.value();
                    keys.extend_from_slice(&block.scores.map(key::wide)[..block.len]);
                    negative
                        .extend_from_slice(&lane(|i| placement(plan, before, block, false, i))[..block.len]);
                    positive
                        .extend_from_slice(&lane(|i| placement(plan, before, block, true, i))[..block.len]);
                    above += block.total();
                },
            )?;
        }
        self.index_keys();
        Ok(())
    }

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "there are a few buckets for each key")]
    fn index_keys(&mut self) {
        let (Some(&highest), Some(&lowest)) = (self.keys.first(), self.keys.last()) else { return };
        let count = self.keys.len() as u64;
        let step = self.keys.iter().fold(1 << 63, |bits, key| bits | (highest - key)).trailing_zeros();
        self.is_direct = (highest - lowest) >> step < MOST_SPARSE * count;
        self.shift = if self.is_direct { step } else { ((highest - lowest) / count).ilog2() };
        let buckets = ((highest - lowest) >> self.shift) as usize + 1;
        let bucket = |key: u64| ((highest - key) >> self.shift) as usize;
        if self.is_direct {
            // Only the buckets that have a key are ever read.
            self.firsts.resize(buckets, 0);
            (0..).zip(&self.keys).for_each(|(place, &key)| self.firsts[bucket(key)] = place);
            return;
        }
        self.firsts.clear();
        self.firsts.resize(buckets + 1, 0);
        (1..).zip(&self.keys).for_each(|(end, &key)| self.firsts[bucket(key) + 1] = end);
        let mut first = 0;
        for place in &mut self.firsts {
            first = first.max(*place);
            *place = first;
        }
    }

    /// The placements of up to a block of rows, whose scores are in the ranges.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "a bucket is an index")]
    pub fn look_up<F: Form>(&self, rows: &[Record<F, f64>], placements: &mut Lane) {
        // A loop for each step, so that the cache misses of many rows overlap.
        let (mut keys, mut places) = ([0; BLOCK], [0; BLOCK]);
        keys.iter_mut().zip(rows).for_each(|(key, row)| *key = row.form.as_group().key);
        let keys = &keys[..rows.len()];
        let highest = self.keys[0];
        let bucket = |key: u64| ((highest - key) >> self.shift) as usize;
        places.iter_mut().zip(keys).for_each(|(place, &key)| *place = self.firsts[bucket(key)] as usize);
        if !self.is_direct {
            for (place, &key) in places.iter_mut().zip(keys) {
                // Most buckets have at most three keys, which take no branch to pass.
                *place += usize::from(self.keys[*place] > key);
                *place += usize::from(self.keys[*place] > key);
            }
            for (place, &key) in places.iter_mut().zip(keys).filter(|(place, key)| self.keys[**place] > **key)
            {
                let rest = &self.keys[*place..self.firsts[bucket(key) + 1] as usize];
                *place += rest.partition_point(|&higher| higher > key);
            }
        }
        for ((placement, row), place) in placements.iter_mut().zip(rows).zip(&places) {
            *placement = self.values[usize::from(row.tag.is_positive())][*place];
        }
    }
}

//! The [`Ranks`] of a row of either class, at any score within some ranges of a tally.
//!
//! A negative row's ranks change only at the scores of positives, so only those have an entry. Where positives are
//! rare, that keeps the table small, and most rows fall in a sparse part of it that stays in cache.

use prefetch_index::prefetch_index;

use super::Ranks;
use crate::block::BlockSums;
use crate::fold::Plan;
use crate::fold::influence::{PrecisionStep, placement};
use crate::sum::{ClassWeightSum, Sum};
use crate::tally::{ScoreRange, Scratch};
use crate::tuning::BLOCK;
use crate::{Error, Scores, key};

/// The index has at most this many sections, each of which has buckets for as many entries as it holds.
const MOST_SECTIONS: usize = 1 << 12;
/// The entries from the first of its bucket that a key is compared with at once.
const SCANNED: usize = 8;
/// At most so many fall in a bucket on average, so that few hold more than are scanned.
const BUCKET_ENTRIES: usize = 5;

#[derive(Clone, Copy)]
struct RankEntry {
    key: u64,
    /// The ranks of a negative row that scores above this key, and below the one before it.
    of_negatives: Ranks,
}

/// The entries of one range, descending. In place of its term of average precision, each has its own step's slope.
#[derive(Default)]
pub struct RangeRanks {
    entries: Vec<RankEntry>,
    /// The placement, the precision and the slope of a positive row at each entry.
    positives: Vec<[f64; 3]>,
}

pub struct RankTable {
    /// Descending, and then one that is below every key.
    keys: Vec<u64>,
    of_negatives: Vec<Ranks>,
    of_positives: Vec<Ranks>,
    /// The sum of its steps' slopes for each class, which the terms of any higher scores lack.
    pub slopes: [f64; 2],
    index: KeyIndex,
}

/// Finds an entry near that of any key. Keys are measured down from the highest, and cut into sections of one width.
struct KeyIndex {
    highest: u64,
    span: u64,
    section_bits: u32,
    /// The first bucket of each, and the bits of a distance that fall within one of its buckets.
    sections: Vec<(u32, u32)>,
    /// For each bucket, the first entry that is in it or below it.
    firsts: Vec<u32>,
    /// The leading bits of each entry's distance, and then [`SCANNED`] that are beyond every key. They stay in cache
    /// where the entries do not, so most rows fetch one line from memory, which takes a third off a lookup.
    short_distances: Vec<u32>,
    dropped_bits: u32,
}

impl RangeRanks {
    /// `index` is that of the range in the plan.
    #[inline(always)]
    pub fn new(plan: &Plan, index: usize, range: &ScoreRange, scratch: &mut Scratch) -> Result<Self, Error> {
        let mut ranks = Self::default();
        if plan.within[index].positive == 0.0 {
            return Ok(ranks);
        }
        let mut running = ClassWeightSum::from(plan.above[index]);
        range.for_each_block(
            scratch,
            BlockSums::Weights,
            #[inline(always)]
            |block| {
                plan.weighting.scale_block(block);
                let block = &*block;
                let above = running.value();
                let mut with_positives = [0; BLOCK];
                let mut count = 0;
                for (i, &weight) in block.positive.iter().enumerate() {
                    with_positives[count % BLOCK] = i;
                    count += usize::from(weight > 0.0);
                }
                for i in with_positives[..count].iter().map(|i| i % BLOCK) {
                    let PrecisionStep { precision, slopes } = PrecisionStep::at(above, block, i);
                    let higher = above.positive + (block.through(i).positive - block.positive[i]);
                    ranks.entries.push(RankEntry {
                        key: key::wide(block.scores[i]),
                        of_negatives: [higher * plan.rate.positive, slopes[0]],
                    });
                    ranks.positives.push([placement(plan, above, block, true, i), precision, slopes[1]]);
                }
                running += block.total();
            },
        )?;
        Ok(ranks)
    }
}

impl RankTable {
    /// With all that it takes to make one.
    pub const BYTES_PER_ENTRY: usize = 116;

    /// `ranges` are neighbours, and `end` is the index in the plan of the one after them.
    pub fn new(plan: &Plan, ranges: Vec<RangeRanks>, end: usize) -> Self {
        let count = ranges.iter().map(|range| range.entries.len()).sum::<usize>();
        let mut keys = vec![0; count + 1];
        let mut of_negatives = vec![[plan.above[end].positive * plan.rate.positive, 0.0]; count + 1];
        let mut of_positives = vec![[0.0; 2]; count + 1];
        let mut place = count;
        let mut slopes = [Sum::default(); 2];
        for range in ranges.into_iter().rev() {
            for (entry, [placement, precision, slope]) in range.entries.into_iter().zip(range.positives).rev()
            {
                place -= 1;
                slopes[0] += entry.of_negatives[1];
                slopes[1] += slope;
                keys[place] = entry.key;
                of_negatives[place] = [entry.of_negatives[0], slopes[0].value()];
                of_positives[place] = [placement, precision + slopes[1].value()];
            }
        }
        Self {
            index: KeyIndex::new(&keys[..count]),
            keys,
            of_negatives,
            of_positives,
            slopes: slopes.map(Sum::value),
        }
    }

    /// A row that is not in the ranges gets ranks that are finite and mean nothing.
    #[inline(always)]
    pub fn look_up(&self, labels: &[bool], scores: Scores, ranks: &mut Vec<Ranks>) {
        let mut keys = [0; BLOCK];
        for (start, labels) in (0..).step_by(BLOCK).zip(labels.chunks(BLOCK)) {
            match scores {
                Scores::F32(scores) => keys
                    .iter_mut()
                    .zip(&scores[start..])
                    .for_each(|(key, &score)| *key = key::wide(score.into())),
                Scores::F64(scores) => {
                    keys.iter_mut().zip(&scores[start..]).for_each(|(key, &score)| *key = key::wide(score))
                }
            }
            self.look_up_block(labels, &keys[..labels.len()], ranks);
        }
    }

    /// There is a loop for each step, so that the cache misses of many rows overlap.
    #[inline(always)]
    fn look_up_block(&self, labels: &[bool], keys: &[u64], ranks: &mut Vec<Ranks>) {
        let (firsts, distances) = (&self.index.firsts[..], &self.index.short_distances[..]);
        let mut places = [0; BLOCK];
        let places = &mut places[..keys.len()];
        for (place, &key) in places.iter_mut().zip(keys) {
            *place = self.index.bucket(key);
            prefetch_index(firsts, *place);
        }
        for place in places.iter_mut() {
            *place = firsts[*place] as usize;
            prefetch_index(distances, *place);
            prefetch_index(distances, *place + SCANNED);
        }
        let mut others = [0; BLOCK];
        let mut count = 0;
        for (row, ((place, &key), &label)) in places.iter_mut().zip(keys).zip(labels).enumerate() {
            let own = self.index.short_distance(key);
            let scanned = &distances[*place..*place + SCANNED];
            *place += scanned.iter().map(|&distance| u32::from(distance < own)).sum::<u32>() as usize;
            prefetch_index(&self.of_negatives, *place);
            others[count % BLOCK] = row;
            count += usize::from(label | (distances[*place] <= own));
        }
        for &row in &others[..count] {
            prefetch_index(&self.keys, places[row]);
            prefetch_index(&self.of_positives, places[row] * usize::from(labels[row]));
        }
        let start = ranks.len();
        ranks.extend(places.iter().map(|&place| self.of_negatives[place]));
        // Positives, ties and near ties, and rows in full buckets.
        for &row in &others[..count] {
            let (key, mut place) = (keys[row], places[row]);
            if self.keys[place] > key {
                let rest_of_bucket = &self.keys[place..firsts[self.index.bucket(key) + 1] as usize];
                place += rest_of_bucket.partition_point(|&other| other > key);
            }
            let [higher, precision] = self.of_negatives[place];
            let through = self.of_negatives[place + usize::from(self.keys[place] == key)][0];
            let of_negative = [0.5 * (higher + through), precision];
            ranks[start + row] = if labels[row] { self.of_positives[place] } else { of_negative };
        }
    }
}

impl KeyIndex {
    fn new(keys: &[u64]) -> Self {
        let highest = keys.first().copied().unwrap_or(0);
        let span = highest - keys.last().copied().unwrap_or(0);
        let span_bits = u64::BITS - span.leading_zeros();
        let most_sections = (keys.len() / 8).clamp(2, MOST_SECTIONS);
        let section_bits = span_bits.saturating_sub(most_sections.ilog2());
        let mut index = Self {
            highest,
            span,
            section_bits,
            sections: Vec::new(),
            firsts: Vec::new(),
            short_distances: Vec::new(),
            dropped_bits: span_bits.saturating_sub(u32::BITS - 1),
        };
        let (mut rest, mut buckets) = (keys, 0);
        for section in 0..=span >> section_bits {
            let own;
            (own, rest) =
                rest.split_at(rest.partition_point(|key| (highest - key) >> section_bits <= section));
            let bucket_bits =
                own.len().div_ceil(BUCKET_ENTRIES).next_power_of_two().ilog2().min(section_bits);
            index.sections.push((buckets, section_bits - bucket_bits));
            buckets += 1 << bucket_bits;
        }
        let mut firsts = vec![0; buckets as usize + 1];
        (1..).zip(keys).for_each(|(end, &key)| firsts[index.bucket(key) + 1] = end);
        let mut first = 0;
        for place in &mut firsts {
            first = first.max(*place);
            *place = first;
        }
        let short_distances =
            keys.iter().map(|&key| index.short_distance(key)).chain([u32::MAX; SCANNED]).collect();
        Self { firsts, short_distances, ..index }
    }

    /// A key beyond either end counts as that end.
    #[inline(always)]
    fn distance(&self, key: u64) -> u64 {
        self.highest.saturating_sub(key).min(self.span)
    }

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "31 bits are left")]
    fn short_distance(&self, key: u64) -> u32 {
        (self.distance(key) >> self.dropped_bits) as u32
    }

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "sections and buckets are indexes")]
    fn bucket(&self, key: u64) -> usize {
        let distance = self.distance(key);
        let (first, shift) = self.sections[(distance >> self.section_bits) as usize];
        first as usize + ((distance & ((1 << self.section_bits) - 1)) >> shift) as usize
    }
}

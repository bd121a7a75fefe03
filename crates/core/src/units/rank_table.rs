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
const SCANNED: usize = 3;

#[repr(C)]
#[derive(Clone, Copy)]
struct Entry {
    key: u64,
    /// Those of a negative row that scores above this key, and below the one before it.
    of_negatives: Ranks,
}

/// The entries of one range, descending. In place of its term of average precision, each has its own step's slope.
#[derive(Default)]
pub struct RangeRanks {
    entries: Vec<Entry>,
    /// The placement, the precision and the slope of a positive row at each entry.
    positives: Vec<[f64; 3]>,
}

pub struct RankTable {
    /// Descending, and then some that are below every key.
    entries: Vec<Entry>,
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
                    ranks.entries.push(Entry {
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
    pub const BYTES_PER_ENTRY: usize = 112;

    /// `ranges` are neighbours, and `end` is the index in the plan of the one after them.
    pub fn new(plan: &Plan, ranges: Vec<RangeRanks>, end: usize) -> Self {
        let count = ranges.iter().map(|range| range.entries.len()).sum::<usize>();
        let last = Entry { key: 0, of_negatives: [plan.above[end].positive * plan.rate.positive, 0.0] };
        let mut entries = vec![last; count + SCANNED];
        let mut of_positives = vec![[0.0; 2]; count + 1];
        let mut places = entries[..count].iter_mut().zip(&mut of_positives).rev();
        let mut slopes = [Sum::default(); 2];
        for range in ranges.into_iter().rev() {
            let own = range.entries.into_iter().zip(range.positives).rev();
            for ((Entry { key, of_negatives }, [placement, precision, slope]), (entry, of_positive)) in
                own.zip(&mut places)
            {
                slopes[0] += of_negatives[1];
                slopes[1] += slope;
                *entry = Entry { key, of_negatives: [of_negatives[0], slopes[0].value()] };
                *of_positive = [placement, precision + slopes[1].value()];
            }
        }
        Self {
            index: KeyIndex::new(&entries[..count]),
            entries,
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
        let (entries, firsts) = (&self.entries[..], &self.index.firsts[..]);
        let mut places = [0; BLOCK];
        let places = &mut places[..keys.len()];
        for (place, &key) in places.iter_mut().zip(keys) {
            *place = self.index.bucket(key);
            prefetch_index(firsts, *place);
        }
        for place in places.iter_mut() {
            *place = firsts[*place] as usize;
            prefetch_index(entries, *place);
            prefetch_index(entries, *place + 2);
        }
        let start = ranks.len();
        ranks.resize(start + keys.len(), [0.0; 2]);
        let mut others = [0; BLOCK];
        let mut count = 0;
        let rows = places.iter_mut().zip(keys).zip(labels).zip(&mut ranks[start..]);
        for (row, (((place, &key), &label), ranks)) in rows.enumerate() {
            // Few keys have more than three entries above them in their bucket, and those take no branch to pass.
            *place += entries[*place..*place + SCANNED]
                .iter()
                .map(|entry| usize::from(entry.key > key))
                .sum::<usize>();
            let entry = &entries[*place];
            *ranks = entry.of_negatives;
            others[count % BLOCK] = row;
            count += usize::from(label | (entry.key >= key));
        }
        for &row in &others[..count] {
            prefetch_index(&self.of_positives, places[row] * usize::from(labels[row]));
        }
        // Positives, ties, and rows in full buckets.
        for &row in &others[..count] {
            let (key, mut place) = (keys[row], places[row]);
            if entries[place].key > key {
                place += entries[place..firsts[self.index.bucket(key) + 1] as usize]
                    .partition_point(|entry| entry.key > key);
            }
            let [higher, precision] = entries[place].of_negatives;
            let through = entries[place + usize::from(entries[place].key == key)].of_negatives[0];
            let of_negative = [0.5 * (higher + through), precision];
            ranks[start + row] = if labels[row] { self.of_positives[place] } else { of_negative };
        }
    }
}

impl KeyIndex {
    #[expect(clippy::cast_possible_truncation, reason = "a table has far fewer than 2^30 entries")]
    fn new(entries: &[Entry]) -> Self {
        let highest = entries.first().map_or(0, |entry| entry.key);
        let span = highest - entries.last().map_or(0, |entry| entry.key);
        let most_sections = (entries.len() / 8).clamp(2, MOST_SECTIONS);
        let section_bits = (u64::BITS - span.leading_zeros()).saturating_sub(most_sections.ilog2());
        let mut index = Self { highest, span, section_bits, sections: Vec::new(), firsts: Vec::new() };
        let (mut rest, mut buckets) = (entries, 0);
        for section in 0..=span >> section_bits {
            let own;
            (own, rest) =
                rest.split_at(rest.partition_point(|entry| (highest - entry.key) >> section_bits <= section));
            let bucket_bits = own.len().div_ceil(2).next_power_of_two().ilog2().min(section_bits);
            index.sections.push((buckets, section_bits - bucket_bits));
            buckets += 1 << bucket_bits;
        }
        let mut firsts = vec![0; buckets as usize + 1];
        (1..).zip(entries).for_each(|(end, entry)| firsts[index.bucket(entry.key) + 1] = end);
        let mut first = 0;
        for place in &mut firsts {
            first = first.max(*place);
            *place = first;
        }
        Self { firsts, ..index }
    }

    /// A key beyond either end is in the bucket at that end.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "sections and buckets are indexes")]
    fn bucket(&self, key: u64) -> usize {
        let distance = self.highest.saturating_sub(key).min(self.span);
        let (first, shift) = self.sections[(distance >> self.section_bits) as usize];
        first as usize + ((distance & ((1 << self.section_bits) - 1)) >> shift) as usize
    }
}

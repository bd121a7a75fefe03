//! The rightly ordered pairs within one range, which is all that ROC AUC needs of it.
//!
//! Only the rarer class is put in order. Each row of the other looks up its place in that.

use super::group::{Group, Keyed, Keys};
use super::narrow::{Narrow, Piece, zeroed};
use super::side::Side;
use crate::key::PAGE_KEYS;
use crate::masses::Sum;
use crate::{Error, Masses};

/// Under this many rows, a page costs less to fold than a table costs to sum.
const FEW_ROWS: u64 = 1 << 12;
/// Terms are added plainly this many at a time, which loses at most 6 bits.
const PLAIN_TERMS: usize = 64;

/// Each rightly ordered pair twice, and each tie once.
pub(crate) enum HalfPairs {
    Counted(u128),
    /// Over the total weights of both classes.
    Weighed(f64),
}

/// For each key of a float32 page, twice the rarer rows below it and once those at it.
pub(super) struct PlaceTable(Box<[u32; PAGE_KEYS]>);

impl Default for PlaceTable {
    fn default() -> Self {
        Self(zeroed())
    }
}

impl PlaceTable {
    /// Each class has at most `u32::MAX` rows.
    #[inline(always)]
    pub(super) fn half_pairs(
        &mut self,
        negative: &Narrow,
        positive: &Narrow,
    ) -> Result<Option<HalfPairs>, Error> {
        let is_positive_rarer = positive.rows() < negative.rows();
        let (rarer, other) = if is_positive_rarer { (positive, negative) } else { (negative, positive) };
        if other.rows() < FEW_ROWS || 2 * rarer.rows() > u32::MAX.into() {
            return Ok(None);
        }
        let (places, mut below, mut rarer_below) = (&mut *self.0, 0, 0);
        places.fill(0);
        rarer.for_each_piece(|piece| match piece {
            Piece::List(offsets) => offsets.iter().for_each(|&offset| places[usize::from(offset)] += 1),
            Piece::Table(counts) => places.iter_mut().zip(counts).for_each(|(place, rows)| *place += rows),
        })?;
        for place in places.iter_mut() {
            let through = below + *place;
            (*place, below) = (below + through, through);
        }
        other.for_each_piece(
            #[inline(always)]
            |piece| {
                rarer_below += match piece {
                    Piece::List(offsets) => {
                        offsets.iter().map(|&offset| u64::from(places[usize::from(offset)])).sum::<u64>()
                    }
                    Piece::Table(counts) => places
                        .iter()
                        .zip(counts)
                        .map(|(&place, &rows)| u64::from(place) * u64::from(rows))
                        .sum(),
                }
            },
        )?;
        let all = 2 * rarer.rows() * other.rows();
        Ok(Some(HalfPairs::Counted(if is_positive_rarer { all - rarer_below } else { rarer_below }.into())))
    }
}

#[derive(Clone, Copy)]
struct Rung {
    key: u64,
    /// The weight that is rightly ordered against a key just below this one.
    outranked: f64,
}

/// The rarer class's distinct float64 keys, with an index by their leading bits.
pub(super) struct Ladder {
    /// Ascending, and then some above every score.
    rungs: Vec<Rung>,
    /// For each bucket of keys, the first rung that is not below it.
    firsts: Vec<u32>,
    lowest: u64,
    shift: u32,
    /// What a unit of the other class's weight counts for.
    rate: f64,
}

impl Ladder {
    /// `sides` are the negative and the positive, and `own` is their weight within `keys`. Weighted rows have `rates`.
    pub(super) fn half_pairs(
        sides: [&Side; 2],
        keys: &Keys,
        own: Masses,
        rates: Option<Masses>,
    ) -> Result<Option<HalfPairs>, Error> {
        // Under 2^53, float64 counts the pairs exactly.
        let is_inexact = rates.is_none() && own.positive * own.negative >= (1u64 << 52) as f64;
        if is_inexact || sides.iter().any(|side| side.narrow.rows() > 0) {
            return Ok(None);
        }
        let rarer = usize::from(sides[1].entries() < sides[0].entries());
        let scales = rates.map_or([1.0; 2], |rates| [rates.negative, rates.positive]);
        let ladder = Self::new(&sides[rarer].groups(keys)?, rarer == 1, scales[rarer], scales[1 - rarer]);
        let mut sum = Sum::default();
        sides[1 - rarer].sorted().iter().try_for_each(|runs| runs.look_up(keys, &ladder, &mut sum))?;
        #[expect(clippy::cast_possible_truncation, reason = "the sum is whole")]
        Ok(Some(rates.map_or(HalfPairs::Counted(sum.value() as u128), |_| HalfPairs::Weighed(sum.value()))))
    }

    #[expect(clippy::cast_possible_truncation, reason = "a range has far fewer than 2^32 keys")]
    fn new(groups: &[Group], positive: bool, own_rate: f64, rate: f64) -> Self {
        let keys = groups.iter().map(|group| group.key).chain([u64::MAX; 3]);
        let (mut rungs, mut sum) =
            (Vec::from_iter(keys.map(|key| Rung { key, outranked: 0.0 })), Sum::default());
        for step in 0..groups.len() {
            // Positives are rightly ordered against what is below them.
            let index = if positive { groups.len() - 1 - step } else { step };
            sum += groups[index].weight;
            rungs[index + usize::from(!positive)].outranked = sum.value() * own_rate;
        }
        let (lowest, buckets) = (rungs[0].key, (2 * groups.len()).next_power_of_two());
        let span = groups.last().map_or(0, |highest| highest.key - lowest);
        let shift = (u64::BITS - span.leading_zeros()).saturating_sub(buckets.ilog2());
        let mut firsts = vec![0; (span >> shift) as usize + 2];
        groups.iter().for_each(|group| firsts[((group.key - lowest) >> shift) as usize + 1] += 1);
        let mut before = 0;
        for first in &mut firsts {
            before += *first;
            *first = before;
        }
        Self { rungs, firsts, lowest, shift, rate }
    }

    pub(super) fn add_up<E: Keyed>(&self, entries: &[E], sum: &mut Sum) {
        for entries in entries.chunks(PLAIN_TERMS) {
            let terms =
                entries.iter().map(|entry| entry.as_group().weight * self.twice_outranked(entry.key()));
            *sum += terms.sum::<f64>() * self.rate;
        }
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
}

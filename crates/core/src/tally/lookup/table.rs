//! The rarer class of an unweighted float32 page, as a count for each key.

use std::ops::AddAssign;

use super::HalfPairs;
use crate::Error;
use crate::key::PAGE_KEYS;
use crate::tally::narrow::{Narrow, NarrowRows, zeroed};
use crate::tuning::{PLACE_TABLE_ROWS, SHORT_PLACE_ROWS};

/// For each key of a float32 page, twice the rarer rows below it and once those at it.
#[derive(Default)]
pub(in crate::tally) struct PlaceTable {
    /// For a page with few rarer rows. It is summed four keys at a time, and takes half of the cache.
    short: Option<Box<[u16; PAGE_KEYS]>>,
    long: Option<Box<[u32; PAGE_KEYS]>>,
}

impl PlaceTable {
    /// Each class has at most `u32::MAX` rows.
    #[inline(always)]
    pub(in crate::tally) fn half_pairs(
        &mut self,
        negative: &Narrow,
        positive: &Narrow,
    ) -> Result<Option<HalfPairs>, Error> {
        let is_positive_rarer = positive.rows() < negative.rows();
        let (rarer, other) = if is_positive_rarer { (positive, negative) } else { (negative, positive) };
        if other.rows() < PLACE_TABLE_ROWS as u64 || 2 * rarer.rows() > u32::MAX.into() {
            return Ok(None);
        }
        let rarer_below = if rarer.rows() <= SHORT_PLACE_ROWS as u64 {
            let places = self.short.get_or_insert_with(zeroed);
            count(rarer, places)?;
            sum_short(places);
            look_up(other, places)?
        } else {
            let places = self.long.get_or_insert_with(zeroed);
            count(rarer, places)?;
            sum_long(places);
            look_up(other, places)?
        };
        let all = 2 * rarer.rows() * other.rows();
        Ok(Some(HalfPairs::Counted(if is_positive_rarer { all - rarer_below } else { rarer_below }.into())))
    }
}

/// A place has room for all of the rows.
#[inline(always)]
fn count<P>(rows: &Narrow, places: &mut [P; PAGE_KEYS]) -> Result<(), Error>
where
    P: Copy + Default + AddAssign + From<u8> + TryFrom<u32>,
{
    places.fill(P::default());
    rows.for_each_piece(|piece| match piece {
        NarrowRows::List(offsets) => {
            offsets.iter().for_each(|&offset| places[usize::from(offset)] += 1.into())
        }
        NarrowRows::Table(counts) => {
            places
                .iter_mut()
                .zip(counts)
                .for_each(|(place, &rows)| *place += rows.try_into().unwrap_or_default());
        }
    })
}

#[inline(always)]
fn sum_long(places: &mut [u32; PAGE_KEYS]) {
    let mut below = 0;
    for place in places {
        let through = below + *place;
        (*place, below) = (below + through, through);
    }
}

#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "each quarter of a word is a place")]
fn sum_short(places: &mut [u16; PAGE_KEYS]) {
    // A product with this adds each quarter of a word to all the higher ones.
    const ONES: u64 = 0x0001_0001_0001_0001;
    let mut below = 0;
    for four in places.as_chunks_mut::<4>().0 {
        let own = four.iter().rev().fold(0, |word, &rows| word << 16 | u64::from(rows));
        let through = own.wrapping_mul(ONES);
        let word = 2 * (below * ONES + through) - own;
        *four = [0, 16, 32, 48].map(|shift| (word >> shift) as u16);
        below += through >> 48;
    }
}

#[inline(always)]
fn look_up<P: Copy + Into<u64>>(rows: &Narrow, places: &[P; PAGE_KEYS]) -> Result<u64, Error> {
    let mut sum = 0;
    rows.for_each_piece(
        #[inline(always)]
        |piece| {
            sum += match piece {
                NarrowRows::List(offsets) => {
                    offsets.iter().map(|&offset| places[usize::from(offset)].into()).sum::<u64>()
                }
                NarrowRows::Table(counts) => {
                    places.iter().zip(counts).map(|(&place, &rows)| place.into() * u64::from(rows)).sum()
                }
            }
        },
    )?;
    Ok(sum)
}

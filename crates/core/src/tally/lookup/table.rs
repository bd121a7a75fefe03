//! The rarer class of an unweighted float32 page, as a count for each key.

use super::HalfPairs;
use crate::Error;
use crate::key::PAGE_KEYS;
use crate::tally::narrow::{Narrow, NarrowRows, zeroed};

/// Under this many rows, a page costs less to fold than a table costs to sum.
const FEW_ROWS: u64 = 1 << 12;

/// For each key of a float32 page, twice the rarer rows below it and once those at it.
pub(in crate::tally) struct PlaceTable(Box<[u32; PAGE_KEYS]>);

impl Default for PlaceTable {
    fn default() -> Self {
        Self(zeroed())
    }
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
        if other.rows() < FEW_ROWS || 2 * rarer.rows() > u32::MAX.into() {
            return Ok(None);
        }
        let places = &mut *self.0;
        let mut below = 0;
        let mut rarer_below = 0;
        places.fill(0);
        rarer.for_each_piece(|piece| match piece {
            NarrowRows::List(offsets) => offsets.iter().for_each(|&offset| places[usize::from(offset)] += 1),
            NarrowRows::Table(counts) => {
                places.iter_mut().zip(counts).for_each(|(place, rows)| *place += rows)
            }
        })?;
        for place in places.iter_mut() {
            let through = below + *place;
            (*place, below) = (below + through, through);
        }
        other.for_each_piece(
            #[inline(always)]
            |piece| {
                rarer_below += match piece {
                    NarrowRows::List(offsets) => {
                        offsets.iter().map(|&offset| u64::from(places[usize::from(offset)])).sum::<u64>()
                    }
                    NarrowRows::Table(counts) => places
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

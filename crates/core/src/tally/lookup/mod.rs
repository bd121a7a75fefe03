//! The rightly ordered pairs within one range, which is all that ROC AUC needs of it.
//!
//! Only the rarer class is put in order. Each row of the other looks up its place in that.

mod grid;
mod ladder;
mod table;

use bineval_model::ClassWeights;

pub(super) use self::grid::Grid;
use self::ladder::Ladder;
pub(super) use self::table::PlaceTable;
use super::group::{KeyRange, Keyed};
use super::runs::Visitor;
use super::side::Side;
use crate::Error;
use crate::block::sum_of;
use crate::sum::Sum;
use crate::tuning::GRID_ROWS;

/// Rows are looked up and added plainly this many at a time, which loses at most 6 bits.
const TERMS: usize = 64;

/// Each rightly ordered pair twice, and each tie once.
pub(crate) enum HalfPairs {
    Counted(u128),
    /// Over the total weights of both classes.
    Weighed(f64),
}

/// What is known of a range before its rows are read.
#[derive(Clone, Copy)]
pub(crate) struct Known {
    pub(crate) own: ClassWeights,
    /// What a unit of each class's weight counts for, if rows have weights.
    pub(crate) rates: Option<ClassWeights>,
    pub(crate) has_wide_scores: bool,
}

/// For float64 or weighted rows. `sides` are the negative and the positive.
#[inline(always)]
pub(super) fn half_pairs(
    sides: [&Side; 2],
    keys: &KeyRange,
    Known { own, rates, has_wide_scores }: Known,
    grid: &mut Option<Grid>,
) -> Result<Option<HalfPairs>, Error> {
    // Under 2^53, float64 counts the pairs exactly.
    let is_inexact = rates.is_none() && own.positive * own.negative >= (1u64 << 52) as f64;
    if is_inexact || sides.iter().any(|side| side.narrow.rows() > 0) {
        return Ok(None);
    }
    let positive = sides[1].entries() < sides[0].entries();
    let rarer = usize::from(positive);
    let other = usize::from(!positive);
    let scales = rates.map_or([1.0; 2], |rates| [rates.negative, rates.positive]);
    let others = sides[other].entries();
    let rate = scales[other];
    let sum = if has_wide_scores || others < GRID_ROWS {
        let ladder = Ladder::new(
            &sides[rarer].groups(keys)?,
            positive,
            scales[rarer],
            others / sides[rarer].entries().max(1),
        );
        look_up(sides[other], keys, &ladder, rate)?
    } else {
        let grid = grid.get_or_insert_default();
        grid.fill(
            positive,
            scales[rarer],
            #[inline(always)]
            |grid| sides[rarer].visit(keys, grid),
        )?;
        look_up(sides[other], keys, grid, rate)?
    };
    #[expect(clippy::cast_possible_truncation, reason = "the sum is whole")]
    Ok(Some(rates.map_or(HalfPairs::Counted(sum as u128), |_| HalfPairs::Weighed(sum))))
}

trait Outranked {
    /// For each of up to [`TERMS`] entries, twice the rarer weight that is rightly ordered against it and once what ties.
    fn twice_for_each<E: Keyed>(&self, entries: &[E]) -> [f64; TERMS];
}

/// A unit of the side's weight counts for `rate`.
#[inline(always)]
fn look_up(side: &Side, keys: &KeyRange, rarer: &impl Outranked, rate: f64) -> Result<f64, Error> {
    let mut lookup = Lookup { rarer, rate, sum: Sum::default() };
    side.visit(keys, &mut lookup)?;
    Ok(lookup.sum.value())
}

struct Lookup<'a, R> {
    rarer: &'a R,
    rate: f64,
    sum: Sum,
}

impl<R: Outranked> Visitor for Lookup<'_, R> {
    #[inline(always)]
    fn visit<E: Keyed>(&mut self, entries: &[E]) {
        for entries in entries.chunks(TERMS) {
            let (twice, mut terms) = (self.rarer.twice_for_each(entries), [0.0; TERMS]);
            for ((term, twice), entry) in terms.iter_mut().zip(&twice).zip(entries) {
                *term = twice * entry.as_group().weight;
            }
            self.sum += sum_of(&terms) * self.rate;
        }
    }
}

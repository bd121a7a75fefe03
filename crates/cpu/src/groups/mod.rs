//! Rows that are kept whole and then visited a group at a time, however large or many the groups are.

mod records;
mod rows;
mod stager;

use bineval_core::Error;
use bineval_core::shuffle::{Allowance, Extra, Form, Part, Record, Shuffle, order_by_part};
use rayon::prelude::*;

pub(crate) use self::records::{AnyShuffle, Records, each_row, with_shuffle};
pub(crate) use self::rows::{Rows, count_large};
pub(crate) use self::stager::Stager;
use self::stager::part_of;
use crate::pool::Pool;

/// What one thread may hold of a shuffle. Sorting it takes as much again.
const PART_BYTES: usize = 16 << 20;
/// Up to this many rows, a comparison sort beats a pass for one byte.
const FEW_ROWS: usize = 64;

/// Visits each group once, in any order and on any thread, and returns each thread's state.
///
/// `visit` may do parallel work only for [`Rows::Many`]. `spare` holds a part while it is split further.
pub(crate) fn for_each_group<F: Form, X: Extra, S: Default + Send>(
    shuffle: &mut Shuffle<Record<F, X>>,
    spare: &Allowance,
    visit: impl Fn(&mut S, Rows<F, X>) -> Result<(), Error> + Sync,
) -> Result<Vec<S>, Error> {
    let states = Pool::new();
    visit_parts(shuffle, spare, &states, &visit)?;
    Ok(states.take_all())
}

fn visit_parts<F: Form, X: Extra, S: Default + Send>(
    shuffle: &mut Shuffle<Record<F, X>>,
    spare: &Allowance,
    states: &Pool<S>,
    visit: &(impl Fn(&mut S, Rows<F, X>) -> Result<(), Error> + Sync),
) -> Result<(), Error> {
    let (small, large): (Vec<_>, Vec<_>) =
        shuffle.parts().into_iter().partition(|part| part.bytes() <= PART_BYTES);
    small.par_iter().with_max_len(1).try_for_each(|part| {
        states.with(|state| visit_equals(&mut part.read()?, &mut |rows| visit(state, Rows::Few(rows))))
    })?;
    large.iter().try_for_each(|part| match differing_bits_of_part(part)? {
        0 => states.with(|state| visit(state, Rows::Many(part))),
        bits => {
            let mut finer = Stager::by_byte_at(bits.trailing_zeros(), spare);
            rows::for_each_piece(part, |rows| finer.extend(rows.iter().copied()))?;
            visit_parts(finer.shuffle()?, spare, states, visit)
        }
    })
}

fn visit_equals<F: Form, X: Extra>(
    rows: &mut [Record<F, X>],
    visit: &mut impl FnMut(&mut [Record<F, X>]) -> Result<(), Error>,
) -> Result<(), Error> {
    let Some(first) = rows.first() else { return Ok(()) };
    match differing_bits(rows, first.group()) {
        0 => visit(rows),
        _ if rows.len() <= FEW_ROWS => {
            rows.sort_unstable_by_key(Record::group);
            rows.chunk_by_mut(|a, b| a.group() == b.group()).try_for_each(visit)
        }
        bits => {
            let (mut ordered, edges) = order_by_part(rows, |row| part_of(row, bits.trailing_zeros()));
            edges.windows(2).try_for_each(|edge| visit_equals(&mut ordered[edge[0]..edge[1]], visit))
        }
    }
}

fn differing_bits<F: Form, X: Extra>(rows: &[Record<F, X>], group: u128) -> u128 {
    rows.iter().fold(0, |bits, row| bits | (row.group() ^ group))
}

/// Some of the bits in which groups differ, if there are any. Any will do to split the part by.
fn differing_bits_of_part<F: Form, X: Extra>(part: &Part<Record<F, X>>) -> Result<u128, Error> {
    let group = part.first()?.group();
    let of_piece = |piece: &Part<_>| {
        let mut bits = 0;
        piece
            .for_each_piece(|rows| {
                bits |= differing_bits(rows, group);
                Ok(())
            })
            .map(|()| bits)
    };
    part.split().par_iter().map(of_piece).find_any(|bits| !matches!(bits, Ok(0))).unwrap_or(Ok(0))
}

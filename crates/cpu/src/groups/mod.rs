//! Rows that are kept whole and then visited a group at a time, however large or many the groups are.

mod records;
mod rows;
mod writer;

use bineval_core::Error;
use bineval_core::memory::Spillable;
use bineval_core::shuffle::{Extra, Form, PARTS, Part, Record, order_by};
use rayon::prelude::*;

pub(crate) use self::records::{AnyShuffle, Records, for_each_chunk, with_shuffle};
pub(crate) use self::rows::{GroupRows, count_large, count_piece, for_each_piece};
pub(crate) use self::writer::ShuffleWriter;
use self::writer::part_of;
use crate::Workspace;
use crate::scratch_pool::ScratchPool;

/// What one thread may hold of a shuffle. Sorting it takes as much again.
pub(crate) const PART_BYTES: usize = 16 << 20;
/// Up to this many rows, a comparison sort beats a pass for one byte.
const FEW_ROWS: usize = 64;

/// Visits each group once, in any order and on any thread, and returns each thread's state.
///
/// `visit` may do parallel work only for [`GroupRows::Many`].
pub(crate) fn for_each_group<F: Form, X: Extra, S: Default + Send>(
    parts: Vec<(u8, Part<Record<F, X>>)>,
    workspace: &Workspace,
    visit: impl Fn(&mut S, GroupRows<F, X>) -> Result<(), Error> + Sync,
) -> Result<Vec<S>, Error> {
    for_each_part(
        parts,
        workspace,
        |state, rows, room| visit_equals(rows, room, state, &visit),
        |state, part| visit(state, GroupRows::Many(part)),
    )
}

/// Gives `visit_small` whole groups that one thread can hold, with room that it may grow and use, and `visit_large`
/// each group that is too large for that. Only the latter may do parallel work.
pub(crate) fn for_each_part<F: Form, X: Extra, S: Default + Send>(
    parts: Vec<(u8, Part<Record<F, X>>)>,
    workspace: &Workspace,
    visit_small: impl Fn(&mut S, &mut [Record<F, X>], &mut Vec<Record<F, X>>) -> Result<(), Error> + Sync,
    visit_large: impl Fn(&mut S, Part<Record<F, X>>) -> Result<(), Error> + Sync,
) -> Result<Vec<S>, Error> {
    let states = ScratchPool::new();
    visit_parts(parts, workspace, &states, &visit_small, &visit_large)?;
    Ok(states.take_all())
}

fn visit_parts<F: Form, X: Extra, S: Default + Send>(
    parts: Vec<(u8, Part<Record<F, X>>)>,
    workspace: &Workspace,
    states: &ScratchPool<S>,
    visit_small: &(impl Fn(&mut S, &mut [Record<F, X>], &mut Vec<Record<F, X>>) -> Result<(), Error> + Sync),
    visit_large: &(impl Fn(&mut S, Part<Record<F, X>>) -> Result<(), Error> + Sync),
) -> Result<(), Error> {
    let (small, large): (Vec<_>, Vec<_>) =
        parts.into_iter().map(|(_, part)| part).partition(|part| part.bytes() <= PART_BYTES);
    let buffers = ScratchPool::<[Vec<_>; 2]>::new();
    small.into_par_iter().with_max_len(1).try_for_each(|part| {
        buffers.with(|[rows, room]| {
            workspace.cancellation.check()?;
            part.read_into(rows)?;
            drop(part);
            states.with(|state| visit_small(state, rows, room))
        })
    })?;
    drop(buffers);
    large.into_iter().try_for_each(|part| match differing_bits_of_part(&part)? {
        0 => states.with(|state| visit_large(state, part)),
        bits => {
            let mut finer = ShuffleWriter::new(&workspace.pool);
            let byte = lowest_byte(bits);
            for_each_piece(part, workspace, |rows| {
                finer.extend_parts(rows.iter().map(|row| (part_of(row, byte), *row)))
            })?;

            visit_parts(finer.shuffle()?.take_parts(), workspace, states, visit_small, visit_large)
        }
    })
}

/// `room` is grown as needed.
fn visit_equals<F: Form, X: Extra, S>(
    rows: &mut [Record<F, X>],
    room: &mut Vec<Record<F, X>>,
    state: &mut S,
    visit: &impl Fn(&mut S, GroupRows<F, X>) -> Result<(), Error>,
) -> Result<(), Error> {
    let Some(&first) = rows.first() else { return Ok(()) };
    match differing_bits(rows, first.group()) {
        0 => visit(state, GroupRows::Few(rows)),
        _ if rows.len() <= FEW_ROWS => {
            rows.sort_unstable_by_key(Record::group);
            rows.chunk_by_mut(|a, b| a.group() == b.group())
                .try_for_each(|rows| visit(state, GroupRows::Few(rows)))
        }
        bits => {
            room.resize(room.len().max(rows.len()), first);
            let (mut edges, mut next_room) = ([0; PARTS + 1], Vec::new());
            order_by(rows, room, &mut edges, |row| part_of(row, lowest_byte(bits)).into());
            edges
                .windows(2)
                .try_for_each(|edge| visit_equals(&mut room[edge[0]..edge[1]], &mut next_room, state, visit))
        }
    }
}

fn lowest_byte(bits: u128) -> usize {
    bits.trailing_zeros() as usize / 8
}

fn differing_bits<F: Form, X: Extra>(rows: &[Record<F, X>], group: u128) -> u128 {
    rows.iter().fold(0, |bits, row| bits | (row.group() ^ group))
}

/// Some of the bits in which groups differ, if there are any. Any will do to split the part by.
fn differing_bits_of_part<F: Form, X: Extra>(part: &Part<Record<F, X>>) -> Result<u128, Error> {
    let group = part.first()?.group();
    let of_piece = |piece: &Spillable<_>| piece.read().map(|rows| differing_bits(&rows, group));
    part.pieces().par_iter().map(of_piece).find_any(|bits| !matches!(bits, Ok(0))).unwrap_or(Ok(0))
}

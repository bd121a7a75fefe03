//! Pairs rows by their key. A small joined side becomes one table, which the inputs stream past. Otherwise both sides
//! go through a shuffle, as slices do, and each part is joined alone.

use std::sync::OnceLock;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::memory::{Consumer, MemoryPool, Spillable};
use bineval_core::shuffle::{PARTS, PIECE_BYTES};
use rayon::iter::{IntoParallelIterator, ParallelIterator};

use super::frame::Frame;
use super::joined::{Joined, Left, RowIdentity, SideBatch};
use super::partitioner::{Partitioner, Pieces};
use super::table::{BYTES_PER_ROW, KeyTable, MOST_ROWS};
use super::{LEFT, RIGHT};
use crate::Summary;
use crate::decode::{BATCH_ROWS, Decoded};
use crate::error::{Error, Fault};
use crate::names::Binding;
use crate::run::{FileRead, SideOutput};
use crate::values::KeptColumn;

/// One thread builds a table, and a larger one is far from any cache.
const MOST_ROWS_OF_ONE_TABLE: usize = 1 << 23;
/// A part that is still too large after so many bytes of the hash is mostly one key.
const MOST_SPLITS: usize = 3;

/// What a table of these rows takes, with room for its columns to grow.
fn table_bytes((rows, pieces): &(usize, Pieces)) -> usize {
    rows * BYTES_PER_ROW + 2 * pieces.iter().map(Spillable::bytes).sum::<usize>()
}

struct KeyJoin<'a> {
    joined: &'a Joined<'a>,
    pool: &'a MemoryPool,
    has_any_pair: AtomicBool,
    /// A key of each side, to show if no rows match.
    examples: [OnceLock<String>; 2],
}

/// Returns the summary of the inputs' files.
pub(super) fn join(joined: &Joined) -> Result<Summary, Error> {
    let pool = &joined.file.run.options.memory;
    let join = KeyJoin { joined, pool, has_any_pair: AtomicBool::new(false), examples: Default::default() };
    let (right, _) = join.partition(RIGHT)?;
    let (rows, bytes) =
        (right.iter().map(|(rows, _)| rows).sum::<usize>(), right.iter().map(table_bytes).sum());
    let summary = if rows <= MOST_ROWS_OF_ONE_TABLE && bytes <= 2 * pool.working_room() {
        let _memory = pool.reserve(Consumer::Unspillable, bytes);
        let table = join.table(right.into_iter().flat_map(|(_, pieces)| pieces).collect())?;
        let summary =
            joined.sides[LEFT].read(&joined.plan.wanted[LEFT], &Prober { join: &join, table: &table })?;
        join.settle(&table)?;
        summary
    } else {
        let (left, summary) = join.partition(LEFT)?;
        let parts = Vec::from_iter(left.into_iter().zip(right)).into_par_iter();
        parts
            .find_map_first(|((_, left), right)| join.join_part(left, right, 1).err())
            .map_or(Ok(summary), Err)?
    };
    if join.has_any_pair.into_inner() {
        return Ok(summary);
    }
    let [left, right] = join.examples.map(OnceLock::into_inner);
    let examples = left
        .zip(right)
        .map(|(left, right)| format!(": the inputs have {left}, and the joined side has {right}"));
    Err(Fault::NoMatch(examples.unwrap_or_else(|| ", and that both have rows".to_owned())).into())
}

impl KeyJoin<'_> {
    fn partition(&self, side: usize) -> Result<(Vec<(usize, Pieces)>, Summary), Error> {
        let _unfinished =
            self.pool.reserve(Consumer::Unspillable, rayon::current_num_threads() * PARTS * 2 * PIECE_BYTES);
        let sender = Sender { joined: self.joined, side, partitioner: Partitioner::new(self.pool, 0) };
        let summary = self.joined.sides[side].read(&self.joined.plan.wanted[side], &sender)?;
        Ok((sender.partitioner.into_parts()?, summary))
    }

    fn in_joined_side(&self, fault: Fault) -> Error {
        Error::from(fault).in_file(&self.joined.sides[RIGHT].path())
    }

    fn table(&self, pieces: Pieces) -> Result<KeyTable, Error> {
        let frame = Frame::of_pieces(&pieces)?;
        drop(pieces);
        if frame.rows() >= MOST_ROWS {
            return Err(self.in_joined_side(Fault::PastLimit("one key occurs 2^31 times or more".to_owned())));
        }
        let table = KeyTable::new(frame);
        // Where nothing but its key is used, a second row says no more than the first.
        let repeated = table
            .repeats
            .iter()
            .map(|&(row, _)| row as usize)
            .filter(|_| self.joined.plan.carried(RIGHT) > 0);
        match table.least_key(repeated) {
            Some(key) => Err(self.in_joined_side(Fault::RepeatedKey(key))),
            None => Ok(table),
        }
    }

    fn probe(
        &self,
        table: &KeyTable,
        left: Left,
        keys: &KeptColumn,
        is_deleted: &[bool],
    ) -> Result<(), Error> {
        let partners = table.pair(keys, is_deleted);
        let found = partners.are_found.iter().map(|&is_found| usize::from(is_found)).sum::<usize>();
        let mut right = Vec::new();
        if found > 0 {
            self.has_any_pair.store(true, Relaxed);
            right.resize_with(self.joined.plan.carried(RIGHT), KeptColumn::default);
            for (ours, theirs) in right.iter_mut().zip(&table.frame.0) {
                ours.extend(theirs, partners.rows.iter().map(|&row| row as usize));
            }
        } else if keys.len() > 0 {
            self.examples[LEFT].get_or_init(|| keys.cell(0).to_string());
        }
        let has_partner = if found == keys.len() { &[] } else { &partners.are_found[..] };
        self.joined.deliver(left, &right, has_partner, RowIdentity::Keys(keys))
    }

    /// Accounts for the rows of a table that found no partner.
    fn settle(&self, table: &KeyTable) -> Result<(), Error> {
        if table.frame.rows() > 0 {
            self.examples[RIGHT].get_or_init(|| table.frame.key().cell(0).to_string());
        }
        let rows = self.joined.count_unmatched(&table.frame, table.unmatched_rows());
        let refused =
            self.joined.refuses_unmatched_right().then(|| table.least_key(rows.into_iter())).flatten();
        refused.map_or(Ok(()), |key| Err(self.in_joined_side(Fault::NoPartnerInInputs(key))))
    }

    /// `splits` counts the bytes of the hash that these rows share.
    fn join_part(&self, left: Pieces, right: (usize, Pieces), splits: usize) -> Result<(), Error> {
        self.joined.file.run.options.cancellation.check()?;
        let bytes = table_bytes(&right);
        let room = (self.pool.working_room() / rayon::current_num_threads()).max(PARTS * PIECE_BYTES);
        if bytes > room && splits < MOST_SPLITS {
            let split = |pieces: Pieces| {
                let partitioner = Partitioner::new(self.pool, splits);
                pieces.into_iter().try_for_each(|piece| partitioner.add(&Frame::of_piece(&piece)?))?;
                partitioner.into_parts()
            };
            let mut parts = split(left)?.into_iter().zip(split(right.1)?);
            return parts.try_for_each(|((_, left), right)| self.join_part(left, right, splits + 1));
        }
        let _memory = self.pool.reserve(Consumer::Unspillable, bytes);
        let table = self.table(right.1)?;
        let (mut pieces, mut frame) = (left.into_iter().peekable(), Frame::default());
        while let Some(piece) = pieces.next() {
            let more = Frame::of_piece(&piece)?;
            frame.extend(&more, 0..more.rows());
            if frame.rows() >= BATCH_ROWS || frame.bytes() >= PARTS * PIECE_BYTES || pieces.peek().is_none() {
                let frame = std::mem::take(&mut frame);
                self.probe(&table, Left::Kept(&frame), frame.key(), &[])?;
            }
        }
        self.settle(&table)
    }
}

struct Sender<'a> {
    joined: &'a Joined<'a>,
    side: usize,
    partitioner: Partitioner,
}

impl SideOutput for Sender<'_> {
    fn take<'a>(
        &self,
        file: &'a FileRead,
        binding: &'a Binding,
        _: Vec<u64>,
        decoded: Decoded<'a>,
    ) -> Result<(), Error> {
        SideBatch { side: self.side, file, binding, decoded: &decoded }
            .for_each_frame(self.joined, |frame| self.partitioner.add(&frame))
    }
}

struct Prober<'a> {
    join: &'a KeyJoin<'a>,
    table: &'a KeyTable,
}

impl SideOutput for Prober<'_> {
    fn take<'a>(
        &self,
        file: &'a FileRead,
        binding: &'a Binding,
        _: Vec<u64>,
        decoded: Decoded<'a>,
    ) -> Result<(), Error> {
        let batch = SideBatch { side: LEFT, file, binding, decoded: &decoded };
        let keys = batch.keys(self.join.joined.plan, 0..decoded.rows)?;
        self.join.probe(self.table, Left::Decoded(batch), &keys, decoded.is_deleted)
    }
}

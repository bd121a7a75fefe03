//! One thread's counters for the cells of slices, in blocks that are made as rows fall in them.

use bineval_core::binned::{Bins, CellCount, Grid};
use bineval_core::memory::{MemoryPool, Reservation};
use bineval_core::{Batch, Scores, Sum, key};

use crate::binner::FEW_CUTS;
use crate::tuning::{CHUNK, SLICE_TABLE_BYTES};

/// A block has one class at this many places: an octave of scores.
const BLOCK_PLACES: u32 = 256;
const FIRST_RESERVATION_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct SliceTable {
    /// For each slice so far, then each stretch of places and class: where its block ends in the counters, or 0.
    block_ends: Vec<u32>,
    blocks_per_slice: u32,
    rows: Vec<u16>,
    /// Empty without weights.
    weights: Vec<Sum>,
    /// Rows that there was no room for, and counters that wrapped, each with the number of its slice.
    pub(super) overflow: Vec<(u32, CellCount)>,
    reservations: Vec<Reservation>,
    reserved_bytes: usize,
    is_full: bool,
}

impl SliceTable {
    #[inline(always)]
    pub(super) fn count(&mut self, batch: Batch, numbers: &[u32], grid: &Grid, pool: &MemoryPool) {
        self.blocks_per_slice = 2 * (grid.cells() / 2).div_ceil(BLOCK_PLACES);
        let mut places = [0; CHUNK];
        for (start, numbers) in (0..).step_by(CHUNK).zip(numbers.chunks(CHUNK)) {
            let chunk = batch.slice(start..start + numbers.len());
            let places = &mut places[..numbers.len()];
            find_places(chunk, grid, places);
            let rows = numbers
                .iter()
                .zip(&*places)
                .zip(chunk.labels)
                .map(|((&number, &place), &label)| Row { number, place, label });
            match chunk.weights {
                None => rows.for_each(|row| self.add(row, None, pool)),
                Some(weights) => {
                    rows.zip(weights).for_each(|(row, &weight)| self.add(row, Some(weight), pool))
                }
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, row: Row, weight: Option<f64>, pool: &MemoryPool) {
        let block = row.number as usize * self.blocks_per_slice as usize
            + (2 * (row.place / BLOCK_PLACES) + u32::from(row.label)) as usize;
        let end = match self.block_ends.get(block) {
            Some(&end) if end > 0 => end,
            _ => match self.make_block(block, weight.is_some(), pool) {
                Some(end) => end,
                None => return self.pass_on(row, 1, weight.unwrap_or(1.0)),
            },
        };
        let counter = (end - BLOCK_PLACES + row.place % BLOCK_PLACES) as usize;
        if let Some(weight) = weight {
            self.weights[counter] += weight;
        }
        let rows = &mut self.rows[counter];
        *rows = rows.wrapping_add(1);
        if *rows == 0 {
            let rows = 1 << u16::BITS;
            let weight = self.weights.get_mut(counter).map_or(rows as f64, |sum| std::mem::take(sum).value());
            self.pass_on(row, rows, weight);
        }
    }

    #[cold]
    #[inline(never)]
    fn pass_on(&mut self, Row { number, place, label }: Row, rows: u64, weight: f64) {
        self.overflow.push((number, CellCount { cell: 2 * place + u32::from(label), rows, weight }));
    }

    /// Where the new block ends, if there is room for it.
    #[cold]
    #[inline(never)]
    fn make_block(&mut self, block: usize, weighted: bool, pool: &MemoryPool) -> Option<u32> {
        if self.is_full {
            return None;
        }
        let blocks = self.block_ends.len().max(block + 1);
        let counters = self.rows.len() + BLOCK_PLACES as usize;
        let sums = if weighted { counters } else { 0 };
        let bytes = blocks * size_of::<u32>() + counters * size_of::<u16>() + sums * size_of::<Sum>();
        // A list that grows takes up to twice its length.
        self.reserve(2 * bytes, pool)?;
        self.block_ends.resize(blocks, 0);
        self.rows.resize(counters, 0);
        self.weights.resize(sums, Sum::default());
        self.block_ends[block] = u32::try_from(counters).ok()?;
        Some(self.block_ends[block])
    }

    fn reserve(&mut self, bytes: usize, pool: &MemoryPool) -> Option<()> {
        if bytes > self.reserved_bytes {
            let total = bytes.next_power_of_two().max(FIRST_RESERVATION_BYTES);
            let more =
                (total <= SLICE_TABLE_BYTES).then(|| pool.try_reserve_spare(total - self.reserved_bytes));
            self.is_full = true;
            self.reservations.push(more.flatten()?);
            self.is_full = false;
            self.reserved_bytes = total;
        }
        Some(())
    }

    /// Each with the number of its slice.
    pub(super) fn counts(&self) -> impl Iterator<Item = (u32, CellCount)> {
        let blocks = (0..).zip(&self.block_ends).filter(|&(_, &end)| end > 0);
        blocks.flat_map(move |(block, &end): (u32, _)| {
            let number = block / self.blocks_per_slice;
            let first_cell = block % self.blocks_per_slice / 2 * 2 * BLOCK_PLACES + block % 2;
            let counters = (end - BLOCK_PLACES) as usize..end as usize;
            let cells =
                (first_cell..).step_by(2).zip(counters).filter(|&(_, counter)| self.rows[counter] > 0);
            cells.map(move |(cell, counter)| {
                let rows = self.rows[counter];
                let weight = self.weights.get(counter).map_or(rows.into(), |sum| sum.value());
                (number, CellCount { cell, rows: rows.into(), weight })
            })
        })
    }
}

#[derive(Clone, Copy)]
struct Row {
    number: u32,
    place: u32,
    label: bool,
}

/// The place of each row in the grid, by loops that vectorize.
#[inline(always)]
fn find_places(chunk: Batch, grid: &Grid, places: &mut [u32]) {
    match chunk.scores {
        Scores::F32(scores) => {
            places.iter_mut().zip(scores).for_each(|(place, &score)| *place = Bins::COARSE.of_narrow(score));
            add_cuts_reached(places, scores, grid.cuts(), key::narrow_at_or_above);
        }
        Scores::F64(scores) => {
            places.iter_mut().zip(scores).for_each(|(place, &score)| *place = Bins::COARSE.of_wide(score));
            add_cuts_reached(places, scores, grid.cuts(), |cut| cut);
        }
    }
    let weightless = grid.weightless_place();
    for (place, &weight) in places.iter_mut().zip(chunk.weights.unwrap_or_default()) {
        *place = if weight > 0.0 { *place } else { weightless };
    }
}

#[inline(always)]
fn add_cuts_reached<S: Copy + PartialOrd + Into<f64>>(
    places: &mut [u32],
    scores: &[S],
    cuts: &[f64],
    convert: impl Fn(f64) -> S,
) {
    if cuts.len() > FEW_CUTS {
        #[expect(clippy::cast_possible_truncation, reason = "the places of a grid fit")]
        for (place, &score) in places.iter_mut().zip(scores) {
            *place += (cuts.len() - cuts.partition_point(|&cut| cut > score.into())) as u32;
        }
        return;
    }
    for cut in cuts.iter().map(|&cut| convert(cut)) {
        places.iter_mut().zip(scores).for_each(|(place, &score)| *place += u32::from(score >= cut));
    }
}

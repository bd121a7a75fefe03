//! One thread's counters for the cells of slices, in blocks that are made as rows fall in them.

use bineval_core::binned::{Bins, CellCount, Grid};
use bineval_core::memory::{MemoryPool, Reservation};
use bineval_core::{Batch, Scores, Sum, key};

use crate::binner::FEW_CUTS;
use crate::tuning::{CHUNK, SLICE_TABLE_BYTES};

/// A block has one class of this many slices, at an octave of places. Slices are much alike, so sharing blocks wastes
/// little, and keeps the index of blocks in the first-level cache.
const BLOCK_SLICES: u32 = 16;
const BLOCK_PLACES: u32 = 1 << Bins::COARSE.octave_bits();
const BLOCK_COUNTERS: u32 = BLOCK_SLICES * BLOCK_PLACES;
const FIRST_RESERVATION_BYTES: usize = 256 << 10;

#[derive(Default)]
pub(super) struct SliceTable {
    /// For each group of slices so far, then each octave and class: where its block starts in the counters, or 0.
    block_starts: Vec<u32>,
    blocks_per_group: u32,
    /// The first block takes the rows that have none of their own, so that counting needs no branch. It is never read.
    rows: Vec<u16>,
    /// Empty without weights.
    weights: Vec<Sum>,
    /// Rows that there was no room for, and counters that wrapped, each with the number of its slice.
    pub(super) overflow: Vec<(u32, CellCount)>,
    reservations: Vec<Reservation>,
    reserved_bytes: usize,
}

/// Up to [`CHUNK`] rows.
#[derive(Clone, Copy)]
struct SlicedChunk<'a> {
    numbers: &'a [u32],
    places: &'a [u32],
    labels: &'a [bool],
    weights: Option<&'a [f64]>,
}

impl SliceTable {
    /// Each step is a short loop of its own, so that it vectorizes or its cache misses overlap.
    #[inline(always)]
    pub(super) fn count(&mut self, batch: Batch, numbers: &[u32], grid: &Grid, pool: &MemoryPool) {
        if self.rows.is_empty() {
            self.blocks_per_group = 2 * (grid.cells() / 2).div_ceil(BLOCK_PLACES);
            self.add_counters(batch.weights.is_some());
        }
        let [mut places, mut blocks, mut counters] = [[0; CHUNK]; 3];
        for (start, numbers) in (0..).step_by(CHUNK).zip(numbers.chunks(CHUNK)) {
            let rows = batch.slice(start..start + numbers.len());
            let [places, blocks, counters] =
                [&mut places, &mut blocks, &mut counters].map(|list| &mut list[..numbers.len()]);
            find_places(rows, grid, places);
            let chunk = SlicedChunk { numbers, places, labels: rows.labels, weights: rows.weights };
            self.find_blocks(chunk, blocks);
            if !self.find_counters(chunk, blocks, counters) {
                self.make_blocks(chunk, blocks, counters, pool);
            }
            self.add(chunk, counters);
        }
    }

    #[inline(always)]
    fn find_blocks(&self, chunk: SlicedChunk, blocks: &mut [u32]) {
        // No table has room for a group with this number or a higher one.
        let highest = u32::MAX / self.blocks_per_group - 1;
        for (block, ((&number, &place), &label)) in
            blocks.iter_mut().zip(chunk.numbers.iter().zip(chunk.places).zip(chunk.labels))
        {
            *block = (number / BLOCK_SLICES).min(highest) * self.blocks_per_group
                + 2 * (place / BLOCK_PLACES)
                + u32::from(label);
        }
    }

    /// Says whether every row's block is there.
    #[inline(always)]
    fn find_counters(&self, chunk: SlicedChunk, blocks: &[u32], counters: &mut [u32]) -> bool {
        let starts = &self.block_starts[..];
        for (counter, &block) in counters.iter_mut().zip(blocks) {
            *counter = starts.get(block as usize).copied().unwrap_or(0);
        }
        let mut lowest = u32::MAX;
        for (counter, (number, place)) in counters.iter_mut().zip(chunk.numbers.iter().zip(chunk.places)) {
            lowest = lowest.min(*counter);
            *counter += number % BLOCK_SLICES * BLOCK_PLACES + place % BLOCK_PLACES;
        }
        lowest > 0
    }

    #[cold]
    #[inline(never)]
    fn make_blocks(&mut self, chunk: SlicedChunk, blocks: &[u32], counters: &mut [u32], pool: &MemoryPool) {
        for (row, counter) in
            counters.iter_mut().enumerate().filter(|(_, counter)| **counter < BLOCK_COUNTERS)
        {
            match self.block_start(blocks[row] as usize, pool) {
                Some(start) => *counter += start,
                None => self.pass_on(chunk, row, 1, chunk.weights.map_or(1.0, |weights| weights[row])),
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, chunk: SlicedChunk, counters: &[u32]) {
        let sums = &mut self.weights[..];
        for (&counter, &weight) in counters.iter().zip(chunk.weights.unwrap_or_default()) {
            sums[counter as usize] += weight;
        }
        let mut row = 0;
        while let Some(wrapped) = count_until_wrap(&mut self.rows, &counters[row..]) {
            row += wrapped;
            if counters[row] >= BLOCK_COUNTERS {
                let rows = 1 << u16::BITS;
                // The sum has the weight of the chunk's later rows in this cell too. Those are then counted with none.
                let sum = self.weights.get_mut(counters[row] as usize);
                let weight = sum.map_or(rows as f64, |sum| std::mem::take(sum).value());
                self.pass_on(chunk, row, rows, weight);
            }
            row += 1;
        }
    }

    fn pass_on(&mut self, chunk: SlicedChunk, row: usize, rows: u64, weight: f64) {
        let cell = 2 * chunk.places[row] + u32::from(chunk.labels[row]);
        self.overflow.push((chunk.numbers[row], CellCount { cell, rows, weight }));
    }

    /// The block is made if it is not there, and there is room for it.
    fn block_start(&mut self, block: usize, pool: &MemoryPool) -> Option<u32> {
        if let Some(&start) = self.block_starts.get(block).filter(|&&start| start > 0) {
            return Some(start);
        }
        let blocks = self.block_starts.len().max(block + 1);
        let bytes = blocks * size_of::<u32>() + size_of_val(&self.rows[..]) + size_of_val(&self.weights[..]);
        // A list that grows takes up to twice its length.
        self.reserve(2 * bytes, pool)?;
        self.block_starts.resize(blocks, 0);
        self.block_starts[block] = u32::try_from(self.rows.len()).ok()?;
        self.add_counters(!self.weights.is_empty());
        Some(self.block_starts[block])
    }

    fn add_counters(&mut self, weighted: bool) {
        self.rows.resize(self.rows.len() + BLOCK_COUNTERS as usize, 0);
        self.weights.resize(if weighted { self.rows.len() } else { 0 }, Sum::default());
    }

    fn reserve(&mut self, bytes: usize, pool: &MemoryPool) -> Option<()> {
        if bytes <= self.reserved_bytes {
            return Some(());
        }
        let total = bytes.next_power_of_two().max(FIRST_RESERVATION_BYTES);
        if total > SLICE_TABLE_BYTES {
            return None;
        }
        // It takes the room of rows, which would otherwise be kept one by one.
        self.reservations.push(pool.try_reserve_piece(total - self.reserved_bytes)?);
        self.reserved_bytes = total;
        Some(())
    }

    /// Each with the number of its slice.
    pub(super) fn counts(&self) -> impl Iterator<Item = (u32, CellCount)> {
        let blocks = (0..).zip(&self.block_starts).filter(|&(_, &start)| start > 0);
        blocks.flat_map(move |(block, &start): (u32, _)| {
            let first_number = block / self.blocks_per_group * BLOCK_SLICES;
            let first_place = block % self.blocks_per_group / 2 * BLOCK_PLACES;
            let filled = (0..BLOCK_COUNTERS).filter(move |offset| self.rows[(start + offset) as usize] > 0);
            filled.map(move |offset| {
                let counter = (start + offset) as usize;
                let rows = self.rows[counter];
                let weight = self.weights.get(counter).map_or(rows.into(), |sum| sum.value());
                let cell = 2 * (first_place + offset % BLOCK_PLACES) + block % 2;
                (first_number + offset / BLOCK_PLACES, CellCount { cell, rows: rows.into(), weight })
            })
        })
    }
}

/// Adds a row to each counter, and stops after the first that wraps, whose index it gives.
#[inline(always)]
fn count_until_wrap(rows: &mut [u16], counters: &[u32]) -> Option<usize> {
    counters.iter().position(|&counter| {
        let rows = &mut rows[counter as usize];
        *rows = rows.wrapping_add(1);
        *rows == 0
    })
}

/// The place of each row in the grid, by loops that vectorize.
#[inline(always)]
fn find_places(chunk: Batch, grid: &Grid, places: &mut [u32]) {
    match chunk.scores {
        Scores::F32(scores) => {
            let mut checks = 0;
            for (place, &score) in places.iter_mut().zip(scores) {
                let check;
                (*place, check) = Bins::COARSE.of_inner_probability(score);
                checks |= check;
            }
            if checks < 0 {
                places
                    .iter_mut()
                    .zip(scores)
                    .for_each(|(place, &score)| *place = Bins::COARSE.of_narrow(score));
            }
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

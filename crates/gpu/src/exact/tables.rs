//! The tables of the busy sides, which stay on the device until they are drained into a tally.

use std::cmp::Reverse;
use std::num::NonZero;

use bineval_core::RowCounts;
use bineval_core::key::{self, PAGE_KEYS};
use bineval_core::tally::{SLOTS, Tally};
use bineval_shaders::{COPY_WHOLE, Stage};
use wgpu::{Buffer, BufferBinding, BufferUsages, CommandEncoder};

use crate::error::{expect_rows, failed};
use crate::layout::{RowKind, RowsOnDevice};
use crate::readback::WordRange;
use crate::tuning::TABLE_BYTES;
use crate::{Device, Error};

const TABLE_WORDS: u32 = 1 << PAGE_KEYS.ilog2();
/// The cursors of so many tables take 256 bytes, at a multiple of which any buffer can be bound.
const TABLES_PER_PIECE: usize = 64;

pub(super) struct Tables {
    /// Tables are numbered from 1, and 0 means that the side has none.
    pub(super) table_of_side: Buffer,
    numbers: Vec<u32>,
    /// For each side without a table, its rows so far.
    rows_left_over: Vec<u32>,
    tables: Vec<Table>,
    shelves: Vec<Shelf>,
}

#[derive(Clone, Copy)]
struct Table {
    side: usize,
    /// What its counters should add up to.
    rows: u32,
}

/// A buffer of tables.
struct Shelf {
    counters: Buffer,
    first_number: Buffer,
    tables_before: usize,
    room: usize,
}

/// Neighbouring tables of one shelf, which are packed and read together.
struct TableGroup<'a> {
    index: u64,
    counters: BufferBinding<'a>,
    tables: &'a [Table],
}

impl Tables {
    pub(super) fn new(device: &Device) -> Self {
        Self {
            table_of_side: device.storage(SLOTS as u64),
            numbers: vec![0; SLOTS],
            rows_left_over: vec![0; SLOTS],
            tables: Vec::new(),
            shelves: Vec::new(),
        }
    }

    pub(super) fn rows(&self) -> u64 {
        self.tables.iter().map(|table| u64::from(table.rows)).sum()
    }

    pub(super) fn bytes(&self) -> u64 {
        self.shelves.iter().map(|shelf| shelf.counters.size()).sum()
    }

    /// Gets ready for a round with so many rows in each side. The result is the negatives and positives left over.
    pub(super) fn expect(&mut self, device: &Device, side_rows: &[(u32, u32)]) -> [u64; 2] {
        let side_rows = side_rows.iter().map(|&(side, rows)| (side as usize, rows));
        let mut busy = Vec::new();
        for (side, rows) in side_rows.clone().filter(|&(side, _)| self.numbers[side] == 0) {
            self.rows_left_over[side] = self.rows_left_over[side].saturating_add(rows);
            if self.rows_left_over[side] >= device.tuning.busy_side_rows {
                busy.push(side);
            }
        }
        busy.sort_by_key(|&side| Reverse(self.rows_left_over[side]));
        self.add_tables(device, &busy);
        let mut left_over = [0; 2];
        for (side, rows) in side_rows {
            match self.numbers[side] {
                0 => left_over[side % 2] += u64::from(rows),
                number => self.tables[number as usize - 1].rows += rows,
            }
        }
        left_over
    }

    /// Gives tables to as many of the first of `sides` as there is memory for.
    #[expect(clippy::cast_possible_truncation, reason = "there are no more tables than sides")]
    fn add_tables(&mut self, device: &Device, sides: &[usize]) {
        let tables_in = |bytes: u64| (bytes / TABLE_BYTES).min(SLOTS as u64) as usize;
        let most = tables_in(device.tuning.table_bytes);
        let sides = &sides[..sides.len().min(most - self.tables.len())];
        if sides.is_empty() {
            return;
        }
        for &side in sides {
            self.tables.push(Table { side, rows: 0 });
            self.numbers[side] = self.tables.len() as u32;
        }
        device.queue.write_buffer(&self.table_of_side, 0, bytemuck::cast_slice(&self.numbers));
        let mut tables_before = self.shelves.iter().map(|shelf| shelf.room).sum();
        while tables_before < self.tables.len() {
            // Each shelf takes a pass over the rows, so they are few.
            let room =
                (2 * self.tables.len()).min(tables_in(device.tuning.shelf_bytes)).min(most - tables_before);
            self.shelves.push(Shelf {
                counters: device.storage((room * PAGE_KEYS) as u64),
                first_number: device.filled_buffer(&[tables_before as u32 + 1], BufferUsages::UNIFORM),
                tables_before,
                room,
            });
            tables_before += room;
        }
    }

    pub(super) fn count(&self, device: &Device, encoder: &mut CommandEncoder, rows: RowsOnDevice) {
        for shelf in &self.shelves {
            device.run_on_rows(
                encoder,
                Stage::CountKeys,
                rows,
                &[&shelf.counters, &self.table_of_side, &shelf.first_number],
            );
        }
    }

    /// Checks that each table holds the rows that the first pass found for it.
    pub(super) fn drain(self, device: &Device, tally: &Tally) -> Result<(), Error> {
        let pieces = self.pieces(device.tuning.read_bytes() / 4);
        let cursors = Vec::from_iter(pieces.iter().flat_map(TableGroup::cursors));
        let cursors = device.filled_buffer(&cursors, BufferUsages::STORAGE);
        let list = device.scratch();
        let pack = |piece: &TableGroup, encoder: &mut CommandEncoder| {
            let words = piece.tables.iter().map(|table| u64::from(table.words())).sum();
            encoder.clear_buffer(list, 0, Some(4 * words));
            let cursors = part_of(&cursors, piece.index, 1, 4 * TABLES_PER_PIECE as u64);
            let bindings = [piece.counters.clone(), list.as_entire_buffer_binding(), cursors];
            #[expect(clippy::cast_possible_truncation, reason = "a piece has few tables")]
            let threads = [TABLE_WORDS / 4, piece.tables.len() as u32];
            device.run(encoder, Stage::PackTables, RowKind::default(), bindings, threads);
            WordRange { buffer: list, words: 0..words }
        };
        device.read_pieces(&pieces, pack, |piece, mut words| {
            for table in piece.tables {
                let own = words
                    .split_off(..table.words() as usize)
                    .ok_or_else(|| failed("a read was cut short"))?;
                table.add_to(tally, own)?;
            }
            Ok(tally.spill_if_needed()?)
        })?;
        device.meter.note_drain(self.rows());
        Ok(())
    }

    fn pieces(&self, most_words: u64) -> Vec<TableGroup<'_>> {
        let mut pieces = Vec::new();
        for shelf in &self.shelves {
            let tables =
                &self.tables[shelf.tables_before..self.tables.len().min(shelf.tables_before + shelf.room)];
            let mut first = 0;
            while first < tables.len() {
                let mut words = 0;
                let fits = |table: &&Table| {
                    words += u64::from(table.words());
                    words <= most_words
                };
                let count = tables[first..].iter().take(TABLES_PER_PIECE).take_while(fits).count();
                let counters = part_of(&shelf.counters, first as u64, count as u64, TABLE_BYTES);
                pieces.push(TableGroup {
                    index: pieces.len() as u64,
                    counters,
                    tables: &tables[first..first + count],
                });
                first += count;
            }
        }
        pieces
    }
}

impl TableGroup<'_> {
    /// Where the words of each table start.
    fn cursors(&self) -> [u32; TABLES_PER_PIECE] {
        let mut cursors = [0; TABLES_PER_PIECE];
        let mut start = 0;
        for (cursor, table) in cursors.iter_mut().zip(self.tables) {
            *cursor = if table.is_packed() { start } else { start | COPY_WHOLE };
            start += table.words();
        }
        cursors
    }
}

impl Table {
    /// Each count then fits 16 bits.
    fn is_packed(self) -> bool {
        self.rows < TABLE_WORDS
    }

    /// A packed table has room for each row to have a key of its own. What it does not need stays zero.
    fn words(self) -> u32 {
        self.rows.min(TABLE_WORDS)
    }

    fn add_to(self, tally: &Tally, words: &[u32]) -> Result<(), Error> {
        if self.is_packed() {
            let entries = &words[..words.partition_point(|&word| word != 0)];
            let counts =
                entries.iter().map(|&word| key::split(word)).map(|(rows, offset)| (offset, rows.into()));
            self.add_counts(tally, counts)
        } else {
            self.add_counts(tally, (0..).map(|offset| key::split(offset).1).zip(words.iter().copied()))
        }
    }

    fn add_counts(
        self,
        tally: &Tally,
        counts: impl Iterator<Item = (u16, u32)> + Clone,
    ) -> Result<(), Error> {
        let rows = u64::from(self.rows);
        expect_rows(rows, counts.clone().map(|(_, rows)| u64::from(rows)).sum())?;
        tally.append_narrow(self.side, counts, self.rows);
        let positives = if self.side % 2 == 1 { rows } else { 0 };
        tally.add_row_counts(RowCounts {
            positives,
            negatives: rows - positives,
            has_narrow_scores: true,
            ..RowCounts::empty(false)
        });
        Ok(())
    }
}

fn part_of(buffer: &Buffer, first_item: u64, items: u64, item_bytes: u64) -> BufferBinding<'_> {
    BufferBinding { buffer, offset: first_item * item_bytes, size: NonZero::new(items * item_bytes) }
}

//! The exact method on the device: busy pages get a counter for each key, and the rest stay on the host.
//!
//! Pages get their tables in order, and never lose them. Each upload notes how many had one when it
//! was opened, so the host and the device agree on which of them counts each of its rows.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use bineval_core::key::{self, PAGE_KEYS, PAGES};
use bineval_core::memory::MemoryPool;
use bineval_core::tally::Tally;
use bineval_core::{Batch, RowCounts, Scores, lock};
use wgpu::{Buffer, BufferUsages, ComputePass};

use crate::feed::{Counters, Feed, expect_rows, total};
use crate::kernel::Kernel;
use crate::slot::Slot;
use crate::{Device, Error};

const NO_TABLE: u32 = u32::MAX;
/// Both classes.
const TABLE_BYTES: u64 = 2 * 4 * PAGE_KEYS as u64;
/// An upload that has left this many rows to the host is cut short, if more pages have tables by now.
const STALE_HOST_ROWS: u64 = 1 << 16;
const TABLES_PER_READ: usize = 32;

pub struct PageCounter {
    pool: MemoryPool,
    feed: Feed<Tables>,
    table_of_page: Box<[AtomicU32]>,
    resident_pages: AtomicU32,
    host_rows_of_page: Box<[AtomicU32]>,
}

struct Tables {
    tally: Tally,
    kernel: Kernel,
    table_of_page: Buffer,
    /// Each is a buffer of tables, with the number of its first.
    shelves: Vec<(Buffer, Buffer)>,
    tables_per_shelf: usize,
    page_of_table: Vec<u16>,
}

impl PageCounter {
    /// `pool` is for the counts once they are back on the host.
    pub fn new(device: Arc<Device>, pool: &MemoryPool) -> Result<Self, Error> {
        let no_tables = vec![NO_TABLE; PAGES];
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_DST;
        let tables = Tables {
            tally: Tally::new(false, pool),
            kernel: Kernel::new(bineval_shaders::PAGES),
            table_of_page: device
                .checked(|| Ok(device.filled_buffer(bytemuck::cast_slice(&no_tables), usage)))?,
            shelves: Vec::new(),
            tables_per_shelf: usize::try_from(device.tuning.shelf_bytes / TABLE_BYTES)
                .unwrap_or(PAGES)
                .max(1),
            page_of_table: Vec::new(),
        };
        Ok(Self {
            pool: pool.clone(),
            feed: Feed::new(device, tables),
            table_of_page: no_tables.into_iter().map(AtomicU32::new).collect(),
            resident_pages: AtomicU32::new(0),
            host_rows_of_page: (0..PAGES).map(|_| AtomicU32::new(0)).collect(),
        })
    }

    /// Sends a valid batch from the calling thread. The rows of rare pages go to `host` instead.
    pub fn count(
        &self,
        batch: Batch,
        host: impl Fn(Batch) -> Result<(), bineval_core::Error>,
    ) -> Result<(), Error> {
        if matches!(batch.scores, Scores::F64(_)) {
            return Err(Error::WideScores);
        }
        let mut labels = Vec::new();
        let mut scores = Vec::new();
        self.feed.push(batch, |slot, piece| {
            let Scores::F32(all_scores) = piece.scores else { return Err(Error::WideScores) };
            if slot.header.rows == 0 {
                slot.header.resident_pages = self.resident_pages.load(Ordering::Acquire);
            }
            let before = labels.len();
            for (&label, &score) in piece.labels.iter().zip(all_scores) {
                let page = key::split(key::narrow(score)).0;
                if self.table_of_page[usize::from(page)].load(Ordering::Relaxed) >= slot.header.resident_pages
                {
                    labels.push(label);
                    scores.push(score);
                    self.note_host_row(page);
                }
            }
            let device_rows = piece.labels.len() - (labels.len() - before);
            let host_rows = u64::from(slot.header.rows) - slot.device_rows + (labels.len() - before) as u64;
            slot.is_stale = host_rows >= STALE_HOST_ROWS
                && self.resident_pages.load(Ordering::Relaxed) > slot.header.resident_pages;
            Ok(device_rows)
        })?;
        host(Batch { labels: &labels, scores: Scores::F32(&scores), weights: None })
            .map_err(|error| self.feed.device.fail(on_host(error)))
    }

    /// The rows that the device has counted since the last call.
    pub fn take_tally(&mut self) -> Result<Tally, Error> {
        Ok(std::mem::replace(&mut self.feed.flush()?.tally, Tally::new(false, &self.pool)))
    }

    fn note_host_row(&self, page: u16) {
        let rows = &self.host_rows_of_page[usize::from(page)];
        let busy = self.feed.device.tuning.busy_page_rows;
        // One thread alone sees the count reach the mark, and the first test keeps it from wrapping.
        if rows.load(Ordering::Relaxed) < busy && rows.fetch_add(1, Ordering::Relaxed) + 1 == busy {
            let mut target = lock(&self.feed.target);
            if let Some(table) = target.counters.add_table(&self.feed.device, page) {
                self.table_of_page[usize::from(page)].store(table, Ordering::Relaxed);
                self.resident_pages.store(table + 1, Ordering::Release);
            }
        }
    }
}

impl Tables {
    /// `None` once the tables have taken all the memory that they may.
    fn add_table(&mut self, device: &Device, page: u16) -> Option<u32> {
        let count = self.page_of_table.len();
        let table = u32::try_from(count)
            .ok()
            .filter(|&table| u64::from(table + 1) * TABLE_BYTES <= device.tuning.table_bytes)?;
        if count.is_multiple_of(self.tables_per_shelf) {
            let first_table = device.filled_buffer(&table.to_le_bytes(), BufferUsages::UNIFORM);
            self.shelves.push((device.counters(self.tables_per_shelf * 2 * PAGE_KEYS), first_table));
        }
        device.queue.write_buffer(&self.table_of_page, 4 * u64::from(page), &table.to_le_bytes());
        self.page_of_table.push(page);
        Some(table)
    }

    fn drain_tables(&self, pages: &[u16], counts: &[u32]) -> u64 {
        let mut row_counts = RowCounts { has_narrow_scores: true, ..RowCounts::empty(false) };
        let slots = pages.iter().flat_map(|&page| [0, 1].map(|class| 2 * usize::from(page) + class));
        for (slot, table) in slots.zip(counts.as_chunks::<PAGE_KEYS>().0) {
            *if slot % 2 == 1 { &mut row_counts.positives } else { &mut row_counts.negatives } +=
                total(table);
            self.tally.append_table(slot, table);
        }
        self.tally.add_row_counts(row_counts);
        row_counts.rows()
    }
}

impl Counters for Tables {
    fn dispatch(&self, device: &Device, pass: &mut ComputePass, slot: &Slot) {
        for (counts, first_table) in &self.shelves {
            self.kernel.dispatch(device, pass, slot, &[counts, &self.table_of_page, first_table]);
        }
    }

    fn drain(&mut self, device: &Device, rows: u64) -> Result<(), Error> {
        let mut counted = 0;
        for ((shelf, _), pages) in self.shelves.iter().zip(self.page_of_table.chunks(self.tables_per_shelf)) {
            for (read, pages) in pages.chunks(TABLES_PER_READ).enumerate() {
                let start = (read * TABLES_PER_READ) as u64 * TABLE_BYTES;
                let len = pages.len() as u64 * TABLE_BYTES;
                counted += device
                    .take(shelf, start, len, |bytes| self.drain_tables(pages, bytemuck::cast_slice(bytes)))?;
                self.tally.spill_if_needed().map_err(on_host)?;
            }
        }
        expect_rows(rows, counted)
    }
}

fn on_host(error: bineval_core::Error) -> Error {
    Error::Host(error.into())
}

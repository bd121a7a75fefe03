//! The exact method on the device. The host copies rows, and never looks at one that a table counts.
//!
//! A few uploads make a *round*. The device first counts the round's rows by *side*: one class of one page. From those
//! counts the host gives the busy sides a table, with a counter for each key, and a second pass fills the tables.
//! The keys of the other sides are listed, and the host counts those.

mod leftovers;
mod tables;

use std::sync::{Arc, Mutex};

use bineval_core::memory::MemoryPool;
use bineval_core::tally::{SLOTS, Tally};
use bineval_core::{Batch, Scores, lock};
use bineval_shaders::Stage;
use wgpu::Buffer;

use self::leftovers::Leftovers;
use self::tables::Tables;
use crate::error::expect_rows;
use crate::feed::{Feed, Upload};
use crate::layout::{LINE_ROWS, Layout, RowKind, RowsOnDevice};
use crate::{Device, Error};

/// Each round waits for the device once.
const SLOTS_PER_ROUND: u64 = 4;

/// Where counts go when the device is drained. Both are used from several threads at once.
#[derive(Clone, Copy)]
pub struct Host<'a> {
    pub tally: &'a Tally,
    /// Counts rows into that tally.
    pub count: &'a (dyn Fn(Batch) -> Result<(), bineval_core::Error> + Sync),
}

pub struct ExactCounter {
    feed: Feed,
    /// It is made for the first upload after a flush.
    undrained: Mutex<Option<Undrained>>,
}

struct Undrained {
    round: Buffer,
    round_lines: u64,
    round_rows: u64,
    side_rows: Buffer,
    tables: Tables,
    leftovers: Leftovers,
}

impl ExactCounter {
    pub fn new(device: Arc<Device>, pool: &MemoryPool) -> Self {
        Self { feed: Feed::new(device, pool), undrained: Mutex::default() }
    }

    /// Sends a valid batch without weights, from the calling thread.
    pub fn count(&self, batch: Batch, host: Host) -> Result<(), Error> {
        assert!(batch.weights.is_none(), "a job with weights is refused before it reaches this counter");
        if matches!(batch.scores, Scores::F64(_)) {
            return Err(Error::WideScores);
        }
        self.feed.push(batch, None, |upload| self.send(upload, host))
    }

    /// Gives `host` all that it has not had yet.
    pub fn flush(&mut self, host: Host) -> Result<(), Error> {
        let device = &*self.feed.device;
        device.checked(|| {
            self.feed.close().map_or(Ok(()), |upload| self.send(upload, host))?;
            let Some(mut undrained) = lock(&self.undrained).take() else { return Ok(()) };
            undrained.count_round(&self.feed, host)?;
            undrained.leftovers.drain(device, host)?;
            undrained.tables.drain(device, host.tally)
        })
    }

    fn send(&self, upload: Upload, host: Host) -> Result<(), Error> {
        let mut undrained = lock(&self.undrained);
        let undrained = undrained.get_or_insert_with(|| Undrained::new(&self.feed.device));
        let first_line = undrained.round_lines;
        let lines = upload.lines();
        undrained.round_lines += lines;
        undrained.round_rows += upload.rows();
        upload.send(&undrained.round, first_line, |_, _| ())?;
        // Only the last upload before a flush is not full, so the next has no more lines than this one.
        if undrained.round_lines + lines > undrained.layout().lines {
            undrained.count_round(&self.feed, host)?;
        }
        Ok(())
    }
}

impl Undrained {
    fn new(device: &Device) -> Self {
        let round = device.storage(SLOTS_PER_ROUND * device.tuning.slot_bytes / 4);
        Self {
            leftovers: Leftovers::new(Layout::new(RowKind::default(), &round).lines * LINE_ROWS as u64),
            tables: Tables::new(device),
            side_rows: device.storage(SLOTS as u64),
            round,
            round_lines: 0,
            round_rows: 0,
        }
    }

    fn layout(&self) -> Layout {
        Layout::new(RowKind::default(), &self.round)
    }

    fn count_round(&mut self, feed: &Feed, host: Host) -> Result<(), Error> {
        let device = &*feed.device;
        if self.round_rows == 0 {
            return Ok(());
        }
        let quads = self.layout().header(std::mem::take(&mut self.round_lines)).quads;
        let rows = RowsOnDevice { buffer: &self.round, kind: RowKind::default(), quads };
        let sent = std::mem::take(&mut self.round_rows);
        device.submit(|encoder| {
            encoder.clear_buffer(&self.side_rows, 0, None);
            device.run_on_rows(encoder, Stage::CountSides, rows, &[&self.side_rows]);
        });
        let side_rows = device.read_nonzero(&self.side_rows)?;
        expect_rows(sent, side_rows.iter().map(|&(_, rows)| u64::from(rows)).sum())?;

        if self.tables.rows() + sent > device.tuning.rows_per_drain {
            std::mem::replace(&mut self.tables, Tables::new(device)).drain(device, host.tally)?;
        }
        let left_over = self.tables.expect(device, &side_rows);
        self.leftovers.expect(device, left_over, host)?;
        feed.note_device_bytes(self.round.size() + self.tables.bytes() + self.leftovers.bytes());
        device.submit(|encoder| {
            self.tables.count(device, encoder, rows);
            if left_over != [0, 0] {
                self.leftovers.list(device, encoder, rows, &self.tables.table_of_side);
            }
        });
        Ok(())
    }
}

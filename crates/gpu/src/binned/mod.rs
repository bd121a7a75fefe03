//! The binned method on the device: the rows and the weight in each cell of a grid, for a population or its slices.

mod hash_table;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use bineval_core::binned::{CellCount, Grid};
use bineval_core::memory::MemoryPool;
use bineval_core::{Batch, WHOLE, key, lock};
use bineval_shaders::{CELL_BITS, Stage};
use wgpu::{Buffer, BufferUsages};

use self::hash_table::HashTable;
use crate::error::{expect_rows, failed};
use crate::feed::{Feed, Upload};
use crate::readback::{WordRange, nonzero_words};
use crate::{Device, Error};

/// The counts of some cells, each with the number of its slice. A cell may come more than once.
pub type Counts<'a> = &'a mut dyn Iterator<Item = (u32, CellCount)>;

/// Where counts go when the device is drained. It is called from several threads at once.
pub trait TakeCounts: Fn(Counts) -> Result<(), bineval_core::Error> + Sync {}

impl<F: Fn(Counts) -> Result<(), bineval_core::Error> + Sync> TakeCounts for F {}

/// All its batches have weights or none has, and likewise slices.
pub struct BinnedCounter {
    feed: Feed,
    cuts: Buffer,
    cells: u32,
    undrained: Mutex<Undrained>,
}

#[derive(Default)]
struct Undrained {
    /// It is made for the first upload after a drain.
    sums: Option<Sums>,
    rows: u64,
}

enum Sums {
    /// A counter for each cell of the grid.
    Dense(Buffer),
    Hashed(HashTable),
}

impl BinnedCounter {
    /// The grid has coarse bins if the rows will have slices, and otherwise fine ones.
    pub fn new(device: Arc<Device>, grid: &Grid, pool: &MemoryPool) -> Result<Self, Error> {
        if grid.cells() >= 1 << CELL_BITS {
            return Err(Error::TooManyThresholds);
        }
        let keys = Vec::from_iter(grid.cuts().iter().map(|&cut| key::wide(cut)));
        let cuts = device
            .checked(|| Ok(device.filled_buffer(bytemuck::cast_slice(&keys), BufferUsages::STORAGE)))?;
        Ok(Self { feed: Feed::new(device, pool), cuts, cells: grid.cells(), undrained: Mutex::default() })
    }

    /// Sends a valid batch from the calling thread. `slices` has the number of each row's.
    pub fn count(&self, batch: Batch, slices: Option<&[u32]>, take: impl TakeCounts) -> Result<(), Error> {
        self.feed.push(batch, slices, |upload| self.send(upload, &take))
    }

    /// Gives `take` all that it has not had yet.
    pub fn flush(&mut self, take: impl TakeCounts) -> Result<(), Error> {
        self.feed.device.checked(|| {
            self.feed.close().map_or(Ok(()), |upload| self.send(upload, &take))?;
            self.drain(&mut lock(&self.undrained), &take)
        })
    }

    fn send(&self, upload: Upload, take: &impl TakeCounts) -> Result<(), Error> {
        let device = &*self.feed.device;
        let mut undrained = lock(&self.undrained);
        let has_room = match &mut undrained.sums {
            Some(Sums::Hashed(table)) => table.has_room(device, upload.rows())?,
            _ => true,
        };
        if !has_room || undrained.rows + upload.rows() > device.tuning.rows_per_drain {
            self.drain(&mut undrained, take)?;
        }
        undrained.rows += upload.rows();
        let kind = upload.kind();
        let sums = undrained.sums.get_or_insert_with(|| match kind.is_weighted || kind.is_sliced {
            true => Sums::Hashed(HashTable::new(device, &upload)),
            false => Sums::Dense(device.storage(self.cells.into())),
        });
        match sums {
            Sums::Dense(counters) => {
                self.feed.note_device_bytes(counters.size());
                upload.send(device.scratch(), 0, |encoder, rows| {
                    device.run_on_rows(encoder, Stage::CountGrid, rows, &[counters, &self.cuts]);
                })
            }
            Sums::Hashed(table) => {
                self.feed.note_device_bytes(table.most_bytes());
                table.add(device, upload, &self.cuts)
            }
        }
    }

    /// Empties the sums, and checks that they held the rows that were sent.
    fn drain(&self, undrained: &mut Undrained, take: &impl TakeCounts) -> Result<(), Error> {
        let device = &*self.feed.device;
        let Undrained { sums: Some(sums), rows } = std::mem::take(undrained) else { return Ok(()) };
        let counted = AtomicU64::new(0);
        let take = |counts: Counts| {
            let mut rows = 0;
            // A cell that the grid lacks is left out, and so becomes a miscount.
            take(
                &mut counts
                    .filter(|(_, count)| count.cell < self.cells)
                    .inspect(|(_, count)| rows += count.rows),
            )?;
            counted.fetch_add(rows, Relaxed);
            Ok(())
        };
        match sums {
            Sums::Hashed(table) => table.drain(device, &take)?,
            Sums::Dense(counters) => device.read_items(WordRange::whole(&counters), 1, |first, counts| {
                let count = |(cell, rows): (u32, u32)| {
                    (WHOLE, CellCount { cell, rows: rows.into(), weight: rows.into() })
                };
                Ok(take(&mut nonzero_words(u32::try_from(first).map_err(failed)?, counts).map(count))?)
            })?,
        }
        device.meter.note_drain(rows);
        expect_rows(rows, counted.into_inner())
    }
}

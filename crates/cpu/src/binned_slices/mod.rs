//! The binned method by slice: the counts of every slice's cells, and the histogram of each slice in turn.
//!
//! Threads count into tables of their own. What those cannot hold, and what a device or a state has counted,
//! waits in a shuffle, which keeps to the memory budget however many slices there are.

mod table;

use std::sync::Mutex;

use bineval_core::binned::{Bins, CellCount, Grid, Histogram};
use bineval_core::shuffle::{Record, Tag};
use bineval_core::{Batch, Error, RowCounts, Weighted, lock};
use bineval_model::Settings;
use rayon::prelude::*;

use self::table::SliceTable;
use crate::groups::{ShuffleWriter, for_each_group};
use crate::scratch_pool::ScratchPool;
use crate::{Isa, Workspace};

/// The top half of its key is a number of rows, and the bottom half their cell.
type CountRecord = Record<Weighted>;

pub struct BinnedSlices {
    grid: Grid,
    tables: ScratchPool<SliceTable>,
    counts: ShuffleWriter<CountRecord>,
    workspace: Workspace,
    isa: Isa,
}

impl BinnedSlices {
    pub fn new(settings: &Settings, workspace: &Workspace, isa: Isa) -> Self {
        Self {
            grid: Grid::new(settings, Bins::COARSE),
            tables: ScratchPool::new(),
            counts: ShuffleWriter::new(&workspace.pool),
            workspace: workspace.clone(),
            isa,
        }
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    /// Counts a valid batch on the calling thread. `numbers` has the slice of each row, in one slicing.
    pub fn add(&self, batch: Batch, numbers: &[u32]) -> Result<(), Error> {
        self.tables.with(|table| {
            self.isa.run(
                #[inline(always)]
                || table.count(batch, numbers, &self.grid, &self.workspace.pool),
            );
            self.add_counts(table.overflow.drain(..))
        })
    }

    /// Each count comes with the number of its slice.
    pub fn add_counts(&self, counts: impl Iterator<Item = (u32, CellCount)>) -> Result<(), Error> {
        self.counts.with_buffers(|buffers| {
            for (number, CellCount { cell, mut rows, mut weight }) in counts {
                // More rows than a record holds take several, and the first has all their weight.
                while rows > 0 || weight > 0.0 {
                    let taken = rows.min(u32::MAX.into());
                    rows -= taken;
                    let form =
                        Weighted { key: taken << 32 | u64::from(cell), weight: std::mem::take(&mut weight) };
                    buffers.extend_records(
                        [Record { tag: Tag::new(number, false), form, extra: () }].into_iter(),
                    )?;
                }
            }
            Ok(())
        })
    }

    /// The saved histogram may have more cuts than are asked for now.
    pub fn add_saved(&self, number: u32, saved: &Histogram) -> Result<(), Error> {
        let mut histogram = Histogram::new(self.grid.clone(), RowCounts::empty(saved.row_counts().weighted));
        histogram.merge(saved)?;
        self.add_counts(histogram.cell_counts().into_iter().map(|count| (number, count)))
    }

    /// Empties and frees the tables and the buffers of all threads.
    pub fn flush(&mut self) -> Result<(), Error> {
        self.tables.take_all().into_par_iter().try_for_each(|table| self.add_counts(table.counts()))?;
        self.counts.shuffle().map(drop)
    }

    /// What `work` makes of each slice's number and histogram, in no order. `whole` has the column's row counts.
    pub fn map<T: Send>(
        &mut self,
        whole: RowCounts,
        work: impl Fn(usize, &Histogram) -> Result<T, Error> + Sync,
    ) -> Result<Vec<(usize, T)>, Error> {
        self.flush()?;
        let (grid, workspace) = (&self.grid, &self.workspace);
        let results =
            for_each_group(self.counts.shuffle()?.parts(), workspace, |results: &mut Vec<_>, records| {
                let number = records.first()?.tag.number() as usize;
                let histogram = Mutex::new(Histogram::new(
                    grid.clone(),
                    RowCounts { positives: 0, negatives: 0, ..whole },
                ));
                records.for_each_piece(workspace, |records| {
                    let mut histogram = lock(&histogram);
                    records.iter().for_each(|record| histogram.add(cell_count(record.form)));
                    Ok(())
                })?;
                results.push((number, work(number, &lock(&histogram))?));
                Ok(())
            })?;
        Ok(results.into_iter().flatten().collect())
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the two halves are both kept")]
fn cell_count(Weighted { key, weight }: Weighted) -> CellCount {
    CellCount { cell: key as u32, rows: key >> 32, weight }
}

//! The GPU's counters, each with the counts on the host that it is drained into.

use std::sync::{Arc, Mutex, PoisonError};

use bineval_core::binned::{Bins, Grid, Histogram};
use bineval_core::memory::MemoryPool;
use bineval_core::{Batch, RowCounts, Trials, lock};
use bineval_cpu::{BinnedSlices, Isa};
use bineval_gpu::{Device, Host, TakeCounts};
use bineval_model::{Error, Settings};

use super::{Counter, Counts, SavedSection, SliceCounter};

pub(super) struct ExactOnGpu {
    device: bineval_gpu::ExactCounter,
    host: bineval_cpu::ExactCounter,
}

pub(super) struct BinnedOnGpu {
    device: bineval_gpu::BinnedCounter,
    host: Mutex<Histogram>,
}

impl ExactOnGpu {
    pub(super) fn new(device: Arc<Device>, memory: &MemoryPool) -> Self {
        Self {
            device: bineval_gpu::ExactCounter::new(device, memory),
            host: bineval_cpu::ExactCounter::new(false, memory, Isa::best()),
        }
    }
}

impl Counter for ExactOnGpu {
    fn add(&self, batch: Batch) -> Result<(), Error> {
        let host = Host { tally: self.host.shared_tally(), count: &|rows| self.host.count(rows) };
        Ok(self.device.count(batch, host)?)
    }

    fn add_trials(&self, trials: Trials) -> Result<(), Error> {
        self.host.add_trials(trials)
    }

    fn add_saved(&self, section: SavedSection) -> Result<(), Error> {
        self.host.add_saved(section)
    }

    fn flush(&mut self) -> Result<Counts<'_>, Error> {
        self.device.flush(Host { tally: self.host.shared_tally(), count: &|rows| self.host.count(rows) })?;
        self.host.flush()
    }
}

impl BinnedOnGpu {
    pub(super) fn new(
        device: Arc<Device>,
        settings: &Settings,
        weighted: bool,
        memory: &MemoryPool,
    ) -> Result<Self, Error> {
        let grid = Grid::new(settings, Bins::FINE);
        Ok(Self {
            device: bineval_gpu::BinnedCounter::new(device, &grid, memory)?,
            host: Mutex::new(Histogram::new(grid, RowCounts::empty(weighted))),
        })
    }
}

impl Counter for BinnedOnGpu {
    fn add(&self, batch: Batch) -> Result<(), Error> {
        self.device.count(batch, None, into_histogram(&self.host))?;
        lock(&self.host).add_row_counts(RowCounts::like(batch));
        Ok(())
    }

    fn add_trials(&self, trials: Trials) -> Result<(), Error> {
        Ok(lock(&self.host).add_trials(trials)?)
    }

    fn add_saved(&self, section: SavedSection) -> Result<(), Error> {
        let saved = section.reader.histogram(Bins::FINE, section.row_counts)?;
        Ok(lock(&self.host).merge(&saved)?)
    }

    fn flush(&mut self) -> Result<Counts<'_>, Error> {
        self.device.flush(into_histogram(&self.host))?;
        Ok(Counts::Binned(self.host.get_mut().unwrap_or_else(PoisonError::into_inner)))
    }
}

fn into_histogram(histogram: &Mutex<Histogram>) -> impl TakeCounts {
    |counts: bineval_gpu::Counts| {
        let mut histogram = lock(histogram);
        counts.for_each(|(_, count)| histogram.add(count));
        Ok(())
    }
}

impl SliceCounter for bineval_gpu::BinnedCounter {
    fn add(&self, batch: Batch, numbers: &[u32], slices: &BinnedSlices) -> Result<(), Error> {
        Ok(self.count(batch, Some(numbers), |counts: bineval_gpu::Counts| slices.add_counts(counts))?)
    }

    fn flush(&mut self, slices: &BinnedSlices) -> Result<(), Error> {
        Ok(self.flush(|counts: bineval_gpu::Counts| slices.add_counts(counts))?)
    }
}

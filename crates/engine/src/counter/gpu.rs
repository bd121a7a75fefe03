//! The GPU's two counters.

use std::sync::Arc;

use bineval_core::Batch;
use bineval_core::memory::MemoryPool;
use bineval_cpu::{ExactCounter, Isa};
use bineval_gpu::{BinnedCounter, Device, PageCounter};
use bineval_model::Error;

use super::{Counter, Counts, SavedSection};

/// The exact method: the device counts the rows of busy pages, and the host those of rare ones.
pub(super) struct DeviceAndHost {
    device: PageCounter,
    host: ExactCounter,
}

impl DeviceAndHost {
    pub(super) fn new(device: Arc<Device>, memory: &MemoryPool) -> Result<Self, Error> {
        Ok(Self {
            device: PageCounter::new(device, memory)?,
            host: ExactCounter::new(false, memory, Isa::best()),
        })
    }
}

impl Counter for DeviceAndHost {
    fn add(&self, batch: Batch) -> Result<(), Error> {
        Ok(self.device.count(batch, |rare| self.host.count(rare))?)
    }

    fn add_saved(&self, section: SavedSection) -> Result<(), Error> {
        self.host.add_saved(section)
    }

    fn flush(&mut self) -> Result<Counts<'_>, Error> {
        let tally = self.host.tally();
        tally.absorb(self.device.take_tally()?)?;
        Ok(Counts::Exact(tally))
    }
}

impl Counter for BinnedCounter {
    fn add(&self, batch: Batch) -> Result<(), Error> {
        Ok(self.count(batch)?)
    }

    fn add_saved(&self, section: SavedSection) -> Result<(), Error> {
        Ok(self.merge(&section.reader.histogram(section.row_counts)?)?)
    }

    fn flush(&mut self) -> Result<Counts<'_>, Error> {
        Ok(Counts::Binned(self.histogram()?))
    }
}

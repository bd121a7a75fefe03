//! The seam between the engine and its backends: rows go in, and a tally or a histogram comes out.

mod counts;
mod cpu;
#[cfg(feature = "gpu")]
mod gpu;

use std::io::Read;

use bineval_core::state::Reader;
use bineval_core::{Batch, RowCounts, Trials};
use bineval_cpu::{BinnedSlices, Isa};
use bineval_model::{Cancellation, Error, Method, Settings};
use rayon::ThreadPool;

pub(crate) use self::counts::{Counts, CountsView};
use crate::job::Job;
use crate::runtime::Runtime;

pub(crate) type StateReader<'a> = Reader<&'a mut dyn Read>;

/// Counts the rows of one score column. Whatever takes `&self` may be called from many threads at once.
pub(crate) trait Counter: Send + Sync {
    /// Takes a valid batch.
    fn add(&self, batch: Batch) -> Result<(), Error>;

    /// Takes a stripe that may be invalid. After an error the counts are useless.
    fn check_and_add(&self, stripe: Batch) -> Result<(), Error> {
        bineval_cpu::check_stripe(stripe, 0, Isa::best())?;
        self.add(stripe)
    }

    /// Takes summed rows. They are counts already, so no device sees them.
    fn add_trials(&self, trials: Trials) -> Result<(), Error>;

    /// Takes counts that were made by the same method.
    fn add_saved(&self, section: SavedSection) -> Result<(), Error>;

    /// Gives memory back if it holds more than its share of a full pool. It uses only the calling thread.
    fn spill_if_needed(&self) -> Result<(), Error> {
        Ok(())
    }

    /// Gathers the rows that are still in buffers or on a device, and gives the counts of all the rows so far.
    fn flush(&mut self) -> Result<Counts<'_>, Error>;
}

/// Counts the rows of one score column into its slices, by the binned method.
pub(crate) trait SliceCounter: Send + Sync {
    /// Takes a valid batch, with the slice of each row in one slicing.
    fn add(&self, batch: Batch, numbers: &[u32], slices: &BinnedSlices) -> Result<(), Error>;

    /// Gathers the rows that are still on a device.
    fn flush(&mut self, slices: &BinnedSlices) -> Result<(), Error>;
}

/// The section of a state that `reader` has just started.
pub(crate) struct SavedSection<'a, 'input> {
    pub(crate) reader: &'a mut StateReader<'input>,
    pub(crate) row_counts: RowCounts,
    pub(crate) thread_pool: Option<&'a ThreadPool>,
    pub(crate) cancellation: &'a Cancellation,
}

/// `settings` are those of its score.
pub(crate) fn new_counter(
    job: &Job,
    settings: &Settings,
    runtime: &Runtime,
) -> Result<Box<dyn Counter>, Error> {
    let is_binned = job.head.method == Method::Binned;
    #[cfg(feature = "gpu")]
    if let Some(device) = runtime.device.clone() {
        return Ok(match is_binned {
            true => Box::new(gpu::BinnedOnGpu::new(device, settings, job.head.weighted, &runtime.memory)?),
            false => Box::new(gpu::ExactOnGpu::new(device, &runtime.memory)),
        });
    }
    Ok(match is_binned {
        true => Box::new(bineval_cpu::BinnedCounter::new(settings, job.head.weighted, Isa::best())),
        false => Box::new(bineval_cpu::ExactCounter::new(job.head.weighted, &runtime.memory, Isa::best())),
    })
}

#[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
pub(crate) fn new_slice_counter(
    slices: &BinnedSlices,
    runtime: &Runtime,
) -> Result<Box<dyn SliceCounter>, Error> {
    #[cfg(feature = "gpu")]
    if let Some(device) = runtime.device.clone() {
        return Ok(Box::new(bineval_gpu::BinnedCounter::new(device, slices.grid(), &runtime.memory)?));
    }
    Ok(Box::new(cpu::SlicesOnCpu))
}

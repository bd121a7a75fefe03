//! The threads, the memory and the device that options ask for.

#[cfg(feature = "gpu")]
use std::sync::Arc;

use bineval_core::shuffle::Allowance;
use bineval_core::spill::Budget;
use bineval_cpu::Room;
#[cfg(feature = "gpu")]
use bineval_gpu::{Adapter, Device, Tuning};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::memory::Memory;
use crate::{Backend, Error, Options};

const MAX_THREADS: usize = 4096;

pub(crate) struct Resources {
    pub(crate) pool: Option<ThreadPool>,
    pub(crate) memory: Memory,
    #[cfg(feature = "gpu")]
    pub(crate) device: Option<Arc<Device>>,
    disk: Budget,
}

impl Resources {
    /// Checks the options too, so that a mistake is reported before any rows are read.
    pub(crate) fn new(options: &Options, scores: usize) -> Result<Self, Error> {
        options.validate()?;
        let wants_gpu = options.backend == Backend::Gpu;
        if wants_gpu && !cfg!(feature = "gpu") {
            return Err(Error::new("this build has no GPU backend: turn on the crate's `gpu` feature"));
        }
        if !wants_gpu && options.adapter.is_some() {
            return Err(Error::new("--adapter needs --backend gpu"));
        }
        let disk = Budget::new(0, options.spill_dir.clone());
        if options.spill_dir.is_some() {
            disk.check_folder().map_err(Error::new)?;
        }
        if let Some(threads) = options.threads.filter(|threads| !(1..=MAX_THREADS).contains(threads)) {
            return Err(Error::new(format!("threads is {threads}: it must be from 1 to {MAX_THREADS}")));
        }
        let memory = Memory::new(options.memory, options.threads.map(bineval_cpu::useful_threads), scores);
        let build = |threads| ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::new);
        #[cfg(feature = "gpu")]
        let open = || Device::open(Adapter::choose(options.adapter.as_deref())?, Tuning::default());
        Ok(Self {
            pool: memory.needs_own_pool.then(|| build(memory.threads)).transpose()?,
            memory,
            #[cfg(feature = "gpu")]
            device: wants_gpu.then(open).transpose().map_err(Error::new)?,
            disk,
        })
    }

    pub(crate) fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        bineval_cpu::in_pool(self.pool.as_ref(), work)
    }

    /// What each of `scores` tallies may keep in memory.
    pub(crate) fn budget(&self, scores: usize) -> Budget {
        self.disk.with_bytes(self.memory.for_tallies(scores) / scores.max(1))
    }

    /// For the points of curves, which outlive the tallies. Reading them back from disk costs little beside printing them.
    #[cfg(feature = "loader")]
    pub(crate) fn budget_for_points(&self) -> Budget {
        self.disk.with_bytes((self.memory.for_tallies(1) / 8).min(128 << 20))
    }

    /// For a run that keeps rows whole, in `stores` places: the budget for all its whole tallies, and the rest.
    /// With `has_pairs` there are no whole tallies but those of the group in hand.
    pub(crate) fn room(&self, stores: usize, has_pairs: bool) -> (Budget, Room) {
        let all = self.disk.with_bytes(self.memory.for_tallies(stores));
        let (rows, tally) = if has_pairs { (6, 2) } else { (5, 1) };
        (
            all.eighths(8 - rows - tally),
            Room { rows: Allowance::new(all.eighths(rows)), tally: all.eighths(tally) },
        )
    }

    /// The name of the GPU in use, and whether it is software.
    #[cfg(feature = "loader")]
    pub(crate) fn adapter(&self) -> Option<(&str, bool)> {
        #[cfg(feature = "gpu")]
        if let Some(device) = &self.device {
            return Some((&device.adapter.name, device.adapter.is_software));
        }
        None
    }
}

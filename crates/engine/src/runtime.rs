//! The threads, the memory pool and the device that a job runs on.

#[cfg(feature = "gpu")]
use std::sync::Arc;

use bineval_core::memory::{Consumer, MemoryPool, Reservation};
#[cfg(feature = "gpu")]
use bineval_gpu::{Adapter, Device, Tuning};
use bineval_model::request::OnProgress;
use bineval_model::{Backend, Cancellation, Error, ErrorKind, Method};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::capabilities::Purpose;
use crate::job::Job;
use crate::memory_limits::allowed_bytes;

const PROGRAM_BYTES: usize = 24 << 20;
/// For decoding a batch, or for sorting and merging one range of float64 rows.
const THREAD_BYTES: usize = 40 << 20;
/// What a thread gathers rows in, on their way to one tally, histogram or store of slices.
const BUFFER_BYTES: usize = 9 << 20;
/// A thread's table has a compensated sum for each bin and class.
const WEIGHTED_BINS_BYTES: usize = 34 << 20;
/// Each has its own sums on the device, which take 8 MB at the least.
const MOST_SCORES_ON_A_GPU: usize = 32;

/// What goes beside a request, since it is no plain value.
#[derive(Clone, Default)]
pub struct RunContext {
    pub cancellation: Cancellation,
    pub on_progress: Option<OnProgress>,
    /// A GPU that is open already, so that a benchmark does not time its opening.
    #[cfg(feature = "gpu")]
    pub device: Option<Arc<Device>>,
}

pub(crate) struct Runtime {
    /// `None` where the caller's current pool serves.
    pub(crate) thread_pool: Option<ThreadPool>,
    pub(crate) threads: usize,
    pub(crate) memory: MemoryPool,
    #[cfg(feature = "gpu")]
    pub(crate) device: Option<Arc<Device>>,
    _program_and_buffers: Reservation,
}

impl Runtime {
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    pub(crate) fn open(job: &Job, context: &RunContext) -> Result<Self, Error> {
        let resources = &job.request.resources;
        let limit = resources.memory.unwrap_or_else(|| allowed_bytes() / 2);
        let memory =
            MemoryPool::new(usize::try_from(limit).unwrap_or(usize::MAX), resources.spill_dir.clone());
        if resources.spill_dir.is_some() {
            memory.check_folder()?;
        }
        let own_threads = match resources.threads {
            Some(threads) => Some(bineval_cpu::useful_threads(threads)),
            None => fewer_threads(job, &memory),
        };
        let threads = own_threads.unwrap_or_else(rayon::current_num_threads);
        let reservation = memory.reserve(Consumer::Unspillable, PROGRAM_BYTES + threads * THREAD_BYTES);
        #[cfg(feature = "gpu")]
        let device = (resources.backend == Backend::Gpu)
            .then(|| context.device.clone().map_or_else(|| open_device(job, threads, &memory), Ok))
            .transpose()?;
        #[cfg(feature = "gpu")]
        if let Some(device) = &device {
            reservation.grow(usize::try_from(device.tuning.staging_bytes()).unwrap_or(usize::MAX));
        }
        Ok(Self {
            thread_pool: own_threads.map(thread_pool).transpose()?,
            threads,
            memory,
            #[cfg(feature = "gpu")]
            device,
            _program_and_buffers: reservation,
        })
    }

    /// How many rows of an array a thread counts at a time.
    pub(crate) fn stripe_rows(&self) -> usize {
        #[cfg(feature = "gpu")]
        if self.device.is_some() {
            return bineval_gpu::STRIPE_ROWS;
        }
        bineval_cpu::tuning::STRIPE_ROWS
    }

    pub(crate) fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        bineval_cpu::in_pool(self.thread_pool.as_ref(), work)
    }

    /// Like `run`, but on as many other threads, if it has threads of its own.
    #[cfg(feature = "loader")]
    pub(crate) fn run_on_new_threads<R: Send>(&self, work: impl FnOnce() -> R + Send) -> Result<R, Error> {
        let pool = self.thread_pool.as_ref().map(|_| thread_pool(self.threads)).transpose()?;
        Ok(bineval_cpu::in_pool(pool.as_ref(), work))
    }

    /// Reserves every thread's buffers for the scores that are counted at once.
    pub(crate) fn reserve_buffers(&self, job: &Job) -> Reservation {
        self.memory.reserve(Consumer::Unspillable, self.threads * buffer_bytes(job, &self.memory))
    }

    /// The name of the GPU in use, and whether it is software.
    pub(crate) fn adapter(&self) -> Option<(&str, bool)> {
        #[cfg(feature = "gpu")]
        if let Some(device) = &self.device {
            return Some((&device.adapter.name, device.adapter.is_software));
        }
        None
    }

    #[cfg(feature = "loader")]
    pub(crate) fn read_options(&self, job: &Job, cancellation: &Cancellation) -> bineval_loader::ReadOptions {
        // A value takes up to 24 bytes between its page and its array, so tasks get three eighths of the memory.
        let values_per_task = (self.memory.limit() / self.threads / 64).max(1 << 21);
        bineval_loader::ReadOptions {
            values_per_task,
            cancellation: cancellation.clone(),
            memory: self.memory.clone(),
            ..bineval_loader::ReadOptions::of(&job.request)
        }
    }

    #[cfg(feature = "loader")]
    pub(crate) fn memory_warning(&self) -> Option<String> {
        let megabytes = self.memory.unmet_need()?.div_ceil(1_000_000);
        Some(format!(
            "the buffers and results of this run can take {megabytes} MB, which is more than the memory budget"
        ))
    }
}

fn thread_pool(threads: usize) -> Result<ThreadPool, Error> {
    let pool = ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|cause| Error::new(ErrorKind::Resource, format!("cannot start threads: {cause}")))
}

#[cfg(feature = "gpu")]
fn open_device(job: &Job, threads: usize, memory: &MemoryPool) -> Result<Arc<Device>, Error> {
    let adapter = Adapter::choose(job.request.resources.adapter.as_deref())?;
    let counters = scores_at_once(job, memory) * (1 + usize::from(job.has_slices()));
    let tuning = Tuning::for_run(counters, threads, memory.limit() as u64, adapter.shares_host_memory);
    Ok(Device::open(adapter, tuning)?)
}

/// Whether the buffers of all its scores would crowd out their rows, so that they must be counted in turn.
pub(crate) fn counts_scores_in_turn(job: &Job, memory: &MemoryPool) -> bool {
    let scores = job.head.scores.len();
    let crowds_device = job.request.resources.backend == Backend::Gpu && scores > MOST_SCORES_ON_A_GPU;
    job.purpose != Purpose::Comparison
        && scores > 1
        && (crowds_device || scores * buffer_bytes_per_score(job) > memory.limit() / 4)
}

fn scores_at_once(job: &Job, memory: &MemoryPool) -> usize {
    if counts_scores_in_turn(job, memory) { 1 } else { job.models().max(1) }
}

fn buffer_bytes(job: &Job, memory: &MemoryPool) -> usize {
    scores_at_once(job, memory) * buffer_bytes_per_score(job)
}

fn buffer_bytes_per_score(job: &Job) -> usize {
    let has_weighted_bins = job.head.method == Method::Binned
        && job.head.weighted
        && job.request.resources.backend == Backend::Cpu;
    let of_whole = if has_weighted_bins { WEIGHTED_BINS_BYTES } else { BUFFER_BYTES };
    let other_stores = [job.has_slices(), job.has_gauc(), job.has_clusters(), job.has_row_costs()];
    of_whole + BUFFER_BYTES * other_stores.into_iter().map(usize::from).sum::<usize>()
}

/// Threads take at most half of the memory. This is their number, if that is below the current pool's.
fn fewer_threads(job: &Job, memory: &MemoryPool) -> Option<usize> {
    match memory.limit() / 2 / (THREAD_BYTES + buffer_bytes(job, memory)) {
        // Asking for the size of rayon's global pool starts it, which a tight limit on address space cannot afford.
        0 | 1 => Some(1),
        affordable => (affordable < rayon::current_num_threads()).then_some(affordable),
    }
}

//! An open device. Its first failure is kept, and every later call returns it.

use std::sync::atomic::AtomicU64;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use bineval_shaders::ROWS_PER_WORKGROUP;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{Buffer, BufferAsyncError, BufferUsages, Features, MapMode, PollType, SubmissionIndex};

use crate::timer::Timer;
use crate::{Adapter, Error};

/// Sizes that tests shrink, to reach with a few rows what otherwise takes billions.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The scores of one upload. A dispatch over them is far from the 2 s at which Windows resets a GPU.
    pub batch_bytes: u64,
    /// The counters are drained before they have taken more rows than this.
    pub rows_per_drain: u64,
    /// One buffer of the exact method's tables, and all of them together.
    pub shelf_bytes: u64,
    pub table_bytes: u64,
    /// A page gets a table once the host has counted this many of its rows.
    pub busy_page_rows: u32,
    /// Measure kernels with timestamp queries, where the adapter has them.
    pub is_timed: bool,
}

impl Default for Tuning {
    fn default() -> Self {
        Self {
            batch_bytes: 16 << 20,
            rows_per_drain: u32::MAX.into(),
            shelf_bytes: 256 << 20,
            table_bytes: 1 << 30,
            busy_page_rows: 1 << 14,
            is_timed: false,
        }
    }
}

pub struct Device {
    pub adapter: Adapter,
    pub(crate) inner: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) tuning: Tuning,
    pub(crate) timer: Option<Timer>,
    pub(crate) counted_rows: AtomicU64,
    failure: Arc<OnceLock<Error>>,
}

/// A buffer on its way to being mapped.
pub(crate) struct Mapping {
    submission: Option<SubmissionIndex>,
    outcome: Receiver<Result<(), BufferAsyncError>>,
}

impl Device {
    pub fn open(adapter: Adapter, mut tuning: Tuning) -> Result<Arc<Self>, Error> {
        let limits = adapter.inner.limits();
        let binding = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size / 2);
        let dispatch =
            u64::from(limits.max_compute_workgroups_per_dimension) * u64::from(ROWS_PER_WORKGROUP) * 4;
        // Every adapter can bind a buffer at a multiple of 256 bytes.
        tuning.batch_bytes = tuning.batch_bytes.min(binding).min(dispatch) / 256 * 256;
        tuning.shelf_bytes = tuning.shelf_bytes.min(binding);
        let features = if tuning.is_timed {
            adapter.inner.features() & Features::TIMESTAMP_QUERY
        } else {
            Features::empty()
        };
        let descriptor = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: limits,
            ..Default::default()
        };
        let (inner, queue) = pollster::block_on(adapter.inner.request_device(&descriptor)).map_err(failed)?;

        let failure = Arc::new(OnceLock::new());
        let on_error = failure.clone();
        let on_loss = failure.clone();
        inner.on_uncaptured_error(Arc::new(move |error| {
            on_error.get_or_init(|| match error {
                wgpu::Error::OutOfMemory { .. } => Error::OutOfMemory,
                other => Error::Failed(other.to_string().split_whitespace().collect::<Vec<_>>().join(" ")),
            });
        }));
        inner.set_device_lost_callback(move |reason, message| {
            on_loss.get_or_init(|| Error::Lost(format!("{reason:?} {message}").trim().to_owned()));
        });
        let timer = (!features.is_empty()).then(|| Timer::new(&inner));
        Ok(Arc::new(Self { adapter, inner, queue, tuning, timer, counted_rows: AtomicU64::new(0), failure }))
    }

    /// Loses the device, as a driver reset would.
    pub fn destroy(&self) {
        self.inner.destroy();
    }

    /// All use of the device goes through here, since wgpu reports faults on the side or by panicking.
    pub(crate) fn checked<T>(&self, work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
        self.health()?;
        match bineval_core::quietly(work)
            .unwrap_or_else(|| Err(Error::Lost("its driver reported an error".to_owned())))
        {
            Ok(value) => self.health().map(|()| value),
            Err(error) => {
                // A loss is announced only on a poll, and explains more than what it caused.
                bineval_core::quietly(|| self.inner.poll(PollType::wait_indefinitely()));
                Err(self.fail(error))
            }
        }
    }

    /// Records an error after which rows may be uncounted, and returns the first of them.
    pub(crate) fn fail(&self, error: Error) -> Error {
        self.failure.get_or_init(|| error).clone()
    }

    fn health(&self) -> Result<(), Error> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub(crate) fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
        self.inner.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation })
    }

    pub(crate) fn filled_buffer(&self, contents: &[u8], usage: BufferUsages) -> Buffer {
        self.inner.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    /// Counters that start at zero.
    pub(crate) fn counters(&self, cells: usize) -> Buffer {
        self.buffer(4 * cells as u64, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    pub(crate) fn submit_then_map(
        &self,
        encoder: wgpu::CommandEncoder,
        buffer: &Buffer,
        mode: MapMode,
    ) -> Mapping {
        let submission = self.queue.submit([encoder.finish()]);
        let (sender, outcome) = mpsc::channel();
        buffer.map_async(mode, .., move |result| drop(sender.send(result)));
        Mapping { submission, outcome }
    }

    pub(crate) fn wait(&self, mapping: Mapping) -> Result<(), Error> {
        loop {
            let until_done = PollType::Wait { submission_index: mapping.submission.clone(), timeout: None };
            self.inner.poll(until_done).map_err(failed)?;
            self.health()?;
            // Another thread's poll may be the one that runs the callback.
            match mapping.outcome.recv_timeout(Duration::from_millis(1)) {
                Err(RecvTimeoutError::Timeout) => {}
                outcome => return outcome.map_err(failed)?.map_err(failed),
            }
        }
    }

    /// Reads a stretch of a buffer back, and sets it to zero.
    pub(crate) fn take<T>(
        &self,
        buffer: &Buffer,
        start: u64,
        len: u64,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T, Error> {
        let copy = self.buffer(len, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let mut encoder = self.inner.create_command_encoder(&Default::default());
        encoder.copy_buffer_to_buffer(buffer, start, &copy, 0, len);
        encoder.clear_buffer(buffer, start, Some(len));
        self.wait(self.submit_then_map(encoder, &copy, MapMode::Read))?;
        Ok(read(&copy.get_mapped_range(..).map_err(failed)?))
    }
}

pub(crate) fn failed(cause: impl ToString) -> Error {
    Error::Failed(cause.to_string())
}

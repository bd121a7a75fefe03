//! An open device. Its first failure is kept, and every later call returns it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use bineval_shaders::Stage;
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{
    Buffer, BufferUsages, CommandEncoder, ComputePipeline, Features, MapMode, PollType, SubmissionIndex,
};

use crate::error::failed;
use crate::layout::RowKind;
use crate::mapping::Mapping;
use crate::meter::Meter;
use crate::ring::Ring;
use crate::{Adapter, Error, Tuning};

/// Any number of counters share one, with its pipelines and its buffers.
pub struct Device {
    pub adapter: Adapter,
    pub tuning: Tuning,
    pub(crate) inner: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) pipelines: Mutex<HashMap<(Stage, RowKind), ComputePipeline>>,
    pub(crate) ring: Ring,
    pub(crate) read_buffers: Mutex<Vec<Buffer>>,
    pub(crate) meter: Meter,
    scratch: OnceLock<Buffer>,
    failure: Arc<OnceLock<Error>>,
}

impl Device {
    pub fn open(adapter: Adapter, mut tuning: Tuning) -> Result<Arc<Self>, Error> {
        let limits = adapter.inner.limits();
        let binding = limits.max_storage_buffer_binding_size.min(limits.max_buffer_size / 2);
        // The largest buffer, the sums of a hash table, takes eight slots. Any can be bound at a multiple of 256 bytes.
        tuning.slot_bytes = tuning.slot_bytes.min(binding / 8) / 1024 * 1024;
        tuning.shelf_bytes = tuning.shelf_bytes.min(binding);
        let mut features = adapter.inner.features() & (Features::SUBGROUP | Features::TIMESTAMP_QUERY);
        tuning.uses_subgroups &= features.contains(Features::SUBGROUP);
        tuning.times_kernels &= features.contains(Features::TIMESTAMP_QUERY);
        features.set(Features::SUBGROUP, tuning.uses_subgroups);
        features.set(Features::TIMESTAMP_QUERY, tuning.times_kernels);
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
        Ok(Arc::new(Self {
            meter: Meter::new(&inner, tuning.times_kernels),
            pipelines: Mutex::default(),
            ring: Ring::default(),
            read_buffers: Mutex::default(),
            scratch: OnceLock::new(),
            adapter,
            tuning,
            inner,
            queue,
            failure,
        }))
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
                // Rows may be uncounted now, so no later call can succeed.
                Err(self.failure.get_or_init(|| error).clone())
            }
        }
    }

    pub(crate) fn health(&self) -> Result<(), Error> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    pub(crate) fn buffer(&self, size: u64, usage: BufferUsages) -> Buffer {
        let mapped_at_creation = usage.contains(BufferUsages::MAP_WRITE);
        self.inner.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation })
    }

    pub(crate) fn filled_buffer(&self, words: &[u32], usage: BufferUsages) -> Buffer {
        let contents = bytemuck::cast_slice(words);
        self.inner.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
    }

    /// A slot, mapped for writing.
    pub(crate) fn staging(&self) -> Buffer {
        self.buffer(self.tuning.slot_bytes, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC)
    }

    /// Words that start at zero.
    pub(crate) fn storage(&self, words: u64) -> Buffer {
        self.buffer(4 * words, BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST)
    }

    /// Room on the device for one slot or one read. It keeps nothing from one submission to the next, so all share it.
    pub(crate) fn scratch(&self) -> &Buffer {
        self.scratch.get_or_init(|| self.storage(self.tuning.slot_bytes.max(self.tuning.read_bytes()) / 4))
    }

    pub(crate) fn submit(&self, encode: impl FnOnce(&mut CommandEncoder)) -> Option<SubmissionIndex> {
        let mut encoder = self.inner.create_command_encoder(&Default::default());
        encode(&mut encoder);
        self.queue.submit([encoder.finish()])
    }

    /// Maps the first `bytes` of a buffer once the submission is done.
    pub(crate) fn map_after(
        &self,
        submission: Option<SubmissionIndex>,
        buffer: &Buffer,
        mode: MapMode,
        bytes: u64,
    ) -> Mapping {
        let outcome = Arc::new(OnceLock::new());
        let to_set = outcome.clone();
        buffer.map_async(mode, ..bytes, move |result| drop(to_set.set(result)));
        Mapping { submission, outcome }
    }

    pub(crate) fn wait(&self, mapping: Mapping) -> Result<(), Error> {
        loop {
            self.health()?;
            if let Some(outcome) = mapping.outcome.get() {
                return outcome.clone().map_err(failed);
            }
            let until_done = PollType::Wait { submission_index: mapping.submission.clone(), timeout: None };
            self.inner.poll(until_done).map_err(failed)?;
            if !mapping.is_done() {
                // Another thread's poll is about to run the callback.
                std::thread::yield_now();
            }
        }
    }
}

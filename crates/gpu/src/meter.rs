//! What a device has done, for a benchmark to ask afterwards.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::Instant;

use bineval_core::lock;
use wgpu::{BufferUsages, ComputePassTimestampWrites, QUERY_SET_MAX_QUERIES, QuerySet, QueryType};

use crate::readback::Stretch;
use crate::{Device, Error};

#[derive(Clone, Copy, Debug)]
pub struct Activity {
    /// Those that the device counted, and did not leave to the host.
    pub counted_rows: u64,
    pub uploaded_bytes: u64,
    pub downloaded_bytes: u64,
    /// Spent writing rows and taking counts in, by all threads together.
    pub host_seconds: f64,
    /// `None` unless every kernel was timed.
    pub kernel_seconds: Option<f64>,
    /// When the last counts were back on the host.
    pub finished: Option<Instant>,
}

#[derive(Default)]
pub(crate) struct Meter {
    counted_rows: AtomicU64,
    uploaded_bytes: AtomicU64,
    downloaded_bytes: AtomicU64,
    host_nanoseconds: AtomicU64,
    finished: Mutex<Option<Instant>>,
    timestamps: Option<QuerySet>,
    wanted_timestamps: AtomicU32,
}

impl Meter {
    pub(crate) fn new(device: &wgpu::Device, times_kernels: bool) -> Self {
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: QueryType::Timestamp, count: QUERY_SET_MAX_QUERIES };
        Self { timestamps: times_kernels.then(|| device.create_query_set(&descriptor)), ..Self::default() }
    }

    pub(crate) fn note_drain(&self, counted_rows: u64) {
        self.counted_rows.fetch_add(counted_rows, Relaxed);
        *lock(&self.finished) = Some(Instant::now());
    }

    pub(crate) fn note_upload(&self, bytes: u64) {
        self.uploaded_bytes.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn note_download(&self, bytes: u64) {
        self.downloaded_bytes.fetch_add(bytes, Relaxed);
    }

    pub(crate) fn time_host<R>(&self, work: impl FnOnce() -> R) -> R {
        let start = Instant::now();
        let result = work();
        self.host_nanoseconds.fetch_add(start.elapsed().as_nanos().try_into().unwrap_or(u64::MAX), Relaxed);
        result
    }

    pub(crate) fn timestamps_of_next_pass(&self) -> Option<ComputePassTimestampWrites<'_>> {
        let query_set = self.timestamps.as_ref()?;
        let first = self.wanted_timestamps.fetch_add(2, Relaxed);
        (first < QUERY_SET_MAX_QUERIES).then(|| ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }
}

impl Device {
    /// What it has done since the last call.
    pub fn take_activity(&self) -> Result<Activity, Error> {
        let meter = &self.meter;
        let take = |total: &AtomicU64| total.swap(0, Relaxed);
        let mut activity = Activity {
            counted_rows: take(&meter.counted_rows),
            uploaded_bytes: take(&meter.uploaded_bytes),
            downloaded_bytes: take(&meter.downloaded_bytes),
            host_seconds: take(&meter.host_nanoseconds) as f64 * 1e-9,
            kernel_seconds: None,
            finished: lock(&meter.finished).take(),
        };
        let count = meter.wanted_timestamps.swap(0, Relaxed);
        if let Some(timestamps) =
            meter.timestamps.as_ref().filter(|_| (1..=QUERY_SET_MAX_QUERIES).contains(&count))
        {
            activity.kernel_seconds = Some(self.checked(|| self.seconds_between(timestamps, count))?);
            // That read is no part of the next activity.
            take(&meter.downloaded_bytes);
            take(&meter.host_nanoseconds);
        }
        Ok(activity)
    }

    fn seconds_between(&self, timestamps: &QuerySet, count: u32) -> Result<f64, Error> {
        let resolved =
            self.buffer(8 * u64::from(count), BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC);
        self.submit(|encoder| encoder.resolve_query_set(timestamps, 0..count, &resolved, 0));
        let ticks = AtomicU64::new(0);
        self.read_items(Stretch::whole(&resolved), 4, |_, words| {
            let passes = words.as_chunks::<4>().0.iter().map(|&words| bytemuck::cast::<_, [u64; 2]>(words));
            ticks.fetch_add(passes.map(|[start, end]| end.saturating_sub(start)).sum(), Relaxed);
            Ok(())
        })?;
        Ok(ticks.into_inner() as f64 * f64::from(self.queue.get_timestamp_period()) * 1e-9)
    }
}

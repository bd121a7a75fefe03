//! What a device has done, for a benchmark to ask afterwards.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use bineval_core::lock;
use wgpu::{BufferUsages, QUERY_SET_MAX_QUERIES, QuerySet};

use crate::readback::WordRange;
use crate::{Device, Error};

#[derive(Clone, Copy, Debug)]
pub struct Activity {
    /// The rows that the device counted, and did not leave to the host.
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
        self.read_items(WordRange::whole(&resolved), 4, |_, words| {
            let passes = words.as_chunks::<4>().0.iter().map(|&words| bytemuck::cast::<_, [u64; 2]>(words));
            ticks.fetch_add(passes.map(|[start, end]| end.saturating_sub(start)).sum(), Relaxed);
            Ok(())
        })?;
        Ok(ticks.into_inner() as f64 * f64::from(self.queue.get_timestamp_period()) * 1e-9)
    }
}

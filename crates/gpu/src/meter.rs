//! Running totals of a device's work.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::Instant;

use bineval_core::lock;
use wgpu::{ComputePassTimestampWrites, QUERY_SET_MAX_QUERIES, QuerySet, QueryType};

#[derive(Default)]
pub(crate) struct Meter {
    pub(crate) counted_rows: AtomicU64,
    pub(crate) uploaded_bytes: AtomicU64,
    pub(crate) downloaded_bytes: AtomicU64,
    pub(crate) host_nanoseconds: AtomicU64,
    pub(crate) finished: Mutex<Option<Instant>>,
    pub(crate) timestamps: Option<QuerySet>,
    pub(crate) wanted_timestamps: AtomicU32,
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

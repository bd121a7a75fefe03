//! The time that kernels take on the device, by timestamp queries.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use wgpu::{BufferUsages, ComputePassTimestampWrites, QUERY_SET_MAX_QUERIES, QuerySet, QueryType};

use crate::{Device, Error};

pub(crate) struct Timer {
    queries: QuerySet,
    wanted: AtomicU32,
}

impl Timer {
    pub(crate) fn new(device: &wgpu::Device) -> Self {
        let descriptor =
            wgpu::QuerySetDescriptor { label: None, ty: QueryType::Timestamp, count: QUERY_SET_MAX_QUERIES };
        Self { queries: device.create_query_set(&descriptor), wanted: AtomicU32::new(0) }
    }

    pub(crate) fn next_pass(&self) -> Option<ComputePassTimestampWrites<'_>> {
        let first = self.wanted.fetch_add(2, Relaxed);
        (first < QUERY_SET_MAX_QUERIES).then(|| ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }
}

impl Device {
    /// The seconds spent in kernels since the last call, or `None` unless every one of them was timed.
    pub fn take_kernel_seconds(&self) -> Result<Option<f64>, Error> {
        let Some(timer) = &self.timer else { return Ok(None) };
        let count = timer.wanted.swap(0, Relaxed);
        if count == 0 || count > QUERY_SET_MAX_QUERIES {
            return Ok(None);
        }
        self.checked(|| {
            let len = 8 * u64::from(count);
            let stamps = self
                .buffer(len, BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST);
            let mut encoder = self.inner.create_command_encoder(&Default::default());
            encoder.resolve_query_set(&timer.queries, 0..count, &stamps, 0);
            self.queue.submit([encoder.finish()]);
            let ticks: u64 = self.take(&stamps, 0, len, |bytes| {
                let passes = bytes.chunks_exact(16).map(bytemuck::pod_read_unaligned::<[u64; 2]>);
                passes.map(|[start, end]| end.saturating_sub(start)).sum()
            })?;
            Ok(Some(ticks as f64 * f64::from(self.queue.get_timestamp_period()) * 1e-9))
        })
    }
}

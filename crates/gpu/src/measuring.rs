//! What a benchmark asks a device afterwards: how long its kernels took, and how many rows they counted.

use std::sync::atomic::Ordering::Relaxed;

use wgpu::{BufferUsages, QUERY_SET_MAX_QUERIES};

use crate::{Device, Error};

impl Device {
    /// The rows that it has counted since the last call.
    pub fn take_counted_rows(&self) -> u64 {
        self.counted_rows.swap(0, Relaxed)
    }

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

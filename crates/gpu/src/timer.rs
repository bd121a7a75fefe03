//! The time that kernels take on the device, by timestamp queries.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use wgpu::{ComputePassTimestampWrites, QUERY_SET_MAX_QUERIES, QuerySet, QueryType};

pub(crate) struct Timer {
    pub(crate) queries: QuerySet,
    pub(crate) wanted: AtomicU32,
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

//! The binned method on the device: one kernel for the histogram, and one for the confusion counts.

use std::sync::{Arc, Mutex};

use bineval_core::binned::Histogram;
use bineval_core::binned::bins::BINS;
use bineval_core::{Batch, RowCounts, key, lock};
use bineval_model::Settings;
use wgpu::{Buffer, BufferUsages, ComputePass};

use crate::feed::{Counters, Feed, expect_rows, total};
use crate::kernel::Kernel;
use crate::slot::Slot;
use crate::{Device, Error};

pub struct BinnedCounter {
    feed: Feed<BinCounters>,
    /// The rows that the histogram has not been told of yet.
    row_counts: Mutex<RowCounts>,
}

struct BinCounters {
    histogram: Histogram,
    bin_kernel: Kernel,
    bins: Buffer,
    segment_kernel: Kernel,
    segments: Buffer,
    cuts: Buffer,
}

impl BinnedCounter {
    pub fn new(device: Arc<Device>, settings: &Settings) -> Result<Self, Error> {
        let histogram = Histogram::new(settings, false);
        let keys: Vec<_> = histogram.cuts().iter().flat_map(|&cut| key::wide(cut).to_le_bytes()).collect();
        let counters = device.checked(|| {
            Ok(BinCounters {
                bin_kernel: Kernel::new(bineval_shaders::BINS),
                bins: device.counters(2 * BINS),
                segment_kernel: Kernel::new(bineval_shaders::SEGMENTS),
                segments: device.counters(2 * (histogram.cuts().len() + 1)),
                cuts: device.filled_buffer(&keys, BufferUsages::STORAGE),
                histogram,
            })
        })?;
        Ok(Self { feed: Feed::new(device, counters), row_counts: Mutex::new(RowCounts::empty(false)) })
    }

    /// Sends a valid batch from the calling thread.
    pub fn count(&self, batch: Batch) -> Result<(), Error> {
        self.feed.push(batch, |_, piece| Ok(piece.labels.len()))?;
        let row_counts = RowCounts::of(batch);
        lock(&self.row_counts).add(row_counts);
        Ok(())
    }

    pub fn merge(&self, other: &Histogram) -> Result<(), bineval_core::Error> {
        lock(&self.feed.target).counters.histogram.merge(other)
    }

    /// The histogram of every row sent so far.
    pub fn histogram(&mut self) -> Result<&mut Histogram, Error> {
        let histogram = &mut self.feed.flush()?.histogram;
        histogram.add_row_counts(std::mem::replace(&mut lock(&self.row_counts), RowCounts::empty(false)));
        Ok(histogram)
    }
}

impl Counters for BinCounters {
    fn dispatch(&self, device: &Device, pass: &mut ComputePass, slot: &Slot) {
        self.bin_kernel.dispatch(device, pass, slot, &[&self.bins]);
        self.segment_kernel.dispatch(device, pass, slot, &[&self.segments, &self.cuts]);
    }

    fn drain(&mut self, device: &Device, rows: u64) -> Result<(), Error> {
        let take = |buffer: &Buffer| {
            let counts = device
                .take(buffer, 0, buffer.size(), |bytes| bytemuck::cast_slice::<_, u32>(bytes).to_vec())?;
            expect_rows(rows, total(&counts)).map(|()| counts)
        };
        for (cell, count) in (0..).zip(take(&self.bins)?).filter(|&(_, count)| count > 0) {
            self.histogram.add_to_bin(cell, count.into(), count.into());
        }
        for (cell, count) in take(&self.segments)?.into_iter().enumerate() {
            self.histogram.add_to_segment(cell, count.into());
        }
        Ok(())
    }
}

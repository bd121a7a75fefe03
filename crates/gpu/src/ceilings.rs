//! What a device and its bus can do at best, for `bineval bench` to set the backend's speed against.

use std::sync::Arc;
use std::time::Instant;

use bineval_core::Batch;
use bineval_core::memory::MemoryPool;
use bineval_shaders::Stage;
use wgpu::{Buffer, BufferUsages, PollType};

use crate::error::failed;
use crate::feed::{Feed, Upload};
use crate::{Device, Error};

/// Takes rows as both counters do, and counts none of them.
pub struct Probe {
    feed: Feed,
    reach: Reach,
    untouched: Buffer,
}

/// How far a probe's rows go.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Staging,
    Device,
    /// A kernel loads each row.
    Kernel,
}

impl Probe {
    pub fn new(device: Arc<Device>, reach: Reach) -> Result<Self, Error> {
        let untouched = device.checked(|| Ok(device.storage(2)))?;
        Ok(Self { feed: Feed::new(device, &MemoryPool::unlimited()), reach, untouched })
    }

    pub fn push(&self, batch: Batch) -> Result<(), Error> {
        self.feed.push(batch, None, |upload| self.send(upload))
    }

    /// Waits until every row has gone as far as it will.
    pub fn finish(self) -> Result<(), Error> {
        self.feed.device.checked(|| {
            self.feed.close().map_or(Ok(()), |upload| self.send(upload))?;
            self.feed.device.wait_until_idle()
        })
    }

    fn send(&self, upload: Upload) -> Result<(), Error> {
        let device = &self.feed.device;
        if self.reach == Reach::Staging {
            return Ok(());
        }
        upload.send(device.scratch(), 0, |encoder, rows| {
            if self.reach == Reach::Kernel {
                device.run_on_rows(encoder, Stage::Read, rows, &[&self.untouched]);
            }
        })
    }
}

impl Device {
    /// Bytes a second from the host's memory to the device's, with nothing else to do.
    ///
    /// Threads write to staging, and the device copies from there. Either may be what crosses the bus, since a driver
    /// may put staging in the card's memory. In a ring the two overlap, so the slower one is the rate.
    pub fn plain_upload_rate(&self, scores: &[f32], threads: usize) -> Result<f64, Error> {
        let bytes: &[u8] = bytemuck::cast_slice(scores);
        self.checked(|| {
            let staging = self.staging();
            let part_bytes = staging.size() / threads as u64 / 8 * 8;
            let view = |thread| staging.get_mapped_range_mut(thread * part_bytes..(thread + 1) * part_bytes);
            let views = (0..threads as u64).map(view).collect::<Result<Vec<_>, _>>().map_err(failed)?;
            let start = Instant::now();
            std::thread::scope(|scope| {
                for (mut view, share) in views.into_iter().zip(bytes.chunks(bytes.len().div_ceil(threads))) {
                    scope.spawn(move || {
                        share
                            .chunks(view.len())
                            .for_each(|bytes| view.slice(..bytes.len()).copy_from_slice(bytes));
                    });
                }
            });
            let write_rate = bytes.len() as f64 / start.elapsed().as_secs_f64();
            staging.unmap();
            Ok(write_rate.min(self.copy_rate(&staging, self.scratch())?))
        })
    }

    /// Bytes a second from the device's memory to the host's.
    pub fn plain_download_rate(&self) -> Result<f64, Error> {
        let usage = BufferUsages::MAP_READ | BufferUsages::COPY_DST;
        self.checked(|| self.copy_rate(self.scratch(), &self.buffer(self.tuning.slot_bytes, usage)))
    }

    fn copy_rate(&self, from: &Buffer, to: &Buffer) -> Result<f64, Error> {
        const COPIES: u32 = 16;
        let bytes = self.tuning.slot_bytes;
        let seconds_to_copy = |copies| {
            let start = Instant::now();
            self.submit(|encoder| {
                (0..copies).for_each(|_| encoder.copy_buffer_to_buffer(from, 0, to, 0, bytes))
            });
            self.wait_until_idle().map(|()| start.elapsed().as_secs_f64())
        };
        // The first copy pays for first touching the memory.
        seconds_to_copy(1)?;
        Ok(f64::from(COPIES) * bytes as f64 / seconds_to_copy(COPIES)?)
    }

    fn wait_until_idle(&self) -> Result<(), Error> {
        self.inner.poll(PollType::wait_indefinitely()).map(drop).map_err(failed)
    }
}

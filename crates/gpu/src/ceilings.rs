//! What a device can do at best, for `bineval bench` to set the backend's speed against.

use std::sync::Arc;
use std::time::Instant;

use bineval_core::Batch;
use wgpu::{Buffer, ComputePass, MapMode};

use crate::feed::{Counters, Feed};
use crate::kernel::Kernel;
use crate::slot::Slot;
use crate::{Device, Error};

/// Takes rows as a backend does, and counts none of them.
pub struct Probe(Feed<Reader>);

struct Reader {
    kernel: Option<Kernel>,
    untouched: Buffer,
}

impl Probe {
    /// With `reads`, a kernel loads each row once it is on the device.
    pub fn new(device: Arc<Device>, reads: bool) -> Result<Self, Error> {
        let untouched = device.checked(|| Ok(device.counters(2)))?;
        Ok(Self(Feed::new(
            device,
            Reader { kernel: reads.then(|| Kernel::new(bineval_shaders::READ)), untouched },
        )))
    }

    pub fn send(&self, batch: Batch) -> Result<(), Error> {
        self.0.push(batch, |_, _| Ok(0))
    }

    pub fn flush(&mut self) -> Result<(), Error> {
        self.0.flush().map(drop)
    }
}

impl Counters for Reader {
    fn dispatch(&self, device: &Device, pass: &mut ComputePass, slot: &Slot) {
        self.kernel.iter().for_each(|kernel| kernel.dispatch(device, pass, slot, &[&self.untouched]));
    }

    /// Reading anything back waits for all that was sent before it.
    fn drain(&mut self, device: &Device, _: u64) -> Result<(), Error> {
        device.take(&self.untouched, 0, self.untouched.size(), |_| ())
    }
}

impl Device {
    /// Bytes a second from a staging buffer that is already full, with no work for the host.
    pub fn plain_upload_rate(&self) -> Result<f64, Error> {
        const COPIES: u32 = 32;
        self.checked(|| {
            let slot = Slot::new(self);
            let seconds_to_copy = |copies| {
                slot.staging.unmap();
                let start = Instant::now();
                let mut encoder = self.inner.create_command_encoder(&Default::default());
                (0..copies).for_each(|_| {
                    encoder.copy_buffer_to_buffer(&slot.staging, 0, &slot.on_device, 0, slot.staging.size())
                });
                self.wait(self.submit_then_map(encoder, &slot.staging, MapMode::Write))?;
                Ok(start.elapsed().as_secs_f64())
            };
            // The first copy pays for first touching the memory.
            seconds_to_copy(1)?;
            Ok(f64::from(COPIES) * slot.staging.size() as f64 / seconds_to_copy(COPIES)?)
        })
    }
}

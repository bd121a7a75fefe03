//! A ring of slots between any number of host threads and one set of counters on the device.
//!
//! While threads fill some slots, others are being uploaded and counted. The counters are 32 bits
//! wide, so they are drained before they have taken 2^32 rows, and must then add up to those rows.

use std::collections::VecDeque;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use bineval_core::{Batch, lock};
use wgpu::{ComputePass, MapMode};

use crate::device::Mapping;
use crate::slot::Slot;
use crate::{Device, Error};

/// With this many slots on the device, a thread waits for the oldest instead of making another.
const IN_FLIGHT: usize = 3;

/// Counters on the device, the kernels that fill them, and where they are drained to.
pub(crate) trait Counters {
    fn dispatch(&self, device: &Device, pass: &mut ComputePass, slot: &Slot);

    /// Empties the counters, and checks that they held `rows`.
    fn drain(&mut self, device: &Device, rows: u64) -> Result<(), Error>;
}

pub(crate) struct Feed<C> {
    pub(crate) device: Arc<Device>,
    ring: Mutex<Ring>,
    pub(crate) target: Mutex<Target<C>>,
}

#[derive(Default)]
struct Ring {
    open: Vec<Slot>,
    in_flight: VecDeque<(Slot, Mapping)>,
}

pub(crate) struct Target<C> {
    pub(crate) counters: C,
    undrained_rows: u64,
}

impl<C: Counters> Feed<C> {
    pub(crate) fn new(device: Arc<Device>, counters: C) -> Self {
        Self { device, ring: Mutex::default(), target: Mutex::new(Target { counters, undrained_rows: 0 }) }
    }

    /// `claim` sees each piece of the batch before its slot takes it, and says how many of its rows
    /// the device is to count.
    pub(crate) fn push(
        &self,
        mut batch: Batch,
        mut claim: impl FnMut(&mut Slot, Batch) -> Result<usize, Error>,
    ) -> Result<(), Error> {
        assert!(batch.weights.is_none(), "a job with weights is refused before it reaches a device");
        self.device.checked(|| {
            while !batch.labels.is_empty() {
                let mut slot = self.open_slot()?;
                let fitting = slot.room(batch.scores).min(batch.labels.len());
                if fitting > 0 {
                    slot.device_rows += claim(&mut slot, batch.slice(0..fitting))? as u64;
                    slot.push(batch.slice(0..fitting))?;
                    batch = batch.slice(fitting..batch.labels.len());
                }
                if slot.room(batch.scores) == 0 || slot.is_stale {
                    self.submit(slot)?
                } else {
                    lock(&self.ring).open.push(slot)
                }
            }
            Ok(())
        })
    }

    /// Counts and drains every row pushed so far.
    pub(crate) fn flush(&mut self) -> Result<&mut C, Error> {
        self.device.checked(|| {
            let open = std::mem::take(&mut lock(&self.ring).open);
            open.into_iter().try_for_each(|slot| self.submit(slot))?;
            lock(&self.target).drain(&self.device)
        })?;
        Ok(&mut self.target.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner).counters)
    }

    fn open_slot(&self) -> Result<Slot, Error> {
        let mut ring = lock(&self.ring);
        if let Some(slot) = ring.open.pop() {
            return Ok(slot);
        }
        let oldest = if ring.in_flight.len() >= IN_FLIGHT { ring.in_flight.pop_front() } else { None };
        drop(ring);
        let Some((mut slot, mapping)) = oldest else { return Ok(Slot::new(&self.device)) };
        self.device.wait(mapping)?;
        slot.clear();
        Ok(slot)
    }

    fn submit(&self, slot: Slot) -> Result<(), Error> {
        let device = &*self.device;
        let mut encoder = device.inner.create_command_encoder(&Default::default());
        slot.upload(&mut encoder)?;
        let mut target = lock(&self.target);
        if target.undrained_rows + slot.device_rows > device.tuning.rows_per_drain {
            target.drain(device)?;
        }
        target.undrained_rows += slot.device_rows;
        let timestamp_writes = device.timer.as_ref().and_then(|timer| timer.next_pass());
        let descriptor = wgpu::ComputePassDescriptor { label: None, timestamp_writes };
        target.counters.dispatch(device, &mut encoder.begin_compute_pass(&descriptor), &slot);
        let mapping = device.submit_then_map(encoder, &slot.staging, MapMode::Write);
        drop(target);
        lock(&self.ring).in_flight.push_back((slot, mapping));
        Ok(())
    }
}

impl<C: Counters> Target<C> {
    fn drain(&mut self, device: &Device) -> Result<(), Error> {
        device.counted_rows.fetch_add(self.undrained_rows, Relaxed);
        self.counters.drain(device, std::mem::take(&mut self.undrained_rows))
    }
}

pub(crate) fn total(counts: &[u32]) -> u64 {
    counts.iter().map(|&count| u64::from(count)).sum()
}

pub(crate) fn expect_rows(sent: u64, counted: u64) -> Result<(), Error> {
    if sent == counted { Ok(()) } else { Err(Error::Miscount { sent, counted }) }
}

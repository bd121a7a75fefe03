//! The slots that rows are staged in. While threads fill some, others are being uploaded and counted.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use bineval_core::lock;
use wgpu::{Buffer, BufferUsages};

use crate::device::Mapping;
use crate::tuning::SLOTS_IN_FLIGHT;
use crate::{Device, Error};

#[derive(Default)]
pub(crate) struct Ring {
    slots: Mutex<Slots>,
    has_changed: Condvar,
}

#[derive(Default)]
struct Slots {
    made: usize,
    /// Each may hold a slot for any length of time.
    feeds: usize,
    /// Oldest first. One without a mapping was never sent, and is still mapped.
    returned: VecDeque<(Buffer, Option<Mapping>)>,
}

impl Ring {
    pub(crate) fn add_feed(&self) {
        lock(&self.slots).feeds += 1;
    }

    pub(crate) fn remove_feed(&self) {
        lock(&self.slots).feeds -= 1;
    }

    /// A slot that is mapped for writing.
    pub(crate) fn take(&self, device: &Device) -> Result<Buffer, Error> {
        loop {
            let mut slots = lock(&self.slots);
            let is_oldest_free = slots
                .returned
                .front()
                .is_some_and(|(_, mapping)| mapping.as_ref().is_none_or(Mapping::is_done));
            if !is_oldest_free && slots.made < slots.feeds + SLOTS_IN_FLIGHT {
                slots.made += 1;
                drop(slots);
                return Ok(
                    device.buffer(device.tuning.slot_bytes, BufferUsages::MAP_WRITE | BufferUsages::COPY_SRC)
                );
            }
            if let Some((slot, mapping)) = slots.returned.pop_front() {
                drop(slots);
                return mapping.map_or(Ok(()), |mapping| device.wait(mapping)).map(|()| slot);
            }
            // A thread that fails does not return its slot.
            drop(self.has_changed.wait_timeout(slots, Duration::from_millis(10)));
            device.health()?;
        }
    }

    pub(crate) fn give_back(&self, slot: Buffer, mapping: Option<Mapping>) {
        lock(&self.slots).returned.push_back((slot, mapping));
        self.has_changed.notify_all();
    }
}

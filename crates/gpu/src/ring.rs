//! The slots that rows are staged in. While threads fill some, others are being uploaded and counted.

use std::collections::VecDeque;
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use bineval_core::lock;
use wgpu::Buffer;

use crate::mapping::Mapping;
use crate::tuning::SLOTS_IN_FLIGHT;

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

pub(crate) enum Vacancy {
    /// The taker is to make the slot.
    New,
    Returned(Buffer, Option<Mapping>),
}

impl Ring {
    pub(crate) fn add_feed(&self) {
        lock(&self.slots).feeds += 1;
    }

    pub(crate) fn remove_feed(&self) {
        lock(&self.slots).feeds -= 1;
    }

    /// If every slot is being filled, it waits a little for one.
    pub(crate) fn take(&self) -> Option<Vacancy> {
        let mut slots = lock(&self.slots);
        let is_oldest_free =
            slots.returned.front().is_some_and(|(_, mapping)| mapping.as_ref().is_none_or(Mapping::is_done));
        if !is_oldest_free && slots.made < slots.feeds + SLOTS_IN_FLIGHT {
            slots.made += 1;
            return Some(Vacancy::New);
        }
        if slots.returned.is_empty() {
            slots = self.has_changed.wait_timeout(slots, Duration::from_millis(10)).ok()?.0;
        }
        slots.returned.pop_front().map(|(slot, mapping)| Vacancy::Returned(slot, mapping))
    }

    pub(crate) fn give_back(&self, slot: Buffer, mapping: Option<Mapping>) {
        lock(&self.slots).returned.push_back((slot, mapping));
        self.has_changed.notify_all();
    }
}

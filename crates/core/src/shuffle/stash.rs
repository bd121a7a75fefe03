//! Items that are kept in memory while an allowance lasts, and on disk after that.

use std::borrow::Cow;

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use bytemuck::Pod;

use crate::Error;
use crate::spill::{Budget, Extent};

/// A budget that its clones share.
#[derive(Clone)]
pub struct Allowance {
    budget: Budget,
    used: Arc<AtomicUsize>,
}

pub struct Spillable<T>(Place<T>);

enum Place<T> {
    /// With the count of bytes in use, to give its own back to.
    Memory(Box<[T]>, Arc<AtomicUsize>),
    Disk(Extent<T>),
}

impl Allowance {
    pub fn new(budget: Budget) -> Self {
        Self { budget, used: Arc::default() }
    }

    pub fn stash<T: Pod>(&self, items: Vec<T>) -> Result<Spillable<T>, Error> {
        let fits =
            |used: usize| Some(used + size_of_val(&items[..])).filter(|&used| used <= self.budget.bytes);
        Ok(Spillable(match self.used.fetch_update(Relaxed, Relaxed, fits) {
            Ok(_) => Place::Memory(items.into(), self.used.clone()),
            Err(_) => Place::Disk(self.budget.write(&items)?),
        }))
    }
}

impl<T: Pod> Spillable<T> {
    pub fn read(&self) -> Result<Cow<'_, [T]>, Error> {
        match &self.0 {
            Place::Memory(items, _) => Ok(Cow::Borrowed(items)),
            Place::Disk(extent) => extent.read_all().map(Cow::Owned),
        }
    }

    pub(super) fn bytes(&self) -> usize {
        match &self.0 {
            Place::Memory(items, _) => size_of_val(&**items),
            Place::Disk(extent) => extent.len() * size_of::<T>(),
        }
    }
}

impl<T> Drop for Spillable<T> {
    fn drop(&mut self) {
        if let Place::Memory(items, used) = &self.0 {
            used.fetch_sub(size_of_val(&**items), Relaxed);
        }
    }
}

//! An accumulator's own way to its counts, and its share of the runtime.

use std::sync::{Arc, Mutex};

use bineval_core::lock;
use bineval_model::Error;

use super::counted::Counted;
use super::sharing::SharedRuntime;
use crate::aggregator::{Aggregator, Setup};

pub(super) struct PooledCounts {
    pub(super) shared: Arc<SharedRuntime>,
    counted: Arc<Mutex<Counted>>,
    buffer_permit: Option<Arc<()>>,
}

impl PooledCounts {
    pub(super) fn new(shared: Arc<SharedRuntime>) -> Self {
        let counted = Arc::default();
        shared.join(&counted);
        Self { shared, counted, buffer_permit: None }
    }

    pub(super) fn rows(&self) -> u64 {
        lock(&self.counted).aggregator.as_ref().map_or(0, Aggregator::rows)
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        lock(&self.counted).failure.clone().map_or(Ok(()), Err)
    }

    /// Every step that could lose rows goes through here. None can be cancelled, so that none is left half done.
    pub(super) fn add(
        &mut self,
        setup: &Setup,
        add: impl FnOnce(&mut Aggregator) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // With no rows so far, the job may have changed since an aggregator was made.
        lock(&self.counted).aggregator.take_if(|aggregator| aggregator.rows() == 0);
        self.buffer_permit = self.buffer_permit.take().or_else(|| self.shared.buffer_permit());
        let keeps_buffers = self.buffer_permit.is_some();
        lock(&self.counted).change(setup, |aggregator| {
            aggregator.reserve_buffers();
            add(aggregator)?;
            if keeps_buffers { Ok(()) } else { aggregator.release_buffers() }
        })?;
        self.shared.make_room();
        Ok(())
    }

    /// `setup` may have another question than the rows were added with, and a way to cancel.
    pub(super) fn read<T>(
        &mut self,
        setup: &Setup,
        read: impl FnOnce(&mut Aggregator) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.buffer_permit = None;
        let mut counted = lock(&self.counted);
        counted.aggregator.take_if(|aggregator| aggregator.rows() == 0);
        counted.change(setup, Aggregator::release_buffers)?;
        read(counted.aggregator_on(setup)?)
    }
}

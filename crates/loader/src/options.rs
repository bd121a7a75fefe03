//! What a read is told, beside its inputs.

use std::path::PathBuf;

use bineval_core::memory::MemoryPool;
use bineval_core::provenance::Classes;
use bineval_model::request::Columns;
use bineval_model::{Cancellation, Request};
use bineval_stores::Stores;

#[derive(Clone)]
pub struct ReadOptions {
    pub columns: Columns,
    pub allow_repeats: bool,
    /// Where a pipe is copied to if its format needs seeking.
    pub spill_dir: Option<PathBuf>,
    /// The labels of rows that these will be added to, which count towards the two classes.
    pub earlier_classes: Classes,
    /// The most values, over all columns, that a thread should decode at once.
    pub values_per_task: usize,
    pub cancellation: Cancellation,
    /// Bytes that are fetched ahead count against it, and so do the deletes of tables.
    pub memory: MemoryPool,
    pub stores: Stores,
}

impl ReadOptions {
    pub fn of(request: &Request) -> Self {
        Self {
            columns: request.columns.clone(),
            allow_repeats: request.question.allow_repeats,
            spill_dir: request.resources.spill_dir.clone(),
            earlier_classes: Classes::default(),
            values_per_task: usize::MAX,
            cancellation: Cancellation::default(),
            memory: MemoryPool::unlimited(),
            stores: Stores::new(&request.columns.storage_options),
        }
    }

    pub(crate) fn stores(&self) -> Stores {
        self.stores.stopped_by(&self.cancellation)
    }
}

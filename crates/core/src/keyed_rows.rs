//! Rows on their way into the engine.

use crate::{Batch, User};

/// Valid rows with all that is known of them, as the loader and arrays hand them to the engine.
#[derive(Clone, Copy, Default)]
pub struct KeyedRows<'a> {
    /// One for each score column. They share their labels and weights.
    pub batches: &'a [Batch<'a>],
    /// For each slicing, the number of each row's slice.
    pub slicings: &'a [Vec<u32>],
    /// Empty unless GAUC is wanted.
    pub users: &'a [User],
}

impl KeyedRows<'_> {
    pub fn count(&self) -> usize {
        self.batches.first().map_or(0, |batch| batch.labels.len())
    }
}

//! Rows on their way into the engine.

use crate::{Batch, User};

/// Valid rows with all that is known of them, as the loader and arrays hand them to the engine.
#[derive(Clone, Copy, Default)]
pub struct KeyedRows<'a> {
    /// One for each score column. They share their labels and weights.
    pub batches: &'a [Batch<'a>],
    /// For each slicing, the number of each row's slice.
    pub slicings: &'a [Vec<u32>],
    pub users: RowUsers<'a>,
}

/// Whose each row is, for GAUC. One list has every row, unless GAUC is not wanted, and the other is empty.
#[derive(Clone, Copy, Default)]
pub struct RowUsers<'a> {
    /// The [`User::number`] of each, where all have one. They take a third of the bytes, in loops that vectorize.
    pub numbers: &'a [u32],
    pub others: &'a [User],
}

impl KeyedRows<'_> {
    pub fn count(&self) -> usize {
        self.batches.first().map_or(0, |batch| batch.labels.len())
    }
}

//! Rows on their way into the engine.

use crate::memory::{MemoryPool, Spillable};
use crate::{Batch, Error, Scores, User};

/// Valid rows with all that is known of them, as the loader and arrays hand them to the engine.
#[derive(Clone, Copy, Default)]
pub struct KeyedRows<'a> {
    /// One for each score column. They share their labels and weights.
    pub batches: &'a [Batch<'a>],
    /// For each slicing, the number of each row's slice.
    pub slicings: &'a [Vec<u32>],
    /// One for each slicing of `discover`, and else empty.
    pub searched: &'a [Searched<Scores<'a>>],
    /// For GAUC.
    pub users: RowUsers<'a>,
    /// Empty unless the request names a column for them.
    pub clusters: RowUsers<'a>,
    /// What each row costs as a false positive, and as a false negative, before its weight. Each is empty unless the
    /// request names a column for it, and is 0 in the rows of the other class.
    pub costs: [&'a [f64]; 2],
}

/// What a search is given of one slicing in one batch.
#[derive(Clone, Copy)]
pub enum Searched<N> {
    /// Slices, which are cut into bands if they turn out to be many numbers.
    Slices,
    /// Slices of a column whose type is text.
    Strings,
    /// Each row's own number in place of its slice, since there might be a slice for every row. Null is NaN.
    Numbers(N),
}

/// Whose each row is. One list has every row, unless the column is not wanted, and the other is empty.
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

impl RowUsers<'_> {
    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.others.is_empty()
    }

    #[inline(always)]
    pub fn at(&self, row: usize) -> User {
        self.numbers.get(row).map_or_else(|| self.others[row], |&number| User::of_number(number))
    }
}

/// A copy of [`RowUsers`], in memory or on disk.
pub struct KeptUsers {
    numbers: Spillable<u32>,
    others: Spillable<User>,
}

impl KeptUsers {
    pub fn new(users: RowUsers, pool: &MemoryPool) -> Result<Self, Error> {
        Ok(Self {
            numbers: Spillable::new(users.numbers.to_vec(), pool)?,
            others: Spillable::new(users.others.to_vec(), pool)?,
        })
    }

    pub fn read<R, E: From<Error>>(&self, work: impl FnOnce(RowUsers) -> Result<R, E>) -> Result<R, E> {
        work(RowUsers { numbers: &self.numbers.read()?, others: &self.others.read()? })
    }
}

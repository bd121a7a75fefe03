//! Rows kept whole and partitioned by group, for what one tally cannot answer: slices, GAUC and pairs.
//!
//! A thread fills a piece for each part, and hands it over when it is full. A piece never changes, and
//! goes straight to disk if the memory is used up, so no lock is held for a row and nothing is evicted.

mod record;
mod sort;
mod stash;

use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;
pub(crate) use record::Row;
pub use record::{Extra, Form, Record, Tag};
pub use sort::order_by;
pub(crate) use sort::sort_by_page;
pub use stash::{Allowance, Stash};

use crate::{Error, lock};

/// What a piece should weigh: enough to repay a read from disk.
pub const PIECE_BYTES: usize = 16 << 10;
pub const PARTS: usize = 256;

pub struct Shuffle<T> {
    parts: Vec<Mutex<Vec<Stash<T>>>>,
    allowance: Allowance,
}

/// Some items of a shuffle, in no order. No piece is empty.
pub struct Part<'a, T>(pub &'a [Stash<T>]);

impl<T: Pod> Shuffle<T> {
    pub fn new(allowance: Allowance) -> Self {
        Self { parts: (0..PARTS).map(|_| Mutex::default()).collect(), allowance }
    }

    pub fn add_piece(&self, part: usize, items: Vec<T>) -> Result<(), Error> {
        if !items.is_empty() {
            let piece = self.allowance.stash(items)?;
            lock(&self.parts[part]).push(piece);
        }
        Ok(())
    }

    pub fn is_empty(&mut self) -> bool {
        self.parts().is_empty()
    }

    /// Those that have items.
    pub fn parts(&mut self) -> Vec<&[Stash<T>]> {
        self.filled().map(|pieces| &pieces[..]).collect()
    }

    /// The same, for a last visit, which can then free each as it goes.
    pub fn take_parts(&mut self) -> Vec<Vec<Stash<T>>> {
        self.filled().map(std::mem::take).collect()
    }

    fn filled(&mut self) -> impl Iterator<Item = &mut Vec<Stash<T>>> {
        let parts = self.parts.iter_mut().map(|part| part.get_mut().unwrap_or_else(PoisonError::into_inner));
        parts.filter(|pieces| !pieces.is_empty())
    }
}

impl<T: Pod> Part<'_, T> {
    pub fn first(&self) -> Result<T, Error> {
        Ok(self.0[0].read()?[0])
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(Stash::bytes).sum()
    }

    /// Replaces what `items` holds.
    pub fn read_into(&self, items: &mut Vec<T>) -> Result<(), Error> {
        items.clear();
        items.reserve_exact(self.bytes() / size_of::<T>());
        self.0.iter().try_for_each(|piece| piece.read().map(|piece| items.extend_from_slice(&piece)))
    }

    /// The same items, in parts that fit the second-level cache.
    pub fn split(&self) -> Vec<Self> {
        self.0.chunks(16).map(Self).collect()
    }
}

//! Rows kept whole and partitioned by group, for what one tally cannot answer: slices, GAUC and pairs.
//!
//! A thread fills a piece for each part, and hands it over when it is full. A piece never changes, and
//! goes straight to disk if the memory is used up, so no lock is held for a row and nothing is evicted.

mod record;
mod sort;

use std::sync::{Mutex, PoisonError};

use bytemuck::Pod;
pub(crate) use record::Row;
pub use record::{Extra, Form, Record, Tag};
pub use sort::{bring_together, order_by};

use crate::memory::{MemoryPool, Spillable};
use crate::{Error, lock};

/// What a piece should weigh: enough to repay a read from disk.
pub const PIECE_BYTES: usize = 16 << 10;
pub const PARTS: usize = 256;

pub struct Shuffle<T> {
    parts: Vec<Mutex<Vec<Spillable<T>>>>,
    pool: MemoryPool,
}

/// Some items of a shuffle, in no order. No piece is empty.
pub enum Part<'a, T> {
    Lent(&'a [Spillable<T>]),
    /// For a last visit, which frees the items as it goes.
    Taken(Vec<Spillable<T>>),
}

impl<T: Pod> Shuffle<T> {
    pub fn new(pool: MemoryPool) -> Self {
        Self { parts: (0..PARTS).map(|_| Mutex::default()).collect(), pool }
    }

    pub fn add_piece(&self, part: usize, items: Vec<T>) -> Result<(), Error> {
        if !items.is_empty() {
            let piece = Spillable::new(items, &self.pool)?;
            lock(&self.parts[part]).push(piece);
        }
        Ok(())
    }

    pub fn is_empty(&mut self) -> bool {
        self.filled().next().is_none()
    }

    /// The parts that have items, each with its number.
    pub fn parts(&mut self) -> Vec<(u8, Part<'_, T>)> {
        self.filled().map(|(number, pieces)| (number, Part::Lent(pieces))).collect()
    }

    /// Like [`Self::parts`], but leaves the shuffle empty.
    pub fn take_parts(&mut self) -> Vec<(u8, Part<'static, T>)> {
        self.filled().map(|(number, pieces)| (number, Part::Taken(std::mem::take(pieces)))).collect()
    }

    fn filled(&mut self) -> impl Iterator<Item = (u8, &mut Vec<Spillable<T>>)> {
        let parts = self.parts.iter_mut().map(|part| part.get_mut().unwrap_or_else(PoisonError::into_inner));
        (0..=u8::MAX).zip(parts).filter(|(_, pieces)| !pieces.is_empty())
    }
}

impl<T: Pod> Part<'_, T> {
    pub fn pieces(&self) -> &[Spillable<T>] {
        match self {
            Self::Lent(pieces) => pieces,
            Self::Taken(pieces) => pieces,
        }
    }

    pub fn lend(&self) -> Part<'_, T> {
        Part::Lent(self.pieces())
    }

    pub fn first(&self) -> Result<T, Error> {
        Ok(self.pieces()[0].read()?[0])
    }

    pub fn bytes(&self) -> usize {
        self.pieces().iter().map(Spillable::bytes).sum()
    }

    /// Replaces what `items` holds.
    pub fn read_into(&self, items: &mut Vec<T>) -> Result<(), Error> {
        items.clear();
        items.reserve_exact(self.bytes() / size_of::<T>());
        self.pieces()
            .iter()
            .try_for_each(|piece| piece.read().map(|piece| items.extend(piece.iter().copied())))
    }

    /// Splits the items into parts that fit the second-level cache.
    pub fn split(self) -> Vec<Self> {
        const PIECES: usize = 16;
        match self {
            Self::Lent(pieces) => pieces.chunks(PIECES).map(Self::Lent).collect(),
            Self::Taken(pieces) => {
                let parts = pieces.len().div_ceil(PIECES);
                let mut pieces = pieces.into_iter();
                (0..parts).map(|_| Self::Taken(pieces.by_ref().take(PIECES).collect())).collect()
            }
        }
    }
}

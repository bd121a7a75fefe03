//! The way into a shuffle: each thread gathers the items of each part until they make a piece.

use bineval_core::Error;
use bineval_core::memory::MemoryPool;
use bineval_core::shuffle::{Extra, Form, PARTS, PIECE_BYTES, Record, Shuffle};
use bytemuck::Pod;
use rayon::prelude::*;

use crate::scratch_pool::ScratchPool;
use crate::stripes::{Cache, prefetch};

pub(crate) struct ShuffleWriter<T> {
    shuffle: Shuffle<T>,
    buffers: ScratchPool<Vec<Vec<T>>>,
}

/// `byte` says which byte of a group picks its part.
#[inline(always)]
pub(super) fn part_of<F: Form, X: Extra>(record: &Record<F, X>, byte: usize) -> u8 {
    // The usual case, which needs no trip through memory.
    if byte == 0 { record.group().to_le_bytes()[0] } else { record.group().to_le_bytes()[byte % 16] }
}

impl<F: Form, X: Extra> ShuffleWriter<Record<F, X>> {
    #[inline(always)]
    pub(crate) fn extend(&self, records: impl Iterator<Item = Record<F, X>>) -> Result<(), Error> {
        self.with_buffers(|buffers| buffers.extend_records(records))
    }
}

impl<T: Pod + Send + Sync> ShuffleWriter<T> {
    pub(crate) fn new(pool: &MemoryPool) -> Self {
        Self { shuffle: Shuffle::new(pool.clone()), buffers: ScratchPool::new() }
    }

    /// Each item comes with its part.
    #[inline(always)]
    pub(crate) fn extend_parts(&self, items: impl Iterator<Item = (u8, T)>) -> Result<(), Error> {
        self.with_buffers(|buffers| buffers.extend(items))
    }

    #[inline(always)]
    pub(crate) fn with_buffers<R>(&self, work: impl FnOnce(&mut OpenPieces<T>) -> R) -> R {
        self.buffers.with(|pieces| {
            pieces.resize_with(PARTS, Vec::new);
            work(&mut OpenPieces { shuffle: &self.shuffle, pieces })
        })
    }

    /// Every item so far.
    pub(crate) fn shuffle(&mut self) -> Result<&mut Shuffle<T>, Error> {
        self.buffers.take_all().into_par_iter().try_for_each(|pieces| {
            pieces.into_iter().enumerate().try_for_each(|(part, piece)| self.shuffle.add_piece(part, piece))
        })?;
        Ok(&mut self.shuffle)
    }
}

/// One thread's unfinished pieces.
pub(crate) struct OpenPieces<'a, T> {
    shuffle: &'a Shuffle<T>,
    pieces: &'a mut [Vec<T>],
}

impl<F: Form, X: Extra> OpenPieces<'_, Record<F, X>> {
    #[inline(always)]
    pub(crate) fn extend_records(
        &mut self,
        records: impl Iterator<Item = Record<F, X>>,
    ) -> Result<(), Error> {
        self.extend(records.map(
            #[inline(always)]
            |record| (part_of(&record, 0), record),
        ))
    }
}

impl<T: Pod> OpenPieces<'_, T> {
    #[inline(always)]
    pub(crate) fn extend(&mut self, items: impl Iterator<Item = (u8, T)>) -> Result<(), Error> {
        let full = PIECE_BYTES / size_of::<T>();
        let pieces = &mut self.pieces[..PARTS];
        for (part, item) in items {
            let piece = &mut pieces[usize::from(part)];
            // There are too many streams for the processor to follow.
            prefetch(piece.as_ptr_range().end.wrapping_byte_add(64), Cache::First);
            piece.push(item);
            if piece.len() == full {
                self.shuffle.add_piece(part.into(), std::mem::replace(piece, Vec::with_capacity(full)))?;
            }
        }
        Ok(())
    }
}

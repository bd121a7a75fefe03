//! The way into a shuffle: each thread gathers the records of each part until they make a piece.

use bineval_core::Error;
use bineval_core::shuffle::{Allowance, Extra, Form, PARTS, PIECE_BYTES, Record, Shuffle};
use rayon::prelude::*;

use crate::pool::Pool;
use crate::stripes::{Cache, prefetch};

pub(crate) struct Stager<F, X> {
    shuffle: Shuffle<Record<F, X>>,
    buffers: Pool<Vec<Vec<Record<F, X>>>>,
    /// Which byte of a group picks its part.
    byte: usize,
}

#[inline(always)]
pub(super) fn part_of<F: Form, X: Extra>(record: &Record<F, X>, byte: usize) -> u8 {
    // The usual case, which needs no trip through memory.
    if byte == 0 { record.group().to_le_bytes()[0] } else { record.group().to_le_bytes()[byte % 16] }
}

impl<F: Form, X: Extra> Stager<F, X> {
    pub(crate) fn new(allowance: &Allowance) -> Self {
        Self::by_byte_at(0, allowance)
    }

    pub(super) fn by_byte_at(byte: usize, allowance: &Allowance) -> Self {
        Self { shuffle: Shuffle::new(allowance.clone()), buffers: Pool::new(), byte }
    }

    #[inline(always)]
    pub(crate) fn extend(&self, records: impl Iterator<Item = Record<F, X>>) -> Result<(), Error> {
        self.with_buffers(|buffers| buffers.extend(records))
    }

    #[inline(always)]
    pub(crate) fn with_buffers<R>(&self, work: impl FnOnce(&mut Buffers<F, X>) -> R) -> R {
        self.buffers.with(|pieces| {
            pieces.resize_with(PARTS, Vec::new);
            work(&mut Buffers { stager: self, pieces })
        })
    }

    /// Every record so far.
    pub(crate) fn shuffle(&mut self) -> Result<&mut Shuffle<Record<F, X>>, Error> {
        self.buffers.take_all().into_par_iter().try_for_each(|pieces| {
            pieces.into_iter().enumerate().try_for_each(|(part, piece)| self.shuffle.add_piece(part, piece))
        })?;
        Ok(&mut self.shuffle)
    }
}

/// One thread's unfinished pieces.
pub(crate) struct Buffers<'a, F, X> {
    stager: &'a Stager<F, X>,
    pieces: &'a mut [Vec<Record<F, X>>],
}

impl<F: Form, X: Extra> Buffers<'_, F, X> {
    #[inline(always)]
    pub(crate) fn extend(&mut self, records: impl Iterator<Item = Record<F, X>>) -> Result<(), Error> {
        let (full, byte, pieces) =
            (PIECE_BYTES / size_of::<Record<F, X>>(), self.stager.byte, &mut self.pieces[..PARTS]);
        for record in records {
            let part = usize::from(part_of(&record, byte));
            let piece = &mut pieces[part];
            // There are too many streams for the processor to follow.
            prefetch(piece.as_ptr_range().end.wrapping_byte_add(64), Cache::First);
            piece.push(record);
            if piece.len() == full {
                self.stager.shuffle.add_piece(part, std::mem::replace(piece, Vec::with_capacity(full)))?;
            }
        }
        Ok(())
    }
}

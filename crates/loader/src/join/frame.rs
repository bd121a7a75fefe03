//! Rows of one side that are kept, in memory or as pieces that may spill.

use std::ops::Range;

use bineval_core::memory::Spillable;

use crate::error::{Error, Fault};
use crate::values::KeptColumn;

/// The columns that are carried and then, in a join by key, the key as one column.
#[derive(Default)]
pub(super) struct Frame(pub(super) Vec<KeptColumn>);

impl Frame {
    pub(super) fn rows(&self) -> usize {
        self.0.first().map_or(0, KeptColumn::len)
    }

    pub(super) fn bytes(&self) -> usize {
        self.0.iter().map(KeptColumn::bytes).sum()
    }

    /// It must have rows.
    pub(super) fn key(&self) -> &KeptColumn {
        &self.0[self.0.len() - 1]
    }

    pub(super) fn extend(&mut self, other: &Self, rows: impl Iterator<Item = usize> + Clone) {
        self.0.resize_with(other.0.len(), KeptColumn::default);
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| ours.extend(theirs, rows.clone()));
    }

    /// `is_deleted` is for all the rows of which this has those at `rows`, or empty.
    pub(super) fn without_deleted(self, rows: Range<usize>, is_deleted: &[bool]) -> Self {
        let Some(is_deleted) = is_deleted.get(rows) else { return self };
        let mut kept = Self::default();
        kept.extend(&self, (0..self.rows()).filter(|&row| !is_deleted[row]));
        kept
    }

    pub(super) fn to_piece(&self) -> Vec<u8> {
        let mut piece = Vec::with_capacity(self.bytes() + 24 * self.0.len());
        self.0.iter().for_each(|column| column.write(&mut piece));
        piece
    }

    pub(super) fn of_piece(piece: &Spillable<u8>) -> Result<Self, Error> {
        let bytes = piece.read().map_err(failure)?;
        let (mut rest, mut columns) = (&bytes[..], Vec::new());
        while !rest.is_empty() {
            columns.push(
                KeptColumn::read(&mut rest)
                    .ok_or_else(|| Fault::corrupt("spill", "a piece is not as it was written"))?,
            );
        }
        Ok(Self(columns))
    }

    pub(super) fn of_pieces<'a>(pieces: impl IntoIterator<Item = &'a Spillable<u8>>) -> Result<Self, Error> {
        let mut all = Self::default();
        for piece in pieces {
            let frame = Self::of_piece(piece)?;
            all.extend(&frame, 0..frame.rows());
        }
        Ok(all)
    }
}

/// For one of the spill file, which is not the fault of any input.
pub(super) fn failure(error: bineval_core::Error) -> Error {
    Fault::Sink(error.into()).into()
}

//! Gathers the fields of text records into columns, and hands them on a batch at a time.

use std::borrow::Cow;

use crate::decode::{BATCH_ROWS, Decoded, Output};
use crate::error::{Error, Fault, Place};
use crate::names::Binding;
use crate::values::Column;

/// The wanted fields of some records of a block.
pub(super) struct TextColumns<'a> {
    output: &'a dyn Output,
    /// Where a record is in the file, from its start.
    place: &'a dyn Fn(usize) -> Place,
    /// One for each field of the binding.
    pub(super) columns: Vec<Vec<Cow<'a, [u8]>>>,
    /// Where each record starts in the block, or its number there.
    pub(super) starts: Vec<usize>,
}

impl<'a> TextColumns<'a> {
    pub(super) fn new(binding: &Binding, place: &'a dyn Fn(usize) -> Place, output: &'a dyn Output) -> Self {
        Self { output, place, columns: vec![Vec::new(); binding.fields.len()], starts: Vec::new() }
    }

    /// Accepts the fields pushed since the last record.
    #[inline]
    pub(super) fn end_record(&mut self, start: usize) -> Result<(), Error> {
        self.starts.push(start);
        if self.starts.len() < BATCH_ROWS / 4 { Ok(()) } else { self.flush() }
    }

    pub(super) fn discard_record(&mut self) {
        self.columns.iter_mut().for_each(|column| column.truncate(self.starts.len()));
    }

    /// The fault of the record at `start`, unless an earlier record has one.
    pub(super) fn refuse(&mut self, start: usize, fault: Fault) -> Error {
        self.flush().err().unwrap_or_else(|| fault.at((self.place)(start)))
    }

    pub(super) fn flush(&mut self) -> Result<(), Error> {
        self.output.take(Decoded {
            is_deleted: &[],
            rows: self.starts.len(),
            field: &|index, path| Ok(Column::of_text(&self.columns[index], path)),
            locate: &|row| (self.place)(self.starts[row]),
            file_bytes: 0,
        })?;
        self.starts.clear();
        self.discard_record();
        Ok(())
    }
}

//! Delimited text and NDJSON: cut into blocks of whole records by one thread, and parsed by all.

mod blocks;
mod delimited;
mod header;
mod ndjson;
mod records;

use std::borrow::Cow;

use encoding_rs_io::DecodeReaderBytesBuilder;

use self::blocks::{TextBlock, TextBlocks};
use crate::assemble::{BATCH_ROWS, assemble};
use crate::error::{Error, Fault};
use crate::format::Stream;
use crate::names::Binding;
use crate::run::Reading;
use crate::values::Column;

pub(crate) fn read(reading: &Reading, stream: Stream) -> Result<(), Error> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
    let blocks = TextBlocks::new(Box::new(decoded))?;
    let mut visible = blocks.start().iter().filter(|byte| !byte.is_ascii_whitespace());
    match (visible.next(), visible.next()) {
        (None, _) => Err(Fault::Empty.into()),
        (Some(b'{'), Some(b'"' | b'}')) => ndjson::read(reading, blocks),
        (Some(b'['), Some(b'{')) => Err(Fault::Format("one JSON array, not one object a line").into()),
        _ => delimited::read(reading, blocks),
    }
}

/// The wanted fields of some records of a block.
struct TextColumns<'a> {
    reading: &'a Reading<'a>,
    binding: &'a Binding,
    block: &'a TextBlock,
    /// One for each field of the binding.
    columns: Vec<Vec<Cow<'a, [u8]>>>,
    /// Where each record starts in the block.
    starts: Vec<usize>,
}

impl<'a> TextColumns<'a> {
    fn new(reading: &'a Reading, binding: &'a Binding, block: &'a TextBlock) -> Self {
        Self { reading, binding, block, columns: vec![Vec::new(); binding.fields.len()], starts: Vec::new() }
    }

    /// Accepts the fields pushed since the last record.
    #[inline]
    fn end_record(&mut self, start: usize) -> Result<(), Error> {
        self.starts.push(start);
        if self.starts.len() < BATCH_ROWS / 4 { Ok(()) } else { self.flush() }
    }

    fn discard_record(&mut self) {
        self.columns.iter_mut().for_each(|column| column.truncate(self.starts.len()));
    }

    /// The fault of the record at `start`, unless an earlier record has one.
    fn refuse(&mut self, start: usize, fault: Fault) -> Error {
        self.flush().err().unwrap_or_else(|| fault.at(self.block.place(start)))
    }

    fn flush(&mut self) -> Result<(), Error> {
        assemble(
            self.reading,
            self.binding,
            self.starts.len(),
            |index, element| Ok(Column::of_text(&self.columns[index], element)),
            |row| self.block.place(self.starts[row]),
        )?;
        self.starts.clear();
        self.discard_record();
        Ok(())
    }
}

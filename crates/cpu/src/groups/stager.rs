//! The way into a shuffle: each thread gathers records until they make a run.

use bineval_core::Error;
use bineval_core::shuffle::{Allowance, Extra, Form, RUN_BYTES, Record, Shuffle};
use rayon::prelude::*;

use crate::pool::Pool;

pub(crate) struct Stager<F, X> {
    shuffle: Shuffle<Record<F, X>>,
    buffers: Pool<Vec<Record<F, X>>>,
    /// Where the byte of a group that picks its part starts.
    shift: u32,
}

#[inline(always)]
#[expect(clippy::cast_possible_truncation, reason = "a part is one byte of the group")]
pub(super) fn part_of<F: Form, X: Extra>(record: &Record<F, X>, shift: u32) -> u8 {
    (record.group() >> shift) as u8
}

impl<F: Form, X: Extra> Stager<F, X> {
    pub(crate) fn new(allowance: &Allowance) -> Self {
        Self::by_byte_at(0, allowance)
    }

    pub(super) fn by_byte_at(shift: u32, allowance: &Allowance) -> Self {
        Self { shuffle: Shuffle::new(allowance.clone()), buffers: Pool::new(), shift }
    }

    #[inline(always)]
    pub(crate) fn extend(&self, mut records: impl Iterator<Item = Record<F, X>>) -> Result<(), Error> {
        let run = RUN_BYTES / size_of::<Record<F, X>>();
        self.buffers.with(|buffer| {
            loop {
                buffer.extend(records.by_ref().take(run - buffer.len()));
                if buffer.len() < run {
                    return Ok(());
                }
                self.flush(buffer)?;
            }
        })
    }

    fn flush(&self, buffer: &mut Vec<Record<F, X>>) -> Result<(), Error> {
        let added = self.shuffle.add_run(buffer, |record| part_of(record, self.shift));
        buffer.clear();
        added
    }

    /// Every record so far.
    pub(crate) fn shuffle(&mut self) -> Result<&mut Shuffle<Record<F, X>>, Error> {
        self.buffers.take_all().into_par_iter().try_for_each(|mut buffer| self.flush(&mut buffer))?;
        Ok(&mut self.shuffle)
    }
}

//! What an aggregator needs to outlive one run: to lie idle among others, to merge, and to save to any stream.

use std::io::{self, Read, Write};

use bineval_core::memory::SpillableBytes;
use bineval_core::provenance::Classes;
use bineval_core::state::Reader;
use bineval_model::Error;

use super::column::ScoreColumn;
use super::{Aggregator, Origin};

impl Aggregator {
    /// Frees the buffers of all threads. After an error some rows may be lost.
    pub(crate) fn release_buffers(&mut self) -> Result<(), Error> {
        self.flush()?;
        let columns = self.store.live_columns();
        self.setup.runtime.run(|| columns.iter_mut().try_for_each(ScoreColumn::flush_slices))?;
        self.buffers = None;
        Ok(())
    }

    /// It comes before more rows, once the buffers have been released.
    pub(crate) fn reserve_buffers(&mut self) {
        self.buffers.get_or_insert_with(|| self.setup.runtime.reserve_buffers(&self.setup.job));
    }

    /// It uses only the calling thread.
    pub(crate) fn spill_if_needed(&mut self) -> Result<(), Error> {
        self.store.live_columns().iter().try_for_each(|column| column.whole.spill_if_needed())
    }

    /// Adds the rows of `other`, which keeps them too. Their heads must agree. After an error the counts are useless.
    pub(crate) fn merge(&mut self, other: &mut Self) -> Result<(), Error> {
        let (ours, theirs) = (self.store.live_columns(), other.store.live_columns());
        let head = &self.setup.job.head;
        let are_alike = head.scores == other.setup.job.head.scores && ours.len() == theirs.len();
        if !are_alike || ours.is_empty() || !head.slices.is_empty() {
            // A state names its scores and slices, which each side may have in an order of its own.
            let unknown = Origin { classes: &Classes::default(), readings: &[], rows_dropped: 0 };
            let state = other.saved(unknown)?;
            return self.add_state(Reader::new(&mut state.reader() as &mut dyn Read)?);
        }
        let merge = |(ours, theirs): (&mut ScoreColumn, &mut ScoreColumn)| {
            ours.whole.flush()?.merge(theirs.whole.flush()?)
        };
        self.setup.runtime.run(|| ours.iter_mut().zip(theirs).try_for_each(merge))?;
        self.note_rows(other.rows());
        Ok(())
    }

    /// Unlike [`Self::save`], it writes to `output` only on the calling thread.
    pub(crate) fn save_from_this_thread(
        &mut self,
        mut output: impl Write,
        origin: Origin,
    ) -> Result<(), Error> {
        if !self.setup.job.has_slices() {
            return self.save_unsliced(output, origin);
        }
        io::copy(&mut self.saved(origin)?.reader(), &mut output)?;
        Ok(output.flush()?)
    }

    fn saved(&mut self, origin: Origin) -> Result<SpillableBytes, Error> {
        let mut state = SpillableBytes::new(&self.setup.runtime.memory);
        self.save(&mut state, origin)?;
        state.flush()?;
        Ok(state)
    }
}

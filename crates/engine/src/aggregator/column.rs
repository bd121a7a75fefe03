//! The counts of one score column: of the whole population, and its rows by slice and by user.

use std::io::Write;

use bineval_core::memory::Consumer;
use bineval_core::state::Writer;
use bineval_core::{Batch, GaucSums, KeyedRows, WHOLE};
use bineval_cpu::{Evaluator, Users};
use bineval_model::{Error, Slice};

use super::Setup;
use super::slices::SliceStore;
use crate::counter::{Counter, Counts, CountsView, SavedSection, StateReader, new_counter};

pub(super) struct ScoreColumn {
    pub(super) whole: Box<dyn Counter>,
    slices: Option<SliceStore>,
    users: Option<Users>,
}

/// What one result is about.
pub(crate) struct Subject<'a> {
    /// The index of the score.
    pub(crate) column: usize,
    pub(crate) slice: &'a Slice,
    pub(crate) gauc: Option<GaucSums>,
}

/// Makes a result of the counts of one score and slice, on any thread.
pub(crate) trait Answer<T>: Fn(Subject, CountsView) -> Result<T, bineval_core::Error> + Sync {}

impl<T, F: Fn(Subject, CountsView) -> Result<T, bineval_core::Error> + Sync> Answer<T> for F {}

impl ScoreColumn {
    pub(super) fn new(setup: &Setup) -> Result<Self, Error> {
        Ok(Self {
            whole: new_counter(&setup.job, &setup.runtime)?,
            slices: setup.job.has_slices().then(|| SliceStore::new(setup)).transpose()?,
            users: setup.job.has_gauc().then(|| Users::new(&setup.workspace())),
        })
    }

    /// `batch` is this column's among those of `rows`.
    pub(super) fn add(&self, batch: Batch, rows: KeyedRows) -> Result<(), Error> {
        self.whole.add(batch)?;
        if let Some(slices) = &self.slices {
            rows.slicings.iter().try_for_each(|numbers| slices.add(batch, numbers))?;
        }
        if let Some(users) = &self.users {
            users.add(batch, rows.users, rows.slicings)?;
        }
        Ok(())
    }

    /// Takes the sections of `score`, which are the reader's next, and returns their number of rows.
    pub(super) fn add_saved(
        &self,
        reader: &mut StateReader,
        score: &str,
        setup: &Setup,
    ) -> Result<u64, Error> {
        let row_counts = reader.start_section(score)?;
        let thread_pool = setup.runtime.thread_pool.as_ref();
        self.whole.add_saved(SavedSection {
            reader,
            row_counts,
            thread_pool,
            cancellation: &setup.cancellation,
        })?;
        if let Some(slices) = &self.slices {
            let add_slice =
                |reader: &mut StateReader, number, rows| slices.add_saved(reader, number, rows, setup);
            reader.read_slices(score, row_counts, &setup.job.head.slices, &setup.slice_index, add_slice)?;
        }
        Ok(row_counts.rows())
    }

    /// A large slice or user gets a tally of its own, for which the whole population's may have to spill.
    pub(super) fn make_room_for_groups(&mut self, setup: &Setup) -> Result<(), Error> {
        if (self.slices.is_some() || self.users.is_some())
            && let Counts::Exact(tally) = self.whole.flush()?
        {
            let memory = &setup.runtime.memory;
            let _room = memory.reserve(Consumer::Tally, memory.working_room());
            tally.spill_if_needed()?;
        }
        Ok(())
    }

    /// Adds the result of the whole population, and then of each slice in order. GAUC can be had only once.
    pub(super) fn answer_into<T: Send>(
        &mut self,
        results: &mut Vec<T>,
        column: usize,
        evaluator: &Evaluator,
        setup: &Setup,
        answer: &impl Answer<T>,
    ) -> Result<(), Error> {
        let row_counts = self.whole.flush()?.row_counts();
        let names = setup.slice_index.slices(&setup.job.head.slices);
        let gauc =
            self.users.take().map(|users| users.sums(evaluator, row_counts, names.len())).transpose()?;
        let subject = |number: usize| Subject {
            column,
            slice: &names[number],
            gauc: gauc.as_ref().map(|sums| sums[number]),
        };
        results.push(self.whole.flush()?.with_view(|counts| answer(subject(WHOLE as usize), counts))?);
        if let Some(slices) = &mut self.slices {
            // Boxed, since each list that they pass through would otherwise hold them all once more.
            let boxed =
                slices.map(row_counts, |number, counts| answer(subject(number), counts).map(Box::new))?;
            results.extend(setup.in_order(boxed).map(|result| *result));
        }
        Ok(())
    }

    /// The stream stays on the calling thread, so it need not be `Send`.
    pub(super) fn save_whole(
        &mut self,
        writer: &mut Writer<impl Write>,
        score: &str,
        setup: &Setup,
    ) -> Result<(), Error> {
        let whole = &mut self.whole;
        let counts = setup.runtime.run(|| whole.flush())?;
        let thread_pool = setup.runtime.thread_pool.as_ref();
        Ok(counts.with_view(|counts| {
            counts.save(writer, score, &Slice::default(), &setup.evaluator(), thread_pool)
        })?)
    }

    #[cfg(feature = "loader")]
    pub(super) fn save_slices(
        &mut self,
        writer: &mut Writer<impl Write + Send>,
        score: &str,
        setup: &Setup,
    ) -> Result<(), Error> {
        let Some(slices) = &mut self.slices else { return Ok(()) };
        let names = setup.slice_index.slices(&setup.job.head.slices);
        let evaluator = setup.evaluator();
        let writer = std::sync::Mutex::new(writer);
        setup.runtime.run(|| {
            slices.map(self.whole.flush()?.row_counts(), |number, counts| {
                counts.save(&mut bineval_core::lock(&writer), score, &names[number], &evaluator, None)
            })?;
            Ok(())
        })
    }
}

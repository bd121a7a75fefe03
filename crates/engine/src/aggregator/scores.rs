//! The usual store, in which each score is counted by itself.

use std::io::Write;

use bineval_core::provenance::{Classes, Reading};
use bineval_core::state::{Head, Writer};
use bineval_core::{Batch, KeyedRows, RowCounts};
use bineval_cpu::{Evaluator, Isa};
use bineval_model::parameter::{CLUSTER, COST_FN_COLUMN, COST_FP_COLUMN, GAUC};
use bineval_model::{Error, Evaluation, Slice};

use super::column::{Answer, ScoreColumn, Subject};
use super::deferred::DeferredRows;
use super::{Aggregator, Setup, Store};
use crate::counter::{CountsView, StateReader};
use crate::job::Job;
use crate::runtime::counts_scores_in_turn;
use crate::usage_error;

pub(crate) struct ScoreStore(Counting);

enum Counting {
    /// One for each score.
    Counted(Vec<ScoreColumn>),
    Deferred(DeferredRows),
}

impl Store for ScoreStore {
    fn new(setup: &Setup) -> Result<Self, Error> {
        let job = &setup.job;
        let can_be_sorted = setup.has_few_rows && job.request.resources.is_exact_cpu();
        if can_be_sorted || counts_scores_in_turn(job, &setup.runtime.memory) {
            return Ok(Self(Counting::Deferred(DeferredRows::default())));
        }
        let columns = (0..job.head.scores.len()).map(|column| ScoreColumn::new(column, setup));
        Ok(Self(Counting::Counted(columns.collect::<Result<_, _>>()?)))
    }

    fn add_rows(&self, rows: KeyedRows, setup: &Setup) -> Result<(), Error> {
        match &self.0 {
            Counting::Counted(columns) => columns
                .iter()
                .zip(rows.batches)
                .try_for_each(|(column, &batch)| column.add(batch, rows, &setup.job)),
            Counting::Deferred(deferred) => deferred.add_rows(rows, &setup.runtime.memory),
        }
    }

    fn check_takes_states(job: &Job) -> Result<(), Error> {
        if job.has_row_costs() {
            let is_of_fp = job.request.columns.cost_fp_column.is_some();
            let parameter = if is_of_fp { COST_FP_COLUMN } else { COST_FN_COLUMN };
            return Err(usage_error(format!("{parameter} needs rows, and this is a saved state")));
        }
        if job.has_gauc() || job.has_clusters() {
            let parameter = if job.has_gauc() { GAUC } else { CLUSTER };
            return Err(usage_error(format!("{parameter} needs rows, and this is a saved state")));
        }
        Ok(())
    }

    fn add_state(&self, reader: &mut StateReader, setup: &Setup) -> Result<u64, Error> {
        // The state may hold its scores in another order, and one name twice.
        let mut unfilled: Vec<_> = setup.job.head.scores.iter().enumerate().collect();
        let mut rows = 0;
        for score in &reader.head.scores.clone() {
            let place = unfilled.iter().position(|(_, name)| *name == score);
            let (column, _) = unfilled.remove(place.ok_or_else(|| usage_error("the scores differ"))?);
            rows = match &self.0 {
                Counting::Counted(columns) => columns[column].add_saved(reader, score, setup)?,
                Counting::Deferred(deferred) => {
                    deferred.add_saved(reader, score, column, &setup.runtime.memory)?
                }
            };
        }
        Ok(rows)
    }
}

impl ScoreStore {
    fn with_column(
        &mut self,
        column: usize,
        setup: &Setup,
        work: impl FnOnce(&mut ScoreColumn) -> Result<(), Error>,
    ) -> Result<(), Error> {
        match &mut self.0 {
            Counting::Counted(columns) => work(&mut columns[column]),
            Counting::Deferred(deferred) => {
                let mut counted = deferred.count(column, setup)?;
                setup.runtime.run(|| counted.make_room_for_groups(setup))?;
                work(&mut counted)
            }
        }
    }

    /// The columns that take rows as they come.
    pub(super) fn live_columns(&mut self) -> &mut [ScoreColumn] {
        match &mut self.0 {
            Counting::Counted(columns) => columns,
            Counting::Deferred(_) => &mut [],
        }
    }
}

impl Aggregator {
    /// Takes the rows of its one score, which `check` must pass too. After an error the counts are useless.
    ///
    /// Each stripe is checked as it is counted, while it is in cache.
    pub(crate) fn check_and_add_array(
        &self,
        batch: Batch,
        check: impl Fn(Batch) -> Result<(), bineval_core::Error> + Sync,
    ) -> Result<(), Error> {
        batch.check_lengths()?;
        let (Counting::Counted(columns), false) = (&self.store.0, self.setup.job.is_negated(0)) else {
            bineval_cpu::check_stripe(batch, 0, Isa::best())?;
            check(batch)?;
            return self.add_arrays(&[batch]);
        };
        let add = |stripe: Batch| {
            self.setup.cancellation.check()?;
            columns[0].whole.check_and_add(stripe)?;
            Ok::<_, Error>(check(stripe)?)
        };
        self.setup.runtime.run(|| {
            bineval_cpu::for_each_stripe(batch, self.setup.runtime.stripe_rows(), add).or_else(|error| {
                self.setup.cancellation.check()?;
                // Only a check of the whole says which bad row is the first.
                bineval_cpu::validate(batch, Isa::best())?;
                Err(error)
            })
        })?;
        self.note_rows(batch.labels.len() as u64);
        Ok(())
    }

    /// Gathers the rows that are still in buffers or on a device. After an error some may be lost.
    pub(crate) fn flush(&mut self) -> Result<(), Error> {
        let columns = self.store.live_columns();
        if columns.is_empty() {
            return Ok(());
        }
        self.setup.runtime.run(|| {
            columns.iter_mut().try_for_each(|column| {
                column.whole.flush()?;
                column.make_room_for_groups(&self.setup)
            })
        })
    }

    /// What `answer` makes of each score and slice, in the order of a report.
    pub(crate) fn answers<T: Send>(
        &mut self,
        evaluator: &Evaluator,
        answer: impl Answer<T>,
    ) -> Result<Vec<T>, Error> {
        self.flush()?;
        let setup = &self.setup;
        let mut results = Vec::with_capacity(setup.job.head.scores.len() * setup.slice_index.count());
        for column in 0..setup.job.head.scores.len() {
            if let Counting::Deferred(deferred) = &self.store.0
                && let Some(rows) = deferred.few_rows(column, setup)?
            {
                let whole = Subject { column, slice: &Slice::default(), gauc: None, costs: None };
                results.push(bineval_cpu::with_sorted(
                    rows.batch(),
                    RowCounts::like(rows.batch()),
                    |view| answer(whole, CountsView::Exact(view)),
                )?);
                continue;
            }
            self.store.with_column(column, setup, |counted| {
                setup.runtime.run(|| counted.answer_into(&mut results, column, evaluator, setup, &answer))
            })?;
        }
        Ok(results)
    }

    /// The results of a job with clusters, in the order of a report. They can be had only once.
    pub(super) fn evaluations_by_cluster(&mut self, evaluator: &Evaluator) -> Result<Vec<Evaluation>, Error> {
        self.flush()?;
        let setup = &self.setup;
        let mut results = Vec::new();
        for column in 0..setup.job.head.scores.len() {
            self.store.with_column(column, setup, |counted| {
                setup.runtime.run(|| counted.evaluate_by_cluster_into(&mut results, column, evaluator, setup))
            })?;
        }
        Ok(results)
    }

    /// Writes a state of a job that has no slices.
    pub(crate) fn save_unsliced(&mut self, output: impl Write, origin: Origin) -> Result<(), Error> {
        self.save_each_column(output, origin, ScoreColumn::save_whole)
    }

    /// Slices are written by the threads that gather them, so `output` must be `Send`.
    pub(crate) fn save(&mut self, output: impl Write + Send, origin: Origin) -> Result<(), Error> {
        self.save_each_column(output, origin, |column, writer, score, setup| {
            column.save_whole(writer, score, setup)?;
            column.save_slices(writer, score, setup)
        })
    }

    fn save_each_column<W: Write>(
        &mut self,
        output: W,
        Origin { classes, readings, rows_dropped }: Origin,
        save: impl Fn(&mut ScoreColumn, &mut Writer<W>, &str, &Setup) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let setup = &self.setup;
        let mut head: Head = setup.job.head.clone();
        head.rows_dropped = rows_dropped;
        let mut writer = Writer::new(output, &head, classes, readings)?;
        for (column, score) in head.scores.iter().enumerate() {
            self.store.with_column(column, setup, |counted| save(counted, &mut writer, score, setup))?;
        }
        setup.cancellation.check()?;
        Ok(writer.finish()?)
    }
}

/// What a state says of its rows that their counts cannot.
pub(crate) struct Origin<'a> {
    pub(crate) classes: &'a Classes,
    pub(crate) readings: &'a [Reading],
    pub(crate) rows_dropped: u64,
}

//! The counts of one score column: of the whole population, and its rows by slice, by user and by cluster.

use std::io::Write;

use bineval_core::memory::Consumer;
use bineval_core::state::Writer;
use bineval_core::tally::TallyView;
use bineval_core::{Batch, Gauc, KeyedRows, RowCounts, Trials, WHOLE};
use bineval_cpu::{Evaluator, KeptRows, RowCosts, Users};
use bineval_model::{Error, Evaluation, Slice};

use super::Setup;
use super::kept::Models;
use super::slices::SliceStore;
use crate::counter::{Counter, Counts, CountsView, SavedSection, StateReader, new_counter};
use crate::job::Job;

pub(super) struct ScoreColumn {
    pub(super) whole: Box<dyn Counter>,
    slices: Option<SliceStore>,
    users: Option<Users>,
    clustered: Option<KeptRows>,
    /// It keeps the rows of the slices too, in place of `slices`.
    costs: Option<RowCosts>,
}

/// What one result is about.
pub(crate) struct Subject<'a> {
    /// The index of the score.
    pub(crate) column: usize,
    pub(crate) slice: &'a Slice,
    pub(crate) gauc: Option<Gauc>,
    /// Where rows have their own costs, the tally of those.
    #[cfg_attr(
        not(feature = "loader"),
        expect(dead_code, reason = "only the search for a threshold reads it")
    )]
    pub(crate) costs: Option<&'a TallyView<'a>>,
}

/// Makes a result of the counts of one score and slice, on any thread.
pub(crate) trait Answer<T>: Fn(Subject, CountsView) -> Result<T, bineval_core::Error> + Sync {}

impl<T, F: Fn(Subject, CountsView) -> Result<T, bineval_core::Error> + Sync> Answer<T> for F {}

impl ScoreColumn {
    pub(super) fn new(column: usize, setup: &Setup) -> Result<Self, Error> {
        let job = &setup.job;
        let settings = job.settings_of(column);
        // Clustered rows give the results of their slices, though not a state of them.
        let needs_slices = job.has_slices()
            && !job.has_row_costs()
            && (!job.has_clusters() || job.request.columns.save_state.is_some());
        Ok(Self {
            whole: new_counter(job, &settings, &setup.runtime)?,
            slices: needs_slices.then(|| SliceStore::new(&settings, setup)).transpose()?,
            users: job.has_gauc().then(|| Users::new(&setup.workspace())),
            clustered: job
                .has_clusters()
                .then(|| KeptRows::new(1, true, job.keeps_weights(), &setup.workspace())),
            costs: job.has_row_costs().then(|| RowCosts::new(&setup.workspace())),
        })
    }

    /// `batch` is this column's among those of `rows`.
    pub(super) fn add(&self, batch: Batch, rows: KeyedRows, job: &Job) -> Result<(), Error> {
        let trials = Trials::of(batch, job.head.weighted);
        match trials {
            Some(trials) => self.whole.add_trials(trials)?,
            None => self.whole.add(batch)?,
        }
        if let Some(slices) = &self.slices {
            rows.slicings.iter().try_for_each(|numbers| match trials {
                Some(trials) => slices.add_trials(trials, numbers),
                None => slices.add(batch, numbers),
            })?;
        }
        if let Some(users) = &self.users {
            users.add(batch, rows.users, job.clusters_beside_users(rows), rows.slicings)?;
        }
        if let Some(clustered) = &self.clustered {
            clustered.add(&[batch], job.clusters_of(rows), rows.slicings)?;
        }
        if let Some(costs) = &self.costs {
            costs.add(batch, rows, job.head.weighted)?;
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
        reader.negates = setup.job.head.is_negated(score) && !reader.head.is_negated(score);
        let row_counts = reader.start_section(score)?;
        let thread_pool = setup.runtime.thread_pool.as_ref();
        self.whole.add_saved(SavedSection {
            reader,
            row_counts,
            thread_pool,
            cancellation: &setup.cancellation,
        })?;
        let add_slice = |reader: &mut StateReader, numbers: &[u32], rows| {
            self.slices.iter().try_for_each(|slices| slices.add_saved(reader, numbers, rows, setup))
        };
        reader.read_slices(score, row_counts, &setup.job.head.slices, &setup.slice_index, add_slice)?;
        Ok(row_counts.rows())
    }

    pub(super) fn flush_slices(&mut self) -> Result<(), Error> {
        self.slices.as_mut().map_or(Ok(()), SliceStore::flush)
    }

    /// A large slice or user gets a tally of its own, for which the whole population's may have to spill.
    pub(super) fn make_room_for_groups(&mut self, setup: &Setup) -> Result<(), Error> {
        if (setup.job.has_slices() || self.users.is_some() || self.clustered.is_some())
            && let Counts::Exact(tally) = self.whole.flush()?
        {
            let memory = &setup.runtime.memory;
            let _room = memory.reserve(Consumer::Tally, memory.working_room());
            tally.spill_if_needed()?;
            if let Some(costs) = &mut self.costs {
                costs.whole().spill_if_needed()?;
            }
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
        let of_users = RowCounts { weighted: setup.job.keeps_weights(), ..row_counts };
        let gauc_of =
            |users| Users::gauc(vec![(users, of_users)], names.len(), evaluator, None, &setup.workspace());
        let gauc = self.users.take().map(gauc_of).transpose()?;
        let subject = |number: usize| Subject {
            column,
            slice: &names[number],
            gauc: gauc.as_ref().map(|of_slices| of_slices[number].models[0]),
            costs: None,
        };
        if let Some(row_costs) = &mut self.costs {
            let with_costs = |number: usize, counts: CountsView, costs: &TallyView| {
                answer(Subject { costs: Some(costs), ..subject(number) }, counts)
            };
            let whole = self.whole.flush()?;
            results.push(
                whole.with_view(|counts| with_costs(WHOLE as usize, counts, &row_costs.whole().view()))?,
            );
            let boxed = row_costs.map_slices(row_counts, |number, view, costs| {
                with_costs(number, CountsView::Exact(view), costs).map(Box::new)
            })?;
            results.extend(setup.in_order(boxed).map(|result| *result));
            return Ok(());
        }
        results.push(self.whole.flush()?.with_view(|counts| answer(subject(WHOLE as usize), counts))?);
        if let Some(slices) = &mut self.slices {
            // Boxed, since each list that they pass through would otherwise hold them all once more.
            let boxed =
                slices.map(row_counts, |number, counts| answer(subject(number), counts).map(Box::new))?;
            results.extend(setup.in_order(boxed).map(|result| *result));
        }
        Ok(())
    }

    /// Like `answer_into`, for a job with clusters, which are counted only by the exact method.
    pub(super) fn evaluate_by_cluster_into(
        &mut self,
        results: &mut Vec<Evaluation>,
        column: usize,
        evaluator: &Evaluator,
        setup: &Setup,
    ) -> Result<(), Error> {
        let Some(rows) = self.clustered.take() else { return Ok(()) };
        let users = Vec::from_iter(self.users.take());
        let models = Models::of_columns(rows, users, &[column], &setup.job);
        let study = |view: &TallyView| models.study(Some(view), evaluator, setup);
        let studied = self.whole.flush()?.with_view(|counts| counts.as_tally(study))?;
        results.extend(studied.flat_map(|studied| studied.evaluations));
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

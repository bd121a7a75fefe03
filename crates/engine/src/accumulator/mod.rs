//! Rows a batch at a time. A call that refuses its input leaves the accumulator as it was.
//!
//! Small batches wait in a log until there are enough to count. Where the shape needs rows, they all stay there, and
//! each question counts them anew.

mod counted;
mod counts;
mod merged_question;
mod merging;
mod owned_rows;
mod questions;
mod row_log;
mod saving;
mod shape;
mod sharing;
#[cfg(feature = "loader")]
mod state_files;
#[cfg(feature = "loader")]
mod tables;

use std::sync::Arc;

use bineval_core::provenance::{Classes, Ledger, Reading, Source};
use bineval_core::state::Head;
use bineval_core::{Batch, KeyedRows};
use bineval_cpu::Isa;
use bineval_model::{Backend, Error, Request};

use self::counts::PooledCounts;
use self::row_log::RowLog;
pub use self::shape::Shape;
use self::sharing::SharedRuntime;
use crate::aggregator::{FEW_ROWS, Setup};
use crate::job::Job;
use crate::usage_error;

pub struct Accumulator {
    /// As it was given, or taken over in a merge. The job of `setup` has what it leaves unsaid.
    request: Request,
    /// Its scores always have names.
    shape: Shape,
    /// Otherwise the first rows may bring other names.
    is_named: bool,
    setup: Setup,
    counts: PooledCounts,
    log: RowLog,
    rows_dropped: u64,
    classes: Classes,
    sources: Ledger,
    /// Whether `sources` has a name for the rows that are added. A copy needs one of its own.
    has_own_source: bool,
    /// Rows that a merge found on disk stay in the spill file of the accumulator that they came from.
    has_merged_spilled_rows: bool,
    #[cfg(feature = "loader")]
    state_files: state_files::StateFiles,
    /// The name is not one that the request allows.
    bad_name: Option<Error>,
}

impl Accumulator {
    /// With `compares`, the first score is a baseline. The first rows settle whatever columns `request` does not name.
    pub fn new(request: Request, compares: bool) -> Result<Self, Error> {
        let shape = Shape { compares, ..Shape::of(&request.columns) }.named(&request);
        let job = shape.first_job(&request)?;
        Self::empty(request, shape, job)
    }

    pub fn shape(&self) -> &Shape {
        &self.shape
    }

    /// Whether the next batch must have the scores of [`Self::shape`].
    fn has_settled_scores(&self) -> bool {
        self.is_named || self.rows() > 0
    }

    /// For one of a single score. A name that the request does not agree with makes every later call fail.
    pub fn rename(&mut self, score: String) {
        let shape = Shape { scores: vec![score], ..self.shape.clone() };
        let mut head = self.head().clone();
        head.lower_is_positive =
            Vec::from_iter(self.setup.job.is_negated(0).then(|| shape.scores[0].clone()));
        let job = match self.shape.scores.len() {
            1 => shape.job(&self.request, shape.purpose(), &head),
            _ => Err(usage_error("an accumulator of several scores cannot be given one name")),
        };
        match job {
            Ok(job) => (self.setup, self.shape, self.is_named) = (self.setup.with_job(job), shape, true),
            Err(error) => self.bad_name = Some(error),
        }
    }

    pub fn rows(&self) -> u64 {
        self.counts.rows() + self.log.rows()
    }

    /// Adds all of the rows, or after an error none.
    pub fn add(&mut self, batch: Batch) -> Result<(), Error> {
        let plain = Shape { scores: self.shape.scores[..1].to_vec(), ..Shape::default() };
        let setup = self.setup_for_batch(&plain, batch.weights.is_some())?;
        if self.counts_at_once(&plain, batch.labels.len()) {
            setup.runtime.run(|| bineval_cpu::validate(batch, Isa::best()))?;
            self.counts.add(&setup, |aggregator| aggregator.add_arrays(&[batch]))?;
        } else {
            batch.check_lengths()?;
            batch.check_values(0)?;
            let staged = RowLog::new(&setup.runtime.memory);
            staged.add(KeyedRows { batches: &[batch], ..KeyedRows::default() }, setup.job.head.weighted)?;
            self.add_staged(staged, &plain, &setup)?;
        }
        self.setup = setup;
        self.name_own_rows(batch.labels.len() as u64);
        Ok(())
    }

    /// Forgets the rows and where they came from. The options and the columns stay.
    pub fn reset(&mut self) {
        *self = Self { is_named: self.has_settled_scores(), ..self.emptied(self.counts.shared.clone()) };
    }

    /// Makes this usable in the child of a fork, which has none of its parent's threads.
    pub fn adopt(&mut self) -> Result<(), Error> {
        if self.request.resources.backend == Backend::Gpu || self.uses_spill_file() {
            return Err(usage_error(
                "this accumulator shares a GPU or a spill file with the parent process: pickle it instead",
            ));
        }
        let shared = SharedRuntime::for_job(&self.setup.job)?;
        // The parent's threads are not here to be joined, or to work. The rows move, so as not to spill into its file.
        std::mem::forget(self.counts.shared.clone());
        self.setup.runtime = shared.runtime.clone();
        *self = self.copy_on(shared)?;
        Ok(())
    }

    fn uses_spill_file(&self) -> bool {
        self.has_merged_spilled_rows || self.counts.shared.runtime.memory.spill_file_bytes() > 0
    }

    fn empty(request: Request, shape: Shape, job: Job) -> Result<Self, Error> {
        #[cfg(feature = "loader")]
        bineval_loader::check(&request.columns)?;
        #[cfg(feature = "loader")]
        let classes = bineval_loader::requested_classes(&request.columns);
        #[cfg(not(feature = "loader"))]
        let classes = Classes::default();
        let shared = SharedRuntime::for_job(&job)?;
        Ok(Self { classes, ..Self::on(shared, request, shape, job) })
    }

    /// One like this, with no rows.
    fn emptied(&self, shared: Arc<SharedRuntime>) -> Self {
        Self {
            is_named: self.is_named,
            classes: Classes { labels: Default::default(), ..self.classes.clone() },
            bad_name: self.bad_name.clone(),
            ..Self::on(shared, self.request.clone(), self.shape.clone(), Job::clone(&self.setup.job))
        }
    }

    fn on(shared: Arc<SharedRuntime>, request: Request, shape: Shape, job: Job) -> Self {
        Self {
            is_named: !request.columns.scores.is_empty(),
            request,
            shape,
            // No slicing of a loaded state may be left out, since the state may be saved over.
            setup: Setup { has_chosen_slicings: false, ..Setup::on(shared.runtime.clone(), job) },
            log: RowLog::new(&shared.runtime.memory),
            counts: PooledCounts::new(shared),
            rows_dropped: 0,
            classes: Classes::default(),
            sources: Ledger::default(),
            has_own_source: false,
            has_merged_spilled_rows: false,
            #[cfg(feature = "loader")]
            state_files: state_files::StateFiles::default(),
            bad_name: None,
        }
    }

    fn head(&self) -> &Head {
        &self.setup.job.head
    }

    fn check_usable(&self) -> Result<(), Error> {
        self.bad_name.clone().map_or_else(|| self.counts.check(), Err)
    }

    /// Its shape, with what is still open taken from `offered`.
    fn shape_beside(&self, offered: &Shape) -> Shape {
        if self.rows() > 0 {
            return self.shape.clone();
        }
        let scores = if self.is_named { self.shape.scores.clone() } else { Vec::new() };
        Shape { scores, ..self.shape.clone() }.or(offered).or(&self.shape)
    }

    /// The first rows decide whether there are weights. Nothing changes until they have been taken.
    fn setup_for_batch(&self, offered: &Shape, weighted: bool) -> Result<Setup, Error> {
        self.check_usable()?;
        let shape = self.shape_beside(offered);
        if let Some((ours, theirs)) = (shape != *offered).then(|| shape.difference(offered)).flatten() {
            return Err(usage_error(format!("this accumulator has {ours}, and the batch has {theirs}")));
        }
        if shape == self.shape && weighted == self.head().weighted {
            return Ok(self.setup.clone());
        }
        if self.rows() > 0 {
            return Err(bineval_core::Error::MixedWeighting.into());
        }
        let mut head = self.head().clone();
        head.weighted = weighted;
        Ok(self.setup.with_job(shape.job(&self.request, shape.purpose(), &head)?))
    }

    /// A device may refuse rows, which must then be those of the call at hand.
    fn counts_at_once(&self, shape: &Shape, rows: usize) -> bool {
        !shape.needs_rows() && (rows >= FEW_ROWS || self.request.resources.backend == Backend::Gpu)
    }

    fn add_staged(&mut self, staged: RowLog, shape: &Shape, setup: &Setup) -> Result<(), Error> {
        if self.counts_at_once(shape, usize::try_from(staged.rows()).unwrap_or(usize::MAX)) {
            return count(&staged, &mut self.counts, setup);
        }
        self.log.append(staged)?;
        if !shape.needs_rows() && self.log.is_worth_counting() { self.count_log(setup) } else { Ok(()) }
    }

    fn count_log(&mut self, setup: &Setup) -> Result<(), Error> {
        let log = std::mem::replace(&mut self.log, RowLog::new(&setup.runtime.memory));
        count(&log, &mut self.counts, setup)
    }

    /// The source is named only now, so that the copies of an empty accumulator can merge once they have rows.
    fn name_own_rows(&mut self, added_rows: u64) {
        if added_rows > 0 && !self.has_own_source {
            self.sources.add(0, &[Reading::whole(Source::new_run())]);
            self.has_own_source = true;
        }
    }
}

fn count(log: &RowLog, counts: &mut PooledCounts, setup: &Setup) -> Result<(), Error> {
    if log.rows() == 0 {
        return Ok(());
    }
    counts.add(setup, |aggregator| setup.runtime.run(|| log.replay(|rows| aggregator.add_rows(rows))))
}

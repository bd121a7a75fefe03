//! Rows of one score, a batch at a time. A call that refuses its input leaves the accumulator as it was.

mod merging;
#[cfg(feature = "loader")]
mod state_files;
#[cfg(feature = "loader")]
mod tables;

use std::io::{Read, Write};

use bineval_core::Batch;
use bineval_core::provenance::{Classes, Ledger, Provenance, Reading, Source};
use bineval_core::state::{Head, Reader};
use bineval_cpu::Isa;
use bineval_model::parameter::POSITIVE;
use bineval_model::{Backend, Cancellation, Error, ErrorKind, Report, Request, RunFacts, Unworded};

use crate::aggregator::{Aggregator, Origin, Setup};
use crate::capabilities::Purpose;
use crate::job::{Job, check_negated_scores};
use crate::{RunContext, usage_error};

pub struct Accumulator {
    /// As it was given, or taken over in a merge. The aggregator's job has what it leaves unsaid.
    request: Request,
    /// While it has no rows, a merge or the first weights may replace it.
    aggregator: Aggregator,
    is_named: bool,
    rows_dropped: u64,
    classes: Classes,
    sources: Ledger,
    /// Whether `sources` has a name for the rows that are added. A loaded copy needs one of its own.
    has_own_source: bool,
    /// Rows that a merge found on disk stay in the spill file of the accumulator that they came from.
    has_merged_spilled_rows: bool,
    #[cfg(feature = "loader")]
    state_files: state_files::StateFiles,
    /// The spill file has failed, so that some rows may be uncounted, or the name is not one that the request allows.
    failure: Option<Error>,
}

impl Accumulator {
    pub fn new(request: Request) -> Result<Self, Error> {
        let name = request.question.lower_is_positive.first().map_or("score", String::as_str);
        let job = Job::check(with_score(&request, name)?, Purpose::Metrics, false)?;
        Self::empty(request, job)
    }

    /// Reads a state of one score and no slices, to its end. What `request` leaves unsaid is taken from it.
    pub fn load(input: &mut dyn Read, request: Request, cancellation: &Cancellation) -> Result<Self, Error> {
        let mut reader = Reader::new(input)?;
        if reader.head.scores.len() != 1 {
            let scores = &reader.head.scores;
            return Err(usage_error(format!(
                "this state holds the scores {scores:?}, and an accumulator only one"
            )));
        }
        if reader.has_rows() && !reader.head.slices.is_empty() {
            let slices = reader.head.describe_slices();
            return Err(usage_error(format!("this state holds {slices}, and an accumulator no slices")));
        }
        let job = job_like(&request, &reader.head, &reader.head.scores[0])?;
        let mut loaded = Self::empty(request, job)?;
        loaded.rows_dropped = reader.head.rows_dropped;
        // A state of format 1 does not know its sources. A name of their own still keeps its rows from repeating later.
        let unknown =
            || Provenance { readings: vec![Reading::whole(Source::new_run())], ..Provenance::default() };
        let provenance = reader.provenance.take().unwrap_or_else(unknown);
        loaded.sources.add(0, &provenance.readings);
        if reader.has_rows() {
            // Without rows, its positive class would bind nothing.
            provenance.classes.check_merge(&loaded.classes)?;
            loaded.classes.merge(&provenance.classes);
            loaded.cancellable(cancellation, |aggregator| aggregator.add_state(reader))?;
        } else {
            reader.finish_empty()?;
        }
        Ok(loaded)
    }

    pub fn name(&self) -> &str {
        &self.head().scores[0]
    }

    /// A name that the request does not agree with makes every later call fail.
    pub fn rename(&mut self, score: String) {
        if let Err(error) = with_score(&self.request, &score) {
            self.failure = Some(error);
        }
        let mut job = Job::clone(&self.aggregator.setup.job);
        job.head.lower_is_positive = Vec::from_iter(job.is_negated(0).then(|| score.clone()));
        job.request.question.lower_is_positive.clone_from(&job.head.lower_is_positive);
        job.head.scores = vec![score];
        self.aggregator.setup = self.aggregator.setup.with_job(job);
        self.is_named = true;
    }

    pub fn rows(&self) -> u64 {
        self.aggregator.rows()
    }

    /// Adds all of the rows, or after an error none.
    pub fn add(&mut self, batch: Batch) -> Result<(), Error> {
        self.aggregator.setup.runtime.run(|| bineval_cpu::validate(batch, Isa::best()))?;
        self.expect_weights(batch.weights.is_some())?;
        self.change_counts(|aggregator| aggregator.add_arrays(&[batch]))?;
        self.name_own_rows(batch.labels.len() as u64);
        Ok(())
    }

    pub fn report(&mut self, cancellation: &Cancellation) -> Result<Unworded<Report>, Error> {
        let results = self.read_counts(cancellation, Aggregator::evaluations)?;
        let setup = &self.aggregator.setup;
        let warning = |label| format!("{POSITIVE} {label:?} never occurs, so every row read is negative");
        let facts = RunFacts {
            positive: self.classes.positive.clone(),
            adapter: setup.runtime.adapter().map(|(name, _)| name.to_owned()),
            rows: self.rows(),
            rows_dropped: self.rows_dropped,
            weighted: self.head().weighted,
            warnings: Vec::from_iter(self.classes.absent_positive().map(warning)),
            ..RunFacts::default()
        };
        Ok(facts.into_report(&setup.job.request, results))
    }

    pub fn save(&mut self, output: impl Write, cancellation: &Cancellation) -> Result<(), Error> {
        let classes = self.classes.clone();
        let readings = self.sources.readings().to_vec();
        let origin = Origin { classes: &classes, readings: &readings, rows_dropped: self.rows_dropped };
        self.read_counts(cancellation, |aggregator| aggregator.save_unsliced(output, origin))
    }

    /// Makes this usable in the child of a fork, which has none of its parent's threads.
    pub fn adopt(&mut self) -> Result<(), Error> {
        let parents = &self.aggregator.setup;
        if self.request.resources.backend == Backend::Gpu || self.uses_spill_file() {
            return Err(usage_error(
                "this accumulator shares a GPU or a spill file with the parent process: pickle it instead",
            ));
        }
        let setup = Setup::new(Job::clone(&parents.job), &RunContext::default())?;
        // The parent's threads are not here to be joined, or to work. The rows move, so as not to spill into its file.
        std::mem::forget(std::mem::replace(&mut self.aggregator.setup, setup.clone()));
        let mut adopted = Aggregator::new(setup)?;
        adopted.merge(&mut self.aggregator)?;
        self.aggregator = adopted;
        Ok(())
    }

    fn uses_spill_file(&self) -> bool {
        self.has_merged_spilled_rows || self.aggregator.setup.runtime.memory.spill_file_bytes() > 0
    }

    fn empty(request: Request, job: Job) -> Result<Self, Error> {
        #[cfg(feature = "loader")]
        bineval_loader::check(&request.columns)?;
        Ok(Self {
            #[cfg(feature = "loader")]
            classes: bineval_loader::requested_classes(&request.columns),
            #[cfg(not(feature = "loader"))]
            classes: Classes::default(),
            request,
            aggregator: Aggregator::new(Setup::new(job, &RunContext::default())?)?,
            is_named: false,
            rows_dropped: 0,
            sources: Ledger::default(),
            has_own_source: false,
            has_merged_spilled_rows: false,
            #[cfg(feature = "loader")]
            state_files: state_files::StateFiles::default(),
            failure: None,
        })
    }

    fn head(&self) -> &Head {
        &self.aggregator.setup.job.head
    }

    /// The first rows decide.
    fn expect_weights(&mut self, weighted: bool) -> Result<(), Error> {
        if self.head().weighted == weighted {
            return Ok(());
        }
        if self.rows() > 0 {
            return Err(bineval_core::Error::MixedWeighting.into());
        }
        let mut head = self.head().clone();
        head.weighted = weighted;
        let job = job_like(&self.request, &head, self.name())?;
        self.aggregator = Aggregator::new(self.aggregator.setup.with_job(job))?;
        Ok(())
    }

    /// The source is named only now, so that the copies of an empty accumulator can merge once they have rows.
    fn name_own_rows(&mut self, added_rows: u64) {
        if added_rows > 0 && !self.has_own_source {
            self.sources.add(0, &[Reading::whole(Source::new_run())]);
            self.has_own_source = true;
        }
    }

    /// Every step that could lose rows goes through here. None can be cancelled, so that none is left half done.
    fn change_counts<T>(
        &mut self,
        change: impl FnOnce(&mut Aggregator) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if let Some(failure) = &self.failure {
            return Err(failure.clone());
        }
        let outcome = change(&mut self.aggregator);
        self.failure = outcome.as_ref().err().filter(|error| error.kind() == ErrorKind::Resource).cloned();
        outcome
    }

    fn read_counts<T>(
        &mut self,
        cancellation: &Cancellation,
        read: impl FnOnce(&mut Aggregator) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.change_counts(Aggregator::flush)?;
        self.cancellable(cancellation, read)
    }

    fn cancellable<T>(&mut self, cancellation: &Cancellation, work: impl FnOnce(&mut Aggregator) -> T) -> T {
        self.aggregator.setup.cancellation = cancellation.clone();
        let outcome = work(&mut self.aggregator);
        self.aggregator.setup.cancellation = Cancellation::default();
        outcome
    }
}

/// The request's question and resources for one score. Its columns only say how tables are read.
fn with_score(request: &Request, score: &str) -> Result<Request, Error> {
    let mut request = Request { columns: Default::default(), ..request.clone() };
    request.columns.scores = vec![score.to_owned()];
    // One request may serve the accumulators of several scores.
    if request.question.lower_is_positive.iter().any(|name| name == score) {
        request.question.lower_is_positive = vec![score.to_owned()];
    }
    check_negated_scores(&request).map(|()| request)
}

/// The job of `request` for rows like those that `counted` describes, without their slices.
fn job_like(request: &Request, counted: &Head, score: &str) -> Result<Job, Error> {
    let mut counted = counted.clone();
    counted.slices.clear();
    counted.lower_is_positive =
        Vec::from_iter(counted.is_negated(&counted.scores[0]).then(|| score.to_owned()));
    Job::for_state(with_score(request, score)?, Purpose::Metrics, &counted)
}

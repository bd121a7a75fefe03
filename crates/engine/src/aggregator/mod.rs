//! The one stateful value of an evaluation: it takes rows and saved states, merges, answers and saves.
//!
//! Files, arrays, accumulators and the tasks of a cluster all feed one.

mod answers;
mod column;
mod deferred;
#[cfg(feature = "loader")]
mod joint;
mod kept;
mod pairs;
mod reuse;
mod scores;
mod setup;
mod slices;
#[cfg(feature = "loader")]
mod sweeps;
mod trials;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::memory::{Consumer, Reservation};
use bineval_core::{Batch, KeyedRows, OwnedBatch};
use bineval_model::{Error, Method};

pub(crate) use self::column::Subject;
#[cfg(feature = "loader")]
pub(crate) use self::joint::JointRows;
pub(crate) use self::pairs::PairStore;
pub(crate) use self::scores::{Origin, ScoreStore};
pub(crate) use self::setup::Setup;
#[cfg(feature = "loader")]
pub(crate) use self::sweeps::{PointStore, SpillablePoints, of_large_slices, with_verdict};
pub(crate) use self::trials::rows_written_out;
use crate::counter::StateReader;
use crate::job::Job;

/// Up to here, one thread sorts the rows in less time than pages take to make.
pub(crate) const FEW_ROWS: usize = 1 << 16;

/// What one result takes with a single threshold, with its slice's name, as measured.
const RESULT_BYTES: usize = 2300;
/// What one result takes where rows are kept. Such results pass through two lists, and have differences in a comparison.
const KEPT_RESULT_BYTES: usize = 6000;
const THRESHOLD_BYTES: usize = size_of::<bineval_model::Point>();
/// With its half of the differences at an operating point.
const KEPT_POINT_BYTES: usize = 1500;

pub(crate) struct Aggregator<S = ScoreStore> {
    pub(crate) setup: Setup,
    store: S,
    rows: AtomicU64,
    /// `None` while it is idle.
    buffers: Option<Reservation>,
    /// It grows as slices are met, so that rows spill in time to leave room for them.
    results: Reservation,
}

/// How an aggregator keeps its rows. It takes them from many threads at once.
pub(crate) trait Store: Sized + Send + Sync {
    fn new(setup: &Setup) -> Result<Self, Error>;

    fn add_rows(&self, rows: KeyedRows, setup: &Setup) -> Result<(), Error>;

    /// Refuses saved states if the job needs what they do not hold.
    fn check_takes_states(job: &Job) -> Result<(), Error>;

    /// Reads the sections of a state whose head agrees with the job's, and returns its number of rows.
    fn add_state(&self, reader: &mut StateReader, setup: &Setup) -> Result<u64, Error>;
}

impl<S: Store> Aggregator<S> {
    pub(crate) fn new(setup: Setup) -> Result<Self, Error> {
        Ok(Self {
            store: S::new(&setup)?,
            rows: AtomicU64::new(0),
            buffers: Some(setup.runtime.reserve_buffers(&setup.job)),
            results: setup.runtime.memory.reserve(Consumer::Unspillable, 0),
            setup,
        })
    }

    pub(crate) fn rows(&self) -> u64 {
        self.rows.load(Relaxed)
    }

    #[cfg(feature = "loader")]
    pub(crate) fn into_store(self) -> S {
        self.store
    }

    /// Takes valid rows on the calling thread.
    pub(crate) fn add_rows(&self, rows: KeyedRows) -> Result<(), Error> {
        let job = &self.setup.job;
        if job.settings.has_trials && rows.batches.first().is_some_and(|batch| batch.weights.is_none()) {
            return trials::with_one_trial_each(rows, |rows| self.orient_and_add_rows(rows));
        }
        self.orient_and_add_rows(rows)
    }

    fn orient_and_add_rows(&self, rows: KeyedRows) -> Result<(), Error> {
        let job = &self.setup.job;
        if job.head.lower_is_positive.is_empty() {
            return self.add_oriented_rows(rows);
        }
        let columns = rows.batches.iter().enumerate();
        let negated =
            columns.map(|(column, &batch)| job.is_negated(column).then(|| OwnedBatch::negated(batch)));
        let negated = Vec::from_iter(negated);
        let batches = negated
            .iter()
            .zip(rows.batches)
            .map(|(own, &batch)| own.as_ref().map_or(batch, OwnedBatch::batch));
        self.add_oriented_rows(KeyedRows { batches: &Vec::from_iter(batches), ..rows })
    }

    /// Takes rows whose higher scores are the positive ones.
    fn add_oriented_rows(&self, rows: KeyedRows) -> Result<(), Error> {
        self.store.add_rows(rows, &self.setup)?;
        if let Some(observe) = &self.setup.row_observer {
            observe(rows, &self.setup.job)?;
        }
        self.note_rows(rows_written_out(rows, self.setup.job.head.weighted));
        Ok(())
    }

    /// Takes valid columns of any length, one for each score.
    pub(crate) fn add_arrays(&self, batches: &[Batch]) -> Result<(), Error> {
        let add = |batches: &[Batch]| {
            self.setup.cancellation.check()?;
            self.add_rows(KeyedRows { batches, ..KeyedRows::default() })
        };
        if self.setup.has_few_rows {
            return add(batches);
        }
        self.setup
            .runtime
            .run(|| bineval_cpu::for_each_stripe_of_all(batches, self.setup.runtime.stripe_rows(), add))
    }

    /// Takes a state that has rows, to its end. After an error the counts are useless.
    pub(crate) fn add_state(&self, mut reader: StateReader) -> Result<(), Error> {
        let mut offered = reader.head.clone();
        if offered.method == Method::Exact {
            // Exact scores can be negated as they are read, though not merely because an earlier state's were.
            offered.lower_is_positive.extend_from_slice(&self.setup.job.asked_to_negate);
        }
        self.setup.job.head.check_merge(&offered)?;
        self.setup.job.head.check_slicings(&offered, self.setup.has_chosen_slicings)?;
        let rows = self.store.add_state(&mut reader, &self.setup)?;
        reader.finish()?;
        self.note_rows(rows);
        Ok(())
    }

    fn note_rows(&self, rows: u64) {
        self.rows.fetch_add(rows, Relaxed);
        let job = &self.setup.job;
        if job.has_slices() {
            let keeps_rows = job.has_clusters() || job.purpose.is_comparison();
            let points = job.settings.thresholds.len() + job.settings.at.len();
            let bytes_per_result = match keeps_rows {
                true => KEPT_RESULT_BYTES + KEPT_POINT_BYTES * points,
                false => RESULT_BYTES + THRESHOLD_BYTES * points,
            };
            self.results.grow_to(self.setup.slice_index.count() * job.models() * bytes_per_result);
        }
    }
}

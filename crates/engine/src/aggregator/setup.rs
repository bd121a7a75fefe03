//! What an aggregator and its stores work with, beside the rows.

use std::sync::Arc;

use bineval_core::{KeyedRows, SliceIndex};
use bineval_cpu::{Evaluator, Isa, Workspace};
use bineval_model::{Cancellation, Error};

use crate::job::Job;
use crate::runtime::{RunContext, Runtime};

pub(crate) type RowObserver = Arc<dyn Fn(KeyedRows, &Job) -> Result<(), Error> + Send + Sync>;

#[derive(Clone)]
pub(crate) struct Setup {
    pub(crate) job: Arc<Job>,
    pub(crate) runtime: Arc<Runtime>,
    pub(crate) slice_index: Arc<SliceIndex>,
    pub(crate) cancellation: Cancellation,
    /// All the rows are known to be in memory, and to number at most [`super::FEW_ROWS`].
    pub(crate) has_few_rows: bool,
    /// The request names its slicings, or asks for none. So a state may have others, which are left out.
    pub(crate) has_chosen_slicings: bool,
    /// It is shown every row too, with higher scores as the positive ones.
    pub(crate) row_observer: Option<RowObserver>,
}

impl Setup {
    pub(crate) fn new(job: Job, context: &RunContext) -> Result<Self, Error> {
        let runtime = Arc::new(Runtime::open(&job, context)?);
        Ok(Self { cancellation: context.cancellation.clone(), ..Self::on(runtime, job) })
    }

    pub(crate) fn on(runtime: Arc<Runtime>, job: Job) -> Self {
        Self {
            runtime,
            slice_index: Arc::new(SliceIndex::new(job.request.columns.max_slices)),
            cancellation: Cancellation::default(),
            has_few_rows: false,
            has_chosen_slicings: job.has_slices() || job.request.columns.no_slices,
            row_observer: None,
            job: Arc::new(job),
        }
    }

    /// For a run of just so many rows.
    pub(crate) fn for_rows_in_memory(self, rows: usize) -> Self {
        Self { has_few_rows: rows <= super::FEW_ROWS, ..self }
    }

    /// The same threads and memory, for a job that has learnt more of its rows.
    pub(crate) fn with_job(&self, job: Job) -> Self {
        Self { job: Arc::new(job), ..self.clone() }
    }

    pub(crate) fn evaluator(&self) -> Evaluator<'_> {
        Evaluator::new(&self.job.settings, Isa::best(), self.cancellation.clone())
    }

    pub(crate) fn workspace(&self) -> Workspace {
        Workspace { pool: self.runtime.memory.clone(), cancellation: self.cancellation.clone() }
    }

    /// Puts results, each with the number of its slice, in the order of a report.
    pub(super) fn in_order<T>(&self, mut results: Vec<(usize, T)>) -> impl Iterator<Item = T> + use<T> {
        let order = self.slice_index.order();
        let mut places = vec![0; order.len()];
        for (place, number) in order.into_iter().enumerate() {
            places[number] = place;
        }
        results.sort_by_cached_key(|&(number, _)| places[number]);
        results.into_iter().map(|(_, result)| result)
    }
}

//! Passes what the loader reads to an aggregator, rows and saved states alike.

use std::io::Read;
use std::sync::OnceLock;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use bineval_core::provenance::{Classes, Provenance};
use bineval_core::state::{Head, Reader};
use bineval_core::{KeyedRows, SliceIndex};
use bineval_loader::Sink;
use bineval_model::Error;
use bineval_model::parameter::{POSITIVE, THRESHOLD};
use bineval_model::request::{OnProgress, progress};

use crate::aggregator::{Aggregator, Setup, Store};
use crate::job::Job;
use crate::usage_error;

pub(crate) struct AggregatorSink<S> {
    setup: Setup,
    /// With no columns named, only states can be read, and the first with rows says what they hold.
    aggregator: OnceLock<Aggregator<S>>,
    on_progress: Option<OnProgress>,
    rows_dropped_by_states: AtomicU64,
    has_read_rows: AtomicBool,
    has_read_states: AtomicBool,
    /// One that a binned state has, and the job has not.
    lost_threshold: OnceLock<f64>,
}

impl<S: Store> AggregatorSink<S> {
    pub(crate) fn new(setup: Setup, on_progress: Option<OnProgress>) -> Result<Self, Error> {
        let are_columns_named = setup.job.request.columns.are_named();
        Ok(Self {
            aggregator: if are_columns_named {
                Aggregator::new(setup.clone())?.into()
            } else {
                OnceLock::new()
            },
            setup,
            on_progress,
            rows_dropped_by_states: AtomicU64::new(0),
            has_read_rows: AtomicBool::new(false),
            has_read_states: AtomicBool::new(false),
            lost_threshold: OnceLock::new(),
        })
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let columns = &self.setup.job.request.columns;
        let mut warnings = Vec::new();
        if columns.positive.is_some() && !self.has_read_rows.load(Relaxed) {
            warnings.push(format!("{POSITIVE} has no effect on saved states, whose classes are settled"));
        }
        if let Some(lost) = self.lost_threshold.get().filter(|_| columns.save_state.is_some()) {
            warnings.push(format!(
                "an input state has the threshold {lost:?}, and the new one will not: name each to keep with {THRESHOLD}"
            ));
        }
        warnings
    }

    pub(super) fn has_read_states(&self) -> bool {
        self.has_read_states.load(Relaxed)
    }

    pub(crate) fn rows_dropped_by_states(&self) -> u64 {
        self.rows_dropped_by_states.load(Relaxed)
    }

    pub(crate) fn into_aggregator(self) -> Option<Aggregator<S>> {
        self.aggregator.into_inner()
    }

    fn aggregator_for(&self, state: &Head) -> Result<&Aggregator<S>, Error> {
        if let Some(aggregator) = self.aggregator.get() {
            return Ok(aggregator);
        }
        let job = Job::for_state(self.setup.job.request.clone(), self.setup.job.purpose, state)?;
        let aggregator = Aggregator::new(self.setup.with_job(job))?;
        Ok(self.aggregator.get_or_init(|| aggregator))
    }

    fn report_progress(&self, aggregator: &Aggregator<S>, share: Option<f64>) {
        if let Some(report) = &self.on_progress {
            report(progress(aggregator.rows(), share));
        }
    }
}

impl<S: Store> Sink for AggregatorSink<S> {
    fn slice_index(&self) -> &SliceIndex {
        &self.setup.slice_index
    }

    fn take_rows(&self, rows: KeyedRows, share: Option<f64>) -> Result<(), Error> {
        let aggregator = self
            .aggregator
            .get()
            .ok_or_else(|| usage_error("rows were read although no columns are named"))?;
        aggregator.add_rows(rows)?;
        self.has_read_rows.store(true, Relaxed);
        self.report_progress(aggregator, share);
        Ok(())
    }

    fn take_state(&self, input: &mut dyn Read, share: Option<f64>) -> Result<Option<Provenance>, Error> {
        S::check_takes_states(&self.setup.job)?;
        let mut reader = Reader::new(input)?;
        self.has_read_states.store(true, Relaxed);
        let provenance = reader.provenance.take();
        self.rows_dropped_by_states.fetch_add(reader.head.rows_dropped, Relaxed);
        if !reader.has_rows() {
            reader.finish_empty()?;
            // Without rows, its positive class binds nothing.
            return Ok(provenance.map(|provenance| Provenance { classes: Classes::default(), ..provenance }));
        }
        let aggregator = self.aggregator_for(&reader.head)?;
        let kept = aggregator.setup.job.head.thresholds();
        if let Some(lost) = reader.head.thresholds().into_iter().find(|threshold| !kept.contains(threshold)) {
            self.lost_threshold.get_or_init(|| lost);
        }
        aggregator.add_state(reader)?;
        self.report_progress(aggregator, share);
        Ok(provenance)
    }

    fn knows_its_columns(&self) -> bool {
        self.aggregator.get().is_some()
    }
}

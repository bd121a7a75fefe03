//! Takes what the loader reads, rows and saved states alike, and finds the columns that they belong to.

use std::io::Read;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use bineval_core::SliceIndex;
use bineval_core::provenance::{Classes, Provenance};
use bineval_core::state::{Head, Reader};
use bineval_loader::{Rows, Sink, SinkError};

use super::columns::{Columns, Keeping};
use crate::resources::Resources;
use crate::{Error, Files, Options, Progress};

pub(super) struct Intake<'a> {
    files: &'a Files,
    options: &'a Options,
    resources: &'a Resources,
    slice_index: &'a SliceIndex,
    keeping: Keeping,
    /// With no columns named, only states can be read, and the first with rows says what they hold.
    columns: OnceLock<Columns<'a>>,
    rows: AtomicU64,
    rows_dropped: AtomicU64,
    has_read_data: AtomicBool,
    lost_threshold: OnceLock<f64>,
}

impl<'a> Intake<'a> {
    pub(super) fn new(
        files: &'a Files,
        options: &'a Options,
        resources: &'a Resources,
        slice_index: &'a SliceIndex,
        keeping: Keeping,
    ) -> Result<Self, Error> {
        let intake = Self {
            files,
            options,
            resources,
            slice_index,
            keeping,
            columns: OnceLock::new(),
            rows: AtomicU64::new(0),
            rows_dropped: AtomicU64::new(0),
            has_read_data: AtomicBool::new(false),
            lost_threshold: OnceLock::new(),
        };
        if files.request.names_columns() {
            intake.columns_for(None)?;
        }
        Ok(intake)
    }

    pub(super) fn warnings(&self) -> Vec<String> {
        let is_positive_unused = self.files.request.positive.is_some() && !self.has_read_data.load(Relaxed);
        let positive = is_positive_unused
            .then(|| "--positive has no effect on saved states, whose classes are settled".to_owned());
        let lost = self.lost_threshold.get().filter(|_| self.files.state_path.is_some());
        let lost = lost.map(|lost| format!("an input state has the threshold {lost:?}, and the new one will not: name each to keep with --threshold"));
        positive.into_iter().chain(lost).collect()
    }

    /// The columns, their number of rows, and how many rows the states among the inputs had dropped.
    pub(super) fn finish(self) -> (Option<Columns<'a>>, u64, u64) {
        (self.columns.into_inner(), self.rows.into_inner(), self.rows_dropped.into_inner())
    }

    /// What the request leaves unsaid is taken from `state`.
    fn columns_for(&self, state: Option<&Head>) -> Result<&Columns<'a>, Error> {
        if let Some(columns) = self.columns.get() {
            return Ok(columns);
        }
        let request = &self.files.request;
        let options = state.map_or_else(|| self.options.clone(), |state| self.options.completed_by(state));
        let scores =
            state.filter(|_| request.scores.is_empty()).map_or(&request.scores, |state| &state.scores);
        let mut head = options
            .head(scores.clone(), request.weight.is_some() || state.is_some_and(|state| state.weighted));
        head.slices = state
            .filter(|_| request.slicings.is_empty())
            .map_or(&request.slicings, |state| &state.slices)
            .clone();
        let columns = Columns::new(options, head, (request, self.keeping), self.slice_index, self.resources)?;
        Ok(self.columns.get_or_init(|| columns))
    }

    fn advance(&self, rows: u64, share: Option<f64>) {
        let rows = rows + self.rows.fetch_add(rows, Relaxed);
        self.files.on_progress.iter().for_each(|report| report(Progress { rows, share }));
    }
}

impl Sink for Intake<'_> {
    fn take_rows(&self, rows: &Rows, share: Option<f64>) -> Result<(), SinkError> {
        self.columns.get().ok_or("rows were read although no columns are named")?.add_rows(rows)?;
        self.has_read_data.store(true, Relaxed);
        self.advance(rows.count() as u64, share);
        Ok(())
    }

    fn take_state(&self, input: &mut dyn Read, share: Option<f64>) -> Result<Option<Provenance>, SinkError> {
        if self.keeping == Keeping::Pairs {
            return Err(
                "compare needs rows, and this is a saved state, which does not pair one score with the other"
                    .into(),
            );
        }
        if self.files.request.user.is_some() {
            return Err("--gauc needs rows, and this is a saved state".into());
        }
        let mut reader = Reader::new(input)?;
        let state = reader.head.clone();
        let provenance = reader.provenance.take();
        self.rows_dropped.fetch_add(state.rows_dropped, Relaxed);
        if !reader.has_rows() {
            reader.finish_empty()?;
            // Without rows, its positive class binds nothing.
            return Ok(provenance.map(|provenance| Provenance { classes: Classes::default(), ..provenance }));
        }
        let columns = self.columns_for(Some(&state))?;
        columns.head.check_merge(&state)?;
        let kept = columns.head.thresholds();
        if let Some(lost) = state.thresholds().into_iter().find(|threshold| !kept.contains(threshold)) {
            self.lost_threshold.get_or_init(|| lost);
        }
        let rows = columns.add_state(reader)?;
        self.advance(rows, share);
        Ok(provenance)
    }

    fn knows_its_columns(&self) -> bool {
        self.columns.get().is_some()
    }
}

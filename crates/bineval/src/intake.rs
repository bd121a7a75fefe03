//! Takes what the loader reads, rows and saved states alike, into an engine for each score.

use std::io::{Read, Write};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use bineval_core::state::{Head, Reader, Writer};
use bineval_loader::{Rows, Sink, SinkError};

use crate::engine::Engine;
use crate::resources::Resources;
use crate::{Error, Evaluation, Files, Options, Progress};

pub(crate) struct Intake<'a> {
    files: &'a Files,
    options: &'a Options,
    resources: &'a Resources,
    /// With no columns named, only states can be read, and the first says what they hold.
    columns: OnceLock<Columns>,
    rows: AtomicU64,
    rows_dropped: AtomicU64,
    has_read_data: AtomicBool,
    lost_threshold: OnceLock<f64>,
}

pub(crate) struct Columns {
    pub(crate) options: Options,
    pub(crate) head: Head,
    engines: Vec<Engine>,
}

impl<'a> Intake<'a> {
    pub(crate) fn new(
        files: &'a Files,
        options: &'a Options,
        resources: &'a Resources,
    ) -> Result<Self, Error> {
        let (request, columns) = (&files.request, OnceLock::new());
        if request.names_columns() {
            let named =
                Columns::new(options.clone(), request.scores.clone(), request.weight.is_some(), resources)?;
            columns.get_or_init(|| named);
        }
        Ok(Self {
            files,
            options,
            resources,
            columns,
            rows: AtomicU64::new(0),
            rows_dropped: AtomicU64::new(0),
            has_read_data: AtomicBool::new(false),
            lost_threshold: OnceLock::new(),
        })
    }

    pub(crate) fn warnings(&self) -> Vec<String> {
        let is_positive_unused = self.files.request.positive.is_some() && !self.has_read_data.load(Relaxed);
        let positive = is_positive_unused
            .then(|| "--positive has no effect on saved states, whose classes are settled".to_owned());
        let lost = self.lost_threshold.get().filter(|_| self.files.state_path.is_some());
        let lost = lost.map(|lost| format!("an input state has the threshold {lost:?}, and the new one will not: name each to keep with --threshold"));
        positive.into_iter().chain(lost).collect()
    }

    /// The columns if they have rows, and how many rows the states among the inputs had dropped.
    pub(crate) fn finish(self) -> (Option<Columns>, u64) {
        (self.columns.into_inner().filter(|_| self.rows.load(Relaxed) > 0), self.rows_dropped.into_inner())
    }

    fn columns_for(&self, state: &Head) -> Result<&Columns, Error> {
        if let Some(columns) = self.columns.get() {
            return Ok(columns);
        }
        let request = &self.files.request;
        let scores = if request.scores.is_empty() { &state.scores } else { &request.scores };
        let weighted = state.weighted || request.weight.is_some();
        let columns =
            Columns::new(self.options.completed_by(state), scores.clone(), weighted, self.resources)?;
        Ok(self.columns.get_or_init(|| columns))
    }

    fn advance(&self, rows: u64, share: Option<f64>) {
        let rows = rows + self.rows.fetch_add(rows, Relaxed);
        self.files.on_progress.iter().for_each(|report| report(Progress { rows, share }));
    }
}

impl Sink for Intake<'_> {
    fn take_rows(&self, rows: &Rows, share: Option<f64>) -> Result<(), SinkError> {
        let engines = &self.columns.get().ok_or("rows were read although no columns are named")?.engines;
        engines.iter().zip(rows.batches()).try_for_each(|(engine, batch)| engine.count(batch))?;
        self.has_read_data.store(true, Relaxed);
        self.advance(rows.count() as u64, share);
        Ok(())
    }

    fn take_state(&self, input: &mut dyn Read, share: Option<f64>) -> Result<(), SinkError> {
        let mut reader = Reader::new(input)?;
        let state = reader.head.clone();
        let columns = self.columns_for(&state)?;
        columns.head.check_merge(&state)?;
        let kept = columns.head.thresholds();
        if let Some(lost) = state.thresholds().into_iter().find(|threshold| !kept.contains(threshold)) {
            self.lost_threshold.get_or_init(|| lost);
        }
        // The state may hold its scores in another order, and one name twice.
        let mut unfilled: Vec<_> = columns.head.scores.iter().zip(&columns.engines).collect();
        let mut rows = 0;
        for score in &state.scores {
            let place = unfilled.iter().position(|(name, _)| *name == score).ok_or("the scores differ")?;
            rows = unfilled.remove(place).1.load(&mut reader, score, self.resources)?.rows();
        }
        reader.finish()?;
        self.rows_dropped.fetch_add(state.rows_dropped, Relaxed);
        self.advance(rows, share);
        Ok(())
    }
}

impl Columns {
    fn new(
        options: Options,
        scores: Vec<String>,
        weighted: bool,
        resources: &Resources,
    ) -> Result<Self, Error> {
        let engines =
            scores.iter().map(|_| Engine::new(&options, resources, resources.budget(scores.len()), weighted));
        Ok(Self {
            engines: engines.collect::<Result<_, _>>()?,
            head: options.head(scores, weighted),
            options,
        })
    }

    pub(crate) fn evaluate(&mut self) -> Result<Vec<Evaluation>, Error> {
        let named = self.engines.iter_mut().zip(&self.head.scores);
        named.map(|(engine, score)| engine.evaluate(score, &self.options.settings)).collect()
    }

    pub(crate) fn save(&mut self, output: impl Write, resources: &Resources) -> Result<(), Error> {
        let mut writer = Writer::new(output, &self.head).map_err(Error::new)?;
        for (engine, score) in self.engines.iter_mut().zip(&self.head.scores) {
            engine.save(&mut writer, score, resources)?;
        }
        writer.finish().map_err(Error::new)
    }
}

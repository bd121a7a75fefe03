//! The read of all the inputs into an aggregator, and the head of the report that follows from it.

use std::path::PathBuf;

use bineval_core::provenance::Provenance;
use bineval_loader::Input;
use bineval_model::location::shown;
use bineval_model::parameter::{BACKEND_CPU, WHERE};
use bineval_model::request::Columns;
use bineval_model::{Error, ErrorKind, Report, Results, RunFacts, Unworded};

use super::sink::AggregatorSink;
use crate::RunContext;
use crate::aggregator::{Aggregator, Origin, Setup, Store};
use crate::job::Job;
use crate::state_file::StateFile;

/// What a read found beside its counts.
pub(super) struct FinishedRead {
    pub(super) setup: Setup,
    pub(super) facts: RunFacts,
    pub(super) provenance: Provenance,
    pub(super) has_states: bool,
    state_file: Option<StateFile>,
}

/// The aggregator has at least one row.
pub(super) fn read<S: Store>(
    input: &Input,
    job: Job,
    context: &RunContext,
) -> Result<(Aggregator<S>, FinishedRead), Error> {
    read_with(input, Setup::new(job, context)?, context)
}

pub(super) fn read_with<S: Store>(
    input: &Input,
    mut setup: Setup,
    context: &RunContext,
) -> Result<(Aggregator<S>, FinishedRead), Error> {
    if let Input::Table(table) = input {
        setup = setup.for_rows_in_memory(table.rows());
    }
    let columns = &setup.job.request.columns;
    let state_file = columns
        .save_state
        .as_deref()
        .map(|path| StateFile::begin(path, input.paths(), &setup.job.request, &setup.cancellation))
        .transpose()?;
    let sink = AggregatorSink::<S>::new(setup.clone(), context.on_progress.clone())?;
    let options = setup.runtime.read_options(&setup.job, &setup.cancellation);
    let (mut summary, provenance) = setup.runtime.run(|| bineval_loader::load(input, &options, &sink))?;
    summary.warnings.extend(sink.warnings());
    let rows_dropped = summary.rows_dropped + sink.rows_dropped_by_states();
    let has_states = sink.has_read_states();
    let aggregator = sink.into_aggregator().filter(|aggregator| aggregator.rows() > 0);
    let aggregator = aggregator.ok_or_else(|| no_rows(input.paths(), columns, summary.rows_dropped))?;
    if let Some(state_file) = &state_file {
        state_file.check_keeps_slicings(summary.states(), &aggregator.setup.job.head)?;
    }
    let facts = RunFacts {
        inputs: input.paths().to_vec(),
        tables: summary.tables,
        positive: provenance.classes.positive.clone(),
        adapter: setup.runtime.adapter().map(|(name, _)| name.to_owned()),
        files: summary.files,
        rows: aggregator.rows(),
        rows_dropped,
        join: summary.join,
        weighted: aggregator.setup.job.reports_weights(),
        warnings: summary.warnings,
    };
    let read = FinishedRead { setup: aggregator.setup.clone(), facts, provenance, has_states, state_file };
    Ok((aggregator, read))
}

impl FinishedRead {
    /// The state is saved last, so that a run that fails can be repeated without counting its inputs twice.
    pub(super) fn save_and_report<T>(
        mut self,
        mut aggregator: Aggregator,
        results: Results<T>,
    ) -> Result<Unworded<Report<T>>, Error> {
        if let Some(state_file) = self.state_file.take() {
            let Provenance { classes, readings } = &self.provenance;
            let origin = Origin { classes, readings, rows_dropped: self.facts.rows_dropped };
            state_file.write(|output| aggregator.save(output, origin))?;
        }
        Ok(self.report(results))
    }

    pub(super) fn report<T>(mut self, results: Results<T>) -> Unworded<Report<T>> {
        let runtime = &self.setup.runtime;
        if let Some((name, true)) = runtime.adapter() {
            self.facts.warnings.push(format!("the adapter {name} is software, so {BACKEND_CPU} is faster"));
        }
        self.facts.warnings.extend(runtime.memory_warning());
        self.facts.into_report(&self.setup.job.request, results)
    }
}

pub(crate) fn no_rows(paths: &[PathBuf], columns: &Columns, rows_dropped: u64) -> Error {
    let cause = match (rows_dropped, columns.filters.is_empty()) {
        (0, true) => String::new(),
        (0, false) => format!(": none meets the {WHERE} conditions"),
        (dropped, _) => format!(": all {dropped} have a missing value"),
    };
    let error = Error::new(ErrorKind::Data, format!("{}{cause}", bineval_core::Error::NoRows));
    match paths {
        [only] => error.context(shown(only)),
        _ => error,
    }
}

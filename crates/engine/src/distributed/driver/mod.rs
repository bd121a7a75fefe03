//! The driver. It holds something for each section and each reducer, and nothing for a row.

mod bulk;
mod folds;
mod gauc;
mod results;
mod rows;
mod run;
mod start;
mod state;
mod sweeps;

use std::path::PathBuf;

use bineval_loader::ReadOptions;
use bineval_model::request::Resources;
use bineval_model::{
    Choice, Comparison, Curve, CurveKind, Error, Evaluation, Goal, Report, Request, Results, RunFacts,
    Unworded,
};

use self::run::{DistributedRun, Stop};
use super::Cluster;
use super::job::Ask;
use crate::RunContext;
use crate::aggregator::Setup;
use crate::inputs::no_rows;
use crate::state_file::StateFile;

/// It is `None` if the cluster computed some rows again and got others. Nothing is saved then, so it can be asked anew.
pub type Outcome<T> = Result<Option<Unworded<Report<T>>>, Error>;

/// Where the rows are, and who works on them.
pub struct Venue<'a> {
    pub cluster: &'a mut dyn Cluster,
    /// Empty for the cluster's own table.
    pub paths: &'a [PathBuf],
    /// The most tasks of a step after the first.
    pub reducers: Option<usize>,
}

pub fn evaluate(venue: Venue, request: Request) -> Outcome<Evaluation> {
    answer(venue, request, Ask::Evaluations, results::evaluations)
}

pub fn compare(venue: Venue, request: Request) -> Outcome<Comparison> {
    answer(venue, request, Ask::Comparisons, results::comparisons)
}

pub fn find_thresholds(venue: Venue, request: Request, goal: &Goal) -> Outcome<Choice> {
    answer(venue, request, Ask::Thresholds(goal.clone()), results::choices)
}

/// `most_points` is `None` for all of them.
pub fn trace_curves(
    venue: Venue,
    request: Request,
    kind: CurveKind,
    most_points: Option<usize>,
) -> Outcome<Curve> {
    answer(venue, request, Ask::Curves(kind, most_points), |run| results::curves(run, kind, most_points))
}

fn answer<T>(
    Venue { cluster, paths, reducers }: Venue,
    request: Request,
    ask: Ask,
    results: impl FnOnce(&mut DistributedRun) -> Result<Results<T>, Stop>,
) -> Outcome<T> {
    let (mut job, target) = ask.check(request)?;
    let request = job.request.clone();
    // The resources that were named are those of a task.
    job.request.resources = Resources { threads: Some(1), ..Resources::default() };
    let setup = Setup::new(job, &RunContext::default())?;
    let columns = &request.columns;
    let state_file = columns
        .save_state
        .as_deref()
        .map(|path| StateFile::begin(path, paths, &request, &setup.cancellation))
        .transpose()?;

    let (counted, mut summary) = start::count(cluster, &ask, &setup.job, paths)?;
    let provenance = summary.read.conclude(&ReadOptions::of(&request))?;
    let rows = summary.wholes.first().map_or(0, |whole| whole.rows());
    if rows == 0 {
        return Err(no_rows(paths, columns, summary.read.rows_dropped));
    }
    if let Some(state_file) = &state_file {
        state_file.check_keeps_slicings(summary.read.states(), &setup.job.head)?;
    }
    let weighted = setup.job.reports_weights();
    let work = || {
        let mut run = start::lay_out(cluster, ask, (setup, target), (counted, &summary), reducers)?;
        let results = results(&mut run)?;
        // The state is saved last, so that a run that fails can be repeated without counting its inputs twice.
        if let Some(state_file) = state_file {
            state::save(&mut run, state_file, &provenance, summary.read.rows_dropped)?;
        }
        Ok(results)
    };
    let results = match work() {
        Ok(results) => results,
        Err(Stop::RowsChanged) => return Ok(None),
        Err(Stop::Failed(error)) => return Err(error),
    };
    let facts = RunFacts {
        inputs: paths.to_vec(),
        tables: summary.read.tables,
        positive: provenance.classes.positive,
        adapter: None,
        files: summary.read.files,
        rows,
        rows_dropped: summary.read.rows_dropped,
        join: None,
        weighted,
        warnings: summary.read.warnings,
    };
    Ok(Some(facts.into_report(&request, results)))
}

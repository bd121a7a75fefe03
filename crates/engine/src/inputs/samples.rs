//! One model on two samples. Each is read and evaluated by itself, and no row may be in both.

use std::collections::HashMap;
use std::io::Read;
use std::sync::Arc;

use bineval_core::provenance::{Ledger, Provenance};
use bineval_core::{KeyedRows, SliceIndex};
use bineval_loader::{Batches, Input, Sink};
use bineval_model::parameter::{AGAINST, AGAINST_WHERE, JOIN, WHERE};
use bineval_model::request::Columns;
use bineval_model::{
    Comparison, Deltas, Error, Evaluation, JoinCounts, Reference, Report, Review, Slice, Unworded,
    comparison, one_sided_comparison,
};

use super::read::{FinishedRead, read_with};
use crate::aggregator::{JointRows, ScoreStore, Setup};
use crate::job::{DEFAULT_LEVEL, Job};
use crate::{RunContext, usage_error};

const BASELINE: usize = 0;
const CANDIDATE: usize = 1;

/// The results of one score on one sample.
type BySlice = HashMap<Slice, Evaluation>;

/// `input` has the candidate's sample.
pub(super) fn compare(
    input: &Input,
    job: Job,
    context: &RunContext,
) -> Result<Unworded<Report<Comparison>>, Error> {
    let columns = &job.request.columns;
    let shares_input = columns.against.is_empty();
    let own_paths = joined_like(Input::Paths(columns.against.clone()), input, columns)?;
    let against = if shares_input { input } else { &own_paths };
    if input.is_read_once() && against.is_read_once() && (shares_input || !input.paths().is_empty()) {
        let source = if input.paths().is_empty() { "this stream" } else { "standard input" };
        return Err(usage_error(format!("{source} can be read only once, so it cannot hold both samples")));
    }
    let setup = Setup::new(job, context)?;
    let joint_scores = if setup.job.has_clusters() { setup.job.head.scores.len() } else { 0 };
    let joint = Arc::new(Vec::from_iter((0..joint_scores).map(|_| JointRows::new(&setup))));
    let evaluate = |input, setup: &Setup, sample| {
        let joint = joint.clone();
        let keep_jointly = move |rows: KeyedRows, job: &Job| {
            joint.iter().enumerate().try_for_each(|(column, joint)| joint.add(sample, rows, column, job))
        };
        let setup = Setup { row_observer: Some(Arc::new(keep_jointly)), ..setup.clone() };
        let (mut aggregator, mut read) = read_with::<ScoreStore>(input, setup, context)?;
        read.setup.row_observer = None;
        Ok::<_, Error>((by_score(aggregator.all_evaluations()?), read))
    };

    let (candidates, mut read) = evaluate(input, &setup, CANDIDATE)?;
    let in_baseline = |error: Error| error.context(if shares_input { AGAINST_WHERE } else { AGAINST });
    let of_baseline = setup.with_job(baseline_job(&read.setup.job)?);
    let (baselines, baseline_read) = evaluate(against, &of_baseline, BASELINE).map_err(in_baseline)?;
    let [head, baseline_head] = [&read, &baseline_read].map(|read| &read.setup.job.head);
    let agreed = head.check_merge(baseline_head).and_then(|()| head.check_slicings(baseline_head, false));
    agreed.map_err(|error| in_baseline(error.into()))?;
    read.provenance.classes.check_merge(&baseline_read.provenance.classes)?;
    check_apart([against, input], [&baseline_read, &read])?;

    let mut joint = Arc::into_inner(joint).unwrap_or_default().into_iter();
    let mut results = Vec::new();
    for (column, samples) in baselines.into_iter().zip(candidates).enumerate() {
        results.extend(compare_score(column, samples.into(), joint.next(), &read.setup)?);
    }
    let results = Review::parse(&read.setup.job.request)?.apply(results)?;
    let (ours, theirs) = (&mut read.facts, baseline_read.facts);
    ours.rows += theirs.rows;
    ours.rows_dropped += theirs.rows_dropped;
    ours.join = ours.join.zip(theirs.join).map(|(first, second)| JoinCounts {
        matched: first.matched + second.matched,
        unmatched: first.unmatched + second.unmatched,
        unmatched_right: first.unmatched_right + second.unmatched_right,
    });
    ours.files = if shares_input { ours.files.max(theirs.files) } else { ours.files + theirs.files };
    ours.tables.extend(theirs.tables);
    ours.tables.dedup();
    ours.warnings.extend(theirs.warnings);
    ours.warnings.dedup();
    Ok(read.report(results))
}

/// `baseline` with the joined side that `candidate` brings, if it does. One that `columns` names serves both as it is.
fn joined_like<'a>(
    baseline: Input<'a>,
    candidate: &'a Input<'a>,
    columns: &Columns,
) -> Result<Input<'a>, Error> {
    let read_once =
        || usage_error(format!("the side of {JOIN} can be read only once, so it cannot serve both samples"));
    if columns.join.iter().any(|path| path == "-") {
        return Err(read_once());
    }
    let Input::Joined(sides) = candidate else { return Ok(baseline) };
    let side = match &sides[1] {
        Input::Table(table) => Input::Table(table.clone()),
        Input::Batches(Batches::Repeatable(open)) => Input::Batches(Batches::Repeatable(Box::new(open))),
        side @ Input::Paths(paths) if !side.is_read_once() => Input::Paths(paths.clone()),
        _ => return Err(read_once()),
    };
    Ok(Input::Joined(Box::new([baseline, side])))
}

/// What the candidate's states settled holds for the baseline too.
fn baseline_job(candidate: &Job) -> Result<Job, Error> {
    let mut request = candidate.request.clone();
    let columns = &mut request.columns;
    if !columns.against_filters.is_empty() {
        columns.filters.clone_from(&columns.against_filters);
    }
    if !columns.against.is_empty() {
        // That is a version of the candidate's table.
        columns.table_version = None;
    }
    request.question.lower_is_positive.clone_from(&candidate.asked_to_negate);
    Job::check(request, candidate.purpose, candidate.head.weighted)
}

fn by_score(results: Vec<Evaluation>) -> Vec<BySlice> {
    let mut scores: Vec<BySlice> = Vec::new();
    for result in results {
        if result.slice.is_whole() {
            scores.push(BySlice::new());
        }
        scores.last_mut().map(|slices| slices.insert(result.slice.clone(), result));
    }
    scores
}

/// In the order of a report.
fn compare_score(
    column: usize,
    [mut baseline, mut candidate]: [BySlice; 2],
    joint: Option<JointRows>,
    setup: &Setup,
) -> Result<Vec<Comparison>, Error> {
    let wholes = [&baseline, &candidate].map(|sample| &sample[&Slice::default()]);
    let mut joint = joint.map(|joint| joint.deltas(column, wholes, setup)).transpose()?.unwrap_or_default();
    let reference = Reference::normal(setup.job.request.question.confidence.unwrap_or(DEFAULT_LEVEL));
    let slices = setup.slice_index.slices(&setup.job.head.slices);
    let compare = |slice: &Slice| match (baseline.remove(slice), candidate.remove(slice)) {
        (Some(baseline), Some(candidate)) => {
            let mut deltas = Deltas::of_samples([&baseline, &candidate], reference);
            if let Some(joint) = joint.remove(slice) {
                deltas.take_errors(joint);
            }
            Some(comparison(baseline, candidate, deltas))
        }
        (Some(baseline), None) => Some(one_sided_comparison(baseline, true)),
        (None, candidate) => Some(one_sided_comparison(candidate?, false)),
    };
    Ok(setup.slice_index.order().into_iter().map(|number| &slices[number]).filter_map(compare).collect())
}

/// Conditions mostly show that they exclude each other. Where they do not, the rows themselves are asked.
fn check_apart(
    [against, input]: [&Input; 2],
    [baseline, candidate]: [&FinishedRead; 2],
) -> Result<(), Error> {
    let mut ledger = Ledger::default();
    ledger.add(0, &baseline.provenance.readings);
    let Setup { job, runtime, cancellation, .. } = &candidate.setup;
    let shares_input = job.request.columns.against.is_empty();
    let shares_table = shares_input && input.paths().is_empty();
    if !shares_table && ledger.overlapping_input(&candidate.provenance.readings).is_none() {
        return Ok(());
    }
    if baseline.has_states || candidate.has_states {
        return Err(usage_error(
            "the two samples may share rows: they are of the same data, under conditions that do not exclude each other",
        ));
    }
    let mut options = runtime.read_options(job, cancellation);
    options.columns.filters.extend_from_slice(&baseline.setup.job.request.columns.filters);
    options.columns.slicings.clear();
    let sink = NoRowExpected(SliceIndex::new(None));
    let check = |input| runtime.run(|| bineval_loader::load(input, &options, &sink)).map(drop);
    // A shared row is in both inputs, so either can show that there is none.
    check(input).or_else(|error| if shares_input { Err(error) } else { check(against).or(Err(error)) })
}

/// Takes the rows that meet the conditions of both samples.
struct NoRowExpected(SliceIndex);

impl Sink for NoRowExpected {
    fn slice_index(&self) -> &SliceIndex {
        &self.0
    }

    fn take_rows(&self, rows: KeyedRows, _: Option<f64>) -> Result<(), Error> {
        match rows.count() {
            0 => Ok(()),
            _ => Err(usage_error(format!(
                "some rows are in both samples: give {WHERE} and {AGAINST_WHERE} conditions that exclude each other"
            ))),
        }
    }

    fn take_state(&self, _: &mut dyn Read, _: Option<f64>) -> Result<Option<Provenance>, Error> {
        Err(usage_error("an input has turned into a saved state"))
    }
}

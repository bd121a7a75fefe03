//! The five questions about files, saved states or a table: check, read, answer, save.

mod read;
mod samples;
mod sink;

pub use bineval_loader::{
    ArrowStream, Batches, Borrowed, Input, MemoryColumn, MemoryTable, columns_among, take_arrow_array,
};
use bineval_model::parameter::{AT, MIN_ROWS, POINTS};
use bineval_model::request::Question;
use bineval_model::{
    Choice, Comparison, Curve, CurveKind, Error, Finding, Goal, Report, Request, Results, Target, Unworded,
    with_segments_tested,
};

pub(crate) use self::read::no_rows;
use self::read::read;
pub(crate) use self::sink::AggregatorSink;
use crate::aggregator::{PairStore, ScoreStore};
use crate::capabilities::Purpose;
use crate::discovery::{self, SegmentStore};
use crate::job::Job;
use crate::{RunContext, usage_error};

pub fn evaluate(input: &Input, request: Request, context: &RunContext) -> Result<Unworded<Report>, Error> {
    let (mut aggregator, read) = read::<ScoreStore>(input, check(request, Purpose::Metrics)?, context)?;
    let results = aggregator.evaluations()?;
    read.save_and_report(aggregator, results)
}

pub fn compare(
    input: &Input,
    request: Request,
    context: &RunContext,
) -> Result<Unworded<Report<Comparison>>, Error> {
    if request.columns.has_two_samples() {
        return samples::compare(input, check(request, Purpose::Samples)?, context);
    }
    let (aggregator, read) = read::<PairStore>(input, check(request, Purpose::Comparison)?, context)?;
    Ok(read.report(aggregator.comparisons()?))
}

/// With two scores, the first is the baseline.
pub fn discover(
    input: &Input,
    mut request: Request,
    context: &RunContext,
) -> Result<Unworded<Report<Finding>>, Error> {
    discovery::check(&mut request)?;
    let (aggregator, mut read) = read::<SegmentStore>(input, check(request, Purpose::Discovery)?, context)?;
    let (results, tested) = discovery::findings(aggregator.into_store(), read.facts.rows, &read.setup)?;
    if tested == 0 {
        let warning = format!("nothing was tested: no segment has {MIN_ROWS} rows, and ten of each class");
        read.facts.warnings.push(warning);
    }
    let passed = read.setup.job.request.question.fail_on_finding.then_some(results.is_empty());
    let results =
        Results { results, past_top: Vec::new(), slices_hidden: None, passed, judges_no_slice: false };
    Ok(with_segments_tested(read.report(results), tested))
}

pub fn find_thresholds(
    input: &Input,
    mut request: Request,
    goal: &Goal,
    context: &RunContext,
) -> Result<Unworded<Report<Choice>>, Error> {
    request.question.take_goal(goal);
    let job = check(request, Purpose::Sweep)?;
    let target = Target::new(goal, &job.settings)?;
    let (mut aggregator, read) = read::<ScoreStore>(input, job, context)?;
    let results = aggregator.choices(&target)?;
    read.save_and_report(aggregator, results)
}

/// `most_points` is `None` for all of them.
pub fn trace_curves(
    input: &Input,
    request: Request,
    kind: CurveKind,
    most_points: Option<usize>,
    context: &RunContext,
) -> Result<Unworded<Report<Curve>>, Error> {
    check_curve(&request.question, kind, most_points)?;
    let job = check(request, Purpose::Sweep)?;
    let (mut aggregator, read) = read::<ScoreStore>(input, job, context)?;
    let results = aggregator.curves(kind, most_points)?;
    read.save_and_report(aggregator, results)
}

pub(crate) fn check_curve(
    question: &Question,
    kind: CurveKind,
    most_points: Option<usize>,
) -> Result<(), Error> {
    if kind == CurveKind::Calibration && !question.at.is_empty() {
        return Err(usage_error(format!("a calibration curve has no thresholds for {AT} to mark")));
    }
    match most_points {
        Some(..2) => Err(usage_error(format!("{POINTS} must be at least 2, for the two ends of a curve"))),
        _ => Ok(()),
    }
}

pub(crate) fn check(request: Request, purpose: Purpose) -> Result<Job, Error> {
    let weighted = request.columns.weight.is_some();
    Job::check(request, purpose, weighted)
}

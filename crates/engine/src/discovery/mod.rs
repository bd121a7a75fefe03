//! The search for the segments in which a model fails: passes over rows that were kept as they came.

mod by_cluster;
mod factors;
mod population;
mod reports;
mod search;
mod store;
mod sums;

use bineval_core::segments::{Form, Rule, Weighting};
use bineval_model::parameter::{BY, MARGIN, OVER, TOP};
use bineval_model::{Error, Finding, FindingParts, Request, WeightKind};

use self::factors::Factors;
use self::population::Population;
pub(crate) use self::store::SegmentStore;
use crate::aggregator::Setup;
use crate::job::{DEFAULT_LEVEL, Job};
use crate::usage_error;

/// The pairs grow with the square of this.
const MOST_COLUMNS: usize = 50;
const DEFAULT_MIN_ROWS: u64 = 100;
const DEFAULT_TOP: usize = 10;
/// A value costs only its text here, and not a result as it does in a slicing.
const DEFAULT_MOST_VALUES: usize = 10_000_000;

/// Refuses what is wrong with the options of the search, and fills in their defaults.
pub(crate) fn check(request: &mut Request) -> Result<(), Error> {
    let Request { columns, question, .. } = request;
    question.confidence.get_or_insert(DEFAULT_LEVEL);
    columns.max_slices.get_or_insert(DEFAULT_MOST_VALUES);
    let (over, margin) = (&columns.over, question.margin.unwrap_or(0.0));
    let named: usize = over.iter().map(Vec::len).sum();
    let repeats = |(place, names): (usize, &Vec<String>)| {
        names.is_empty()
            || (1..names.len()).any(|end| names[..end].contains(&names[end]))
            || over[..place].contains(names)
    };
    let problem = if !columns.slicings.is_empty() {
        format!("discover cannot do {BY}: name the columns to search with {OVER}")
    } else if !(1..=2).contains(&columns.scores.len()) {
        "discover takes one score, or two: the baseline, then the candidate".to_owned()
    } else if over.is_empty() {
        format!("name the columns to search with {OVER}")
    } else if named > MOST_COLUMNS {
        format!("{OVER} names {named} columns, and discover takes at most {MOST_COLUMNS}")
    } else if over.iter().enumerate().any(repeats) {
        format!("each {OVER} must name columns, each once, and differ from the others")
    } else if !(0.0..f64::INFINITY).contains(&margin) {
        format!("{MARGIN} is {margin}: it must be finite and not negative")
    } else if question.top == Some(0) {
        format!("{TOP} is 0: it must be at least 1")
    } else {
        return Ok(());
    };
    Err(usage_error(problem))
}

fn rule_of(job: &Job) -> Rule {
    let question = &job.request.question;
    let weighting = match (job.settings.has_trials, job.head.weighted) {
        (true, _) => Weighting::Trials,
        (false, false) => Weighting::Unweighted,
        _ if question.weight_kind == Some(WeightKind::Frequency) && !job.has_clusters() => {
            Weighting::Frequency
        }
        _ => Weighting::Sampling,
    };
    Rule {
        form: Form {
            weighting,
            has_clusters: job.has_clusters(),
            has_one_model: job.head.scores.len() == 1,
            negative_rate: job.settings.negative_rate.unwrap_or(1.0),
        },
        min_rows: question.min_rows.unwrap_or(DEFAULT_MIN_ROWS),
        margin: question.margin.unwrap_or(0.0),
        level: question.confidence.unwrap_or(DEFAULT_LEVEL),
    }
}

/// The findings in order, and the number of segments that were tested. `rows` counts each trial.
pub(crate) fn findings(store: SegmentStore, rows: u64, setup: &Setup) -> Result<(Vec<Finding>, u64), Error> {
    let (request, rule) = (&setup.job.request, rule_of(&setup.job));
    let (pieces, _texts_of_values) = store.finish();
    let factors = setup.runtime.run(|| Factors::of(&pieces, rule.least_rows(), setup))?;
    let outcome = setup.runtime.run(|| {
        let population = Population::new(&pieces, &factors, rows, rule, setup)?;
        search::search(&population, request.question.top.unwrap_or(DEFAULT_TOP))
    })?;
    let mut findings = Vec::new();
    for (segment, figures) in &outcome.found {
        let (slice, conditions) = factors.describe(*segment);
        let parts = FindingParts {
            slice,
            effect: figures.effect,
            se: figures.se,
            rest_effect: figures.rest_effect,
            conditions: request.columns.filters.iter().cloned().chain(conditions).collect(),
        };
        findings.push(parts.with_report(reports::of_segment(*segment, &pieces, &factors, setup)?));
    }
    Ok((findings, outcome.tested))
}

//! The verdicts of gates, for people.

use std::borrow::Cow;

use bineval_model::{Comparison, Evaluation, Gated, Report, Verdict, judges_no_slice, question_of};

use super::slices::{self, OfScore};
use super::{first_few, run};
use crate::output::{Block, Cell, Record, Table, numbers, shortened};

/// The tables of slices have the rest.
const FAILURES_SHOWN: usize = 20;
/// With more gates than this, the line of a slice names those that fail.
const MOST_COLUMNS: usize = 4;

pub(crate) const OUT_OF_SIGHT: &str = "a gate is not met by a slice that is not listed";

/// A result that gates judge, with what people call it.
pub(crate) trait Named: Gated {
    fn name(&self) -> String;
}

impl Named for Evaluation {
    fn name(&self) -> String {
        self.score.clone()
    }
}

impl Named for Comparison {
    fn name(&self) -> String {
        let [baseline, candidate] = [&self.baseline.score, &self.candidate.score];
        format!("{candidate} minus {}", if baseline == candidate { "its baseline" } else { baseline })
    }
}

/// The one verdict on a whole report, and what failed.
#[derive(serde::Serialize)]
pub(crate) struct Outcome {
    pub(crate) passed: bool,
    pub(crate) headline: String,
    /// A sentence for each of the first few failures, and then how many more there are.
    pub(crate) failures: Vec<String>,
}

impl Outcome {
    /// `None` without gates.
    pub(crate) fn of(report: &Report<impl Named>) -> Option<Self> {
        report.passed?;
        if fails_out_of_sight(report) {
            return Some(Self {
                passed: false,
                headline: format!("FAILED: {OUT_OF_SIGHT}"),
                failures: Vec::new(),
            });
        }
        let gates = question_of(report).all_gates().count();
        let failed =
            Vec::from_iter((0..gates).filter(|&gate| failed_verdicts(judged(report), gate).next().is_some()));
        let of_all = numbers::counted(gates as u64, "gate");
        let headline = match failed.len() {
            0 if judges_no_slice(report) => "PASSED, but no slice has enough rows to be judged".to_owned(),
            0 => format!("PASSED: {} of {of_all} met", numbers::count(gates as u64)),
            failed => format!("FAILED: {} of {of_all} not met", numbers::count(failed as u64)),
        };
        // Each gate has a share of the list, so that one with many failures cannot hide another.
        let shown = FAILURES_SHOWN.div_ceil(failed.len().max(1));
        let (named, others) = failed.split_at(failed.len().min(FAILURES_SHOWN));
        let failures = named.iter().flat_map(|&gate| first_few(failures_of(report, gate), shown));
        let more = (!others.is_empty())
            .then(|| format!("and {}", numbers::counted(others.len() as u64, "more gate")));
        Some(Self { passed: failed.is_empty(), headline, failures: failures.chain(more).collect() })
    }
}

/// Whether a report was read from JSON, which lacks the slices past `top`, and only some of those failed.
pub(crate) fn fails_out_of_sight(report: &Report<impl Gated>) -> bool {
    report.passed == Some(false) && !judged(report).any(has_failed)
}

/// What a report opens with: any title, and any verdict.
pub(super) fn opening(report: &Report<impl Named>) -> Vec<Block<'static>> {
    let verdict =
        Outcome::of(report).map(|outcome| [Block::Title(outcome.headline), Block::Lines(outcome.failures)]);
    run::title(&report.run).into_iter().chain(verdict.into_iter().flatten()).collect()
}

/// A sentence for each failure, gate by gate.
pub(super) fn failures(report: &Report<impl Named>) -> impl Iterator<Item = String> {
    (0..question_of(report).all_gates().count()).flat_map(move |gate| failures_of(report, gate))
}

fn judged<T>(report: &Report<T>) -> impl Iterator<Item = &T> {
    report.results.iter().chain(&report.past_top)
}

pub(super) fn has_failed(result: &impl Gated) -> bool {
    result.verdicts().iter().any(|verdict| !verdict.passed)
}

fn failures_of(report: &Report<impl Named>, gate: usize) -> impl Iterator<Item = String> {
    let mut failing: Vec<_> = failed_verdicts(judged(report), gate).collect();
    // Whole populations, then slices, each worst first. One without a value comes last.
    let shortfall = |verdict: &Verdict| verdict.shortfall().unwrap_or(f64::NEG_INFINITY);
    failing.sort_by(|(one, its), (other, others)| {
        other
            .slice()
            .is_whole()
            .cmp(&one.slice().is_whole())
            .then(shortfall(others).total_cmp(&shortfall(its)))
    });
    failing.into_iter().map(|(result, verdict)| {
        format!(
            "{} for {}: {}",
            verdict.gate,
            slices::subject_at_length(&result.name(), result.slice()),
            finding(&verdict)
        )
    })
}

pub(crate) fn finding(verdict: &Verdict) -> String {
    with_reason(&format!("the value is {}", value(verdict)), verdict)
}

/// The results that fail the gate with this index.
fn failed_verdicts<'a, T: Gated + 'a>(
    results: impl Iterator<Item = &'a T>,
    gate: usize,
) -> impl Iterator<Item = (&'a T, Cow<'a, Verdict>)> {
    results.filter_map(move |result| Some((result, result.verdict(gate).filter(|verdict| !verdict.passed)?)))
}

/// With every digit, since a rounded value could seem to contradict its verdict.
pub(crate) fn value(verdict: &Verdict) -> String {
    verdict.value.map_or_else(|| numbers::metric(None), numbers::exact)
}

pub(super) fn word(passed: bool) -> &'static str {
    if passed { "pass" } else { "FAIL" }
}

fn with_reason(text: &str, verdict: &Verdict) -> String {
    // The value is shown beside it, and says as much.
    let reason = verdict.reason.as_deref().filter(|&reason| reason != "it is undefined");
    let reason = reason.map(|reason| reason.trim_start_matches("it is undefined: "));
    reason.map_or_else(|| text.to_owned(), |reason| format!("{text} ({reason})"))
}

/// A line for each gate and score, with the value of the whole population.
pub(super) fn table<T: Named>(report: &Report<T>, scores: &[OfScore<T>]) -> Block<'static> {
    let lines = question_of(report).all_gates().enumerate().flat_map(|(gate, text)| {
        scores.iter().map(move |score| {
            let of_whole = score.whole.verdict(gate);
            Record::new()
                .with("Gate", Cell::text(text.trim()))
                .with_all((scores.len() > 1).then(|| ("For", Cell::Text(shortened(&score.whole.name())))))
                .with("Value", of_whole.map_or(Cell::Blank, |verdict| Cell::Figure(value(&verdict))))
                .with("Verdict", Cell::Text(overall(score, gate)))
        })
    });
    Block::Table(Table::of_lines(lines))
}

/// A gate that fails on a slice has failed.
fn overall<T: Gated>(score: &OfScore<T>, gate: usize) -> String {
    let parts = || score.parts.iter().chain(score.past_top);
    let failed = failed_verdicts(parts(), gate).count() as u64;
    let all = numbers::counted(parts().count() as u64, "slice");
    let of_slices = format!("{} of {all}", numbers::count(failed));
    match (score.whole.verdict(gate), failed) {
        (None, 0) => format!("pass on {all}"),
        (Some(verdict), 0) => with_reason(word(verdict.passed), &verdict),
        (Some(verdict), _) if !verdict.passed => {
            format!("{}, and on {of_slices}", with_reason("FAIL", &verdict))
        }
        _ => format!("FAIL on {of_slices}"),
    }
}

/// On the line of a slice, a column for each gate or one for them all.
pub(super) fn columns(verdicts: &[Verdict]) -> Record {
    if verdicts.len() > MOST_COLUMNS {
        let failed = verdicts.iter().filter(|verdict| !verdict.passed).map(|verdict| verdict.gate.clone());
        let failed = first_few(failed, 2).join(", ");
        let verdict = if failed.is_empty() { "pass".to_owned() } else { format!("FAIL: {failed}") };
        return Record::new().with("Gates", Cell::Text(verdict));
    }
    let cell = |verdict: &Verdict| Cell::Figure(format!("{} {}", value(verdict), word(verdict.passed)));
    Record::new().with_all(verdicts.iter().map(|verdict| (&verdict.gate, cell(verdict))))
}

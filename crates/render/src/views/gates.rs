//! The verdicts of gates, for people.

use std::borrow::Cow;

use bineval_model::{Comparison, Evaluation, Gated, Verdict};

use super::{first_few, slices};
use crate::output::{Block, Cell, Record, Table, numbers};

/// The tables of slices have the rest.
const FAILURES_SHOWN: usize = 20;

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
        format!("{} minus {}", self.candidate.score, self.baseline.score)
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
    pub(crate) fn of(results: &[impl Named]) -> Option<Self> {
        let gates = results.first().map(|whole| whole.verdicts().len()).filter(|&gates| gates > 0)?;
        let failed = (0..gates).filter(|&gate| failed_verdicts(results, gate).next().is_some()).count();
        let of_all = numbers::counted(gates as u64, "gate");
        let headline = match failed {
            0 => format!("PASSED: {gates} of {of_all} met"),
            _ => format!("FAILED: {failed} of {of_all} not met"),
        };
        // Each gate has a share of the list, so that one with many failures cannot hide another.
        let shown = FAILURES_SHOWN.div_ceil(failed.max(1));
        let failures = (0..gates).flat_map(|gate| first_few(failures_of(results, gate), shown));
        Some(Self { passed: failed == 0, headline, failures: failures.collect() })
    }
}

/// What a report with gates opens with.
pub(super) fn opening(results: &[impl Named]) -> Vec<Block<'static>> {
    let Some(Outcome { headline, failures, .. }) = Outcome::of(results) else { return Vec::new() };
    vec![Block::Title(headline), Block::Lines(failures)]
}

/// A sentence for each failure, gate by gate.
pub(super) fn failures(results: &[impl Named]) -> impl Iterator<Item = String> {
    let gates = results.first().map_or(0, |whole| whole.verdicts().len());
    (0..gates).flat_map(move |gate| failures_of(results, gate))
}

fn failures_of(results: &[impl Named], gate: usize) -> impl Iterator<Item = String> {
    let mut failing: Vec<_> = failed_verdicts(results, gate).collect();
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
        let subject = slices::subject(&result.name(), result.slice());
        with_reason(&format!("{} for {subject}: the value is {}", verdict.gate, value(&verdict)), &verdict)
    })
}

/// The results that fail the gate with this index.
fn failed_verdicts<T: Gated>(results: &[T], gate: usize) -> impl Iterator<Item = (&T, Cow<'_, Verdict>)> {
    results
        .iter()
        .filter_map(move |result| Some((result, result.verdict(gate).filter(|verdict| !verdict.passed)?)))
}

/// With every digit, since a rounded value could seem to contradict its verdict.
pub(crate) fn value(verdict: &Verdict) -> String {
    verdict.value.map_or_else(|| numbers::metric(None), numbers::exact)
}

fn word(verdict: &Verdict) -> &'static str {
    if verdict.passed { "pass" } else { "FAIL" }
}

fn with_reason(text: &str, verdict: &Verdict) -> String {
    verdict.reason.as_ref().map_or_else(|| text.to_owned(), |reason| format!("{text} ({reason})"))
}

/// A line for each gate, with the value of the whole population. A gate that fails on a slice has failed.
pub(super) fn table<T: Named>(whole: &T, parts: &[T]) -> Block<'static> {
    Block::Table(Table::of_lines(whole.verdicts().iter().enumerate().map(|(gate, verdict)| {
        let of_whole = with_reason(word(verdict), verdict);
        let failed = failed_verdicts(parts, gate).count() as u64;
        let of_slices =
            format!("{} of {}", numbers::count(failed), numbers::counted(parts.len() as u64, "slice"));
        let overall = match (verdict.passed, failed) {
            (_, 0) => of_whole,
            (true, _) => format!("FAIL on {of_slices}"),
            (false, _) => format!("{of_whole}, and on {of_slices}"),
        };
        Record::new()
            .with("Gate", Cell::text(&verdict.gate))
            .with("Value", Cell::Figure(value(verdict)))
            .with("Verdict", Cell::Text(overall))
    })))
}

/// A column for each gate, on the line of a slice.
pub(super) fn columns(verdicts: &[Verdict]) -> Record {
    let cell = |verdict: &Verdict| Cell::Figure(format!("{} {}", value(verdict), word(verdict)));
    Record::new().with_all(verdicts.iter().map(|verdict| (&verdict.gate, cell(verdict))))
}

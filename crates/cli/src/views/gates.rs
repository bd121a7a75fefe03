//! The verdicts of `--require`, for people.

use bineval::Verdict;

use crate::output::{Block, Cell, Record, Table, numbers};

/// With every digit, since a rounded value could seem to contradict its verdict.
fn value(verdict: &Verdict) -> Cell {
    verdict.value.map_or(Cell::Metric(None), Cell::Exact)
}

fn word(verdict: &Verdict) -> &'static str {
    if verdict.passed { "pass" } else { "FAIL" }
}

fn with_reason(text: &str, verdict: &Verdict) -> String {
    verdict.reason.as_ref().map_or_else(|| text.to_owned(), |reason| format!("{text} ({reason})"))
}

pub(super) fn table(verdicts: &[Verdict]) -> Block<'static> {
    Block::Table(Table::of_lines(verdicts.iter().map(|verdict| {
        Record::new()
            .with("Gate", Cell::text(&verdict.gate))
            .with("Value", value(verdict))
            .with("Verdict", Cell::Text(with_reason(word(verdict), verdict)))
    })))
}

/// A column for each gate, on the line of a slice.
pub(super) fn columns(verdicts: &[Verdict]) -> Record {
    Record::new().with_all(verdicts.iter().map(|verdict| {
        (&verdict.gate, Cell::Figure(format!("{} {}", numbers::metric(verdict.value), word(verdict))))
    }))
}

pub(super) fn failures(subject: String, verdicts: &[Verdict]) -> impl Iterator<Item = String> {
    verdicts.iter().filter(|verdict| !verdict.passed).map(move |verdict| {
        let failure = format!("{} for {subject}: the value is {}", verdict.gate, value(verdict).shown());
        with_reason(&failure, verdict)
    })
}

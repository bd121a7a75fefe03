//! What each kind of report shows: blocks for people, and one flat sheet for CSV.

pub(crate) mod better;
mod choices;
mod comparison;
mod curves;
mod evaluation;
pub(crate) mod gates;
mod points;
mod records;
mod result;
pub(crate) mod run;
mod slices;
pub(crate) mod unit;

use bineval_model::{Interval, Method, Report};

pub use self::choices::Choices;
use crate::output::numbers::{self, counted};
use crate::output::{Block, Cell, Record};

/// What was read, and the `unit` of any intervals. `caveat` says what the binned method means for this report.
fn summary<T>(report: &Report<T>, unit: Option<String>, caveat: &str) -> Block<'static> {
    let read = numbers::rows_from_files(report.rows, report.files);
    let adapter = report.adapter.as_ref().map(|adapter| format!("counted on {adapter}"));
    let facts: Vec<_> = [read].into_iter().chain(dropped(report)).chain(adapter).collect();
    let caveat = (report.method == Method::Binned).then(|| format!("Binned method: {caveat}"));
    let lines = [Some(facts.join("; ")), run::description(&report.run), unit, caveat];
    Block::Lines(lines.into_iter().flatten().collect())
}

fn dropped<T>(report: &Report<T>) -> Option<String> {
    (report.rows_dropped > 0)
        .then(|| format!("{} dropped for missing values", counted(report.rows_dropped, "row")))
}

fn notes(notes: &[String]) -> impl Iterator<Item = String> {
    notes.iter().map(|note| format!("Note: {note}"))
}

/// The first `most` items, and then how many more there are.
fn first_few(mut items: impl Iterator<Item = String>, most: usize) -> Vec<String> {
    let mut few: Vec<_> = items.by_ref().take(most).collect();
    let more = items.count() as u64;
    few.extend((more > 0).then(|| format!("and {} more", numbers::count(more))));
    few
}

/// One line for standard error, if the report did not pass.
fn failure<T>(report: &Report<T>, failures: impl Iterator<Item = String>) -> Option<String> {
    (report.passed == Some(false)).then(|| first_few(failures, 5).join("; "))
}

/// The column beside a metric, where there is a level. The outer `None` is a metric that has no intervals.
fn interval_column(level: Option<f64>, interval: Option<Option<Interval>>) -> Record {
    let cell = match interval {
        None => Cell::Blank,
        Some(None) => Cell::Metric(None),
        Some(Some(interval)) => Cell::Figure(numbers::interval(interval, |end| numbers::metric(Some(end)))),
    };
    Record::new().with_all(level.map(|level| (numbers::interval_heading(level), cell)))
}

fn entry_of<K: PartialEq, V>(key: K, mut entries: impl Iterator<Item = (K, V)>) -> Option<V> {
    entries.find(|(candidate, _)| *candidate == key).map(|(_, value)| value)
}

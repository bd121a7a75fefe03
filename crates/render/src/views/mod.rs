//! What each kind of report shows: blocks for people, and one flat sheet for CSV.

mod asked;
pub(crate) mod better;
pub(crate) mod choices;
mod comparison;
mod curves;
mod differences;
mod evaluation;
pub(crate) mod findings;
pub(crate) mod gates;
mod points;
pub(crate) mod records;
mod result;
pub(crate) mod run;
pub(crate) mod slices;
pub(crate) mod unit;
mod wholes;

use bineval_model::{Interval, Report};

use crate::output::{Cell, Record, numbers};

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

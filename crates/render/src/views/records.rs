//! The parts of results as columns of CSV. Their names are a promise to users, and follow those of gates.

use bineval_model::{Delta, Evaluation, Interval, Point, Slice, Verdict};

use super::points::{self, IN_BRIEF};
use super::{entry_of, result};
use crate::output::{Cell, Record};

/// `slice` names the slicing, which tells a null value from a column that another slicing brought.
pub(super) fn slice(slice: &Slice) -> Record {
    let columns: Vec<_> = slice.values().map(|(column, _)| column).collect();
    let values = slice.values().map(|(column, value)| (column, Cell::optional_text(value)));
    Record::new()
        .with_all((!slice.is_whole()).then(|| ("slice", Cell::Text(columns.join(",")))))
        .and(Record::new().with_all(values).under("slice"))
}

pub(super) fn counts(result: &Evaluation) -> Record {
    let counts = [("rows", result.rows), ("positives", result.positives), ("negatives", result.negatives)];
    Record::new().with_all(counts.map(|(name, count)| (name, Cell::Count(count))))
}

/// The outer `None` is a metric that has no intervals.
fn estimate(name: &str, value: Option<f64>, interval: Option<Option<Interval>>) -> Record {
    let ends = interval.into_iter().flat_map(|interval| {
        let values = interval.map_or([None; 3], |found| [found.low, found.high, found.se].map(Some));
        ["low", "high", "se"].into_iter().zip(values.map(Cell::Metric))
    });
    Record::new().with(name, Cell::Metric(value)).and(Record::new().with_all(ends).under(name))
}

pub(super) fn delta(name: &str, delta: Option<Delta>) -> Record {
    let tests = delta.map_or([None; 3], |delta| [delta.z, delta.p, delta.q]);
    estimate(name, delta.map(|delta| delta.value), Some(delta.and_then(|delta| delta.interval)))
        .and(Record::new().with_all(["z", "p", "q"].into_iter().zip(tests.map(Cell::Metric))).under(name))
        .under("delta")
}

pub(super) fn point(point: &Point) -> Record {
    let metrics = point
        .metrics()
        .map(|(metric, value)| estimate(metric.name(), value, entry_of(metric, point.intervals())));
    Record::new()
        .with("threshold", Cell::Exact(point.threshold))
        .with_all(["tp", "fp", "fn", "tn"].into_iter().zip(points::cells(point)))
        .with("predicted_positive", Cell::Weight(point.true_positives + point.false_positives))
        .and(metrics.collect())
}

/// Everything about a result but its names, counts and gates, at one of its thresholds.
pub(super) fn evaluation(result: &Evaluation, at: &Point) -> Record {
    let metrics = result.metrics().map(|(metric, value)| {
        let bounds = result.bounds(metric).into_iter().flat_map(|bounds| {
            [("at_least", Cell::Exact(bounds.low)), ("at_most", Cell::Exact(bounds.high))]
        });
        estimate(metric.name(), value.ok(), entry_of(metric, result.intervals()))
            .and(Record::new().with_all(bounds).under(metric.name()))
    });
    let estimates: Vec<_> = (result.metrics().map(|(metric, _)| metric))
        .filter_map(|metric| result.is_approximate(metric).then_some(metric.name()))
        .collect();
    Record::from_iter(metrics)
        .and(point(at))
        .and(best(result))
        .with_all((!estimates.is_empty()).then(|| ("approximate", Cell::Text(estimates.join(" ") + " best"))))
        .with("undefined", joined(&result::reasons(result), ". "))
        .with("notes", joined(&result.notes, " "))
}

fn best(result: &Evaluation) -> Record {
    let best = &result.best;
    let best = [("best.f1", &best.f1), ("best.youden", &best.youden), ("best.top_left", &best.top_left)];
    Record::from_iter(best.map(|(name, point)| {
        let value = |metric| Cell::Metric(point.as_ref().and_then(|point| point.metric(metric)));
        let metrics = IN_BRIEF.map(|metric| (metric.name(), value(metric)));
        Record::new().with("threshold", points::threshold(point.as_ref())).with_all(metrics).under(name)
    }))
}

pub(super) fn gates(verdicts: &[Verdict]) -> Record {
    Record::from_iter(verdicts.iter().zip(1..).map(|(verdict, number)| {
        let name = format!("gate{number}");
        let details = Record::new()
            .with("value", Cell::Metric(verdict.value))
            .with("passed", Cell::text(verdict.passed))
            .with("reason", Cell::optional_text(verdict.reason.as_ref()));
        Record::new().with(&name, Cell::text(&verdict.gate)).and(details.under(&name))
    }))
}

pub(super) fn joined(sentences: &[impl std::borrow::Borrow<str>], separator: &str) -> Cell {
    Cell::optional_text((!sentences.is_empty()).then(|| sentences.join(separator)))
}

//! The confusion matrix at a threshold and its metrics, for people.

use bineval_model::{Interval, Point, PointMetric};

use super::{entry_of, interval_column};
use crate::output::{Block, Cell, Record, Table, numbers, row};

/// The metrics that sum up a threshold in one line.
pub(super) const IN_BRIEF: [PointMetric; 4] =
    [PointMetric::Precision, PointMetric::Recall, PointMetric::Fpr, PointMetric::F1];

pub(super) const CELLS: [&str; 4] = ["TP", "FP", "FN", "TN"];

pub(super) fn heading(point: &Point) -> String {
    format!("At threshold {}", numbers::exact(point.threshold))
}

/// A cost is an amount, and the other metrics are rates.
pub(super) fn cell(metric: PointMetric, value: Option<f64>) -> Cell {
    match (metric, value) {
        (PointMetric::Cost, Some(cost)) if cost >= 0.0 => Cell::Weight(cost),
        _ => Cell::Metric(value),
    }
}

/// Blank where there is no point.
pub(super) fn metric_cell(point: Option<&Point>, metric: PointMetric) -> Cell {
    point.map_or(Cell::Blank, |point| cell(metric, point.metric(metric)))
}

pub(super) fn in_full(heading: &str, point: &Point, level: Option<f64>) -> [Block<'static>; 2] {
    let matrix = [
        row("actual positive", [point.true_positives, point.false_negatives].map(Cell::Weight)),
        row("actual negative", [point.false_positives, point.true_negatives].map(Cell::Weight)),
    ];
    let level = level.filter(|_| point.intervals().next().is_some());
    let metrics = point.metrics().map(|(metric, value)| {
        let line = Record::new().with("Metric", Cell::text(metric)).with("Value", cell(metric, value));
        line.and(interval_column(level, entry_of(metric, point.intervals())))
    });
    [
        Block::Table(Table::new([heading, "predicted positive", "predicted negative"], matrix)),
        Block::List(Table::of_lines(metrics)),
    ]
}

/// The `names` of a point, these metrics and its cells on one line. The ends of intervals go under it, since beside it
/// they would treble its width.
pub(super) fn in_lines(
    names: Record,
    point: Option<&Point>,
    metrics: &[PointMetric],
    level: Option<f64>,
) -> Vec<Record> {
    let mut lines = vec![names.clone().and(in_brief(point, metrics)).and(counts(point))];
    if let Some((point, level)) = point.zip(level.map(numbers::percent)) {
        let ends = |name: &str, end: fn(Interval) -> f64| {
            (names.clone().blanked())
                .with("Threshold", Cell::Figure(format!("{level} {name}")))
                .with_all(
                    metrics.iter().map(|&metric| (metric, cell(metric, point.interval(metric).map(end)))),
                )
                .and(counts(None))
        };
        lines.extend([ends("low", |interval| interval.low), ends("high", |interval| interval.high)]);
    }
    lines
}

pub(super) fn cells(point: &Point) -> [Cell; 4] {
    [point.true_positives, point.false_positives, point.false_negatives, point.true_negatives]
        .map(Cell::Weight)
}

pub(super) fn counts(point: Option<&Point>) -> Record {
    Record::new().with_all(CELLS.into_iter().zip(point.map_or([const { Cell::Blank }; 4], cells)))
}

pub(super) fn threshold(point: Option<&Point>) -> Cell {
    point.map_or(Cell::Metric(None), |point| Cell::Exact(point.threshold))
}

/// The threshold and a few metrics, where there may be no point.
pub(super) fn in_brief(point: Option<&Point>, metrics: &[PointMetric]) -> Record {
    Record::new()
        .with("Threshold", threshold(point))
        .with_all(metrics.iter().map(|&metric| (metric, metric_cell(point, metric))))
}

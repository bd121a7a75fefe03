//! The confusion matrix at a threshold and its metrics, for people.

use bineval_model::{Interval, Point, PointMetric};

use super::{entry_of, interval_column};
use crate::output::{Block, Cell, Record, Table, numbers, row};

/// The metrics that sum up a threshold in one line.
pub(super) const IN_BRIEF: [PointMetric; 4] =
    [PointMetric::Precision, PointMetric::Recall, PointMetric::Fpr, PointMetric::F1];

pub(super) fn in_full(point: &Point, level: Option<f64>) -> [Block<'static>; 2] {
    let title = format!("At threshold {}", numbers::exact(point.threshold));
    let matrix = [
        row("actual positive", [point.true_positives, point.false_negatives].map(Cell::Weight)),
        row("actual negative", [point.false_positives, point.true_negatives].map(Cell::Weight)),
    ];
    let level = level.filter(|_| point.intervals().next().is_some());
    let metrics = point.metrics().map(|(metric, value)| {
        let line = Record::new().with("Metric", Cell::text(metric)).with("Value", Cell::Metric(value));
        line.and(interval_column(level, entry_of(metric, point.intervals())))
    });
    [
        Block::Table(Table::new([&title, "predicted positive", "predicted negative"], matrix)),
        Block::List(Table::of_lines(metrics)),
    ]
}

/// The cells and every metric on one line. The ends of intervals go under it, since beside it they would treble its width.
pub(super) fn in_lines(point: &Point, level: Option<f64>) -> Vec<Record> {
    let line = |first: Cell, cells: [Cell; 4], value: &dyn Fn(PointMetric) -> Option<f64>| {
        Record::new()
            .with("Threshold", first)
            .with_all(["TP", "FP", "FN", "TN"].into_iter().zip(cells))
            .with_all(point.metrics().map(|(metric, _)| (metric, Cell::Metric(value(metric)))))
    };
    let mut lines = vec![line(Cell::Exact(point.threshold), cells(point), &|metric| point.metric(metric))];
    if let Some(level) = level.map(numbers::percent) {
        let ends = |name: &str, end: fn(Interval) -> f64| {
            let value = |metric| point.interval(metric).map(end);
            line(Cell::Figure(format!("{level} {name}")), [const { Cell::Blank }; 4], &value)
        };
        lines.extend([ends("low", |interval| interval.low), ends("high", |interval| interval.high)]);
    }
    lines
}

pub(super) fn cells(point: &Point) -> [Cell; 4] {
    [point.true_positives, point.false_positives, point.false_negatives, point.true_negatives]
        .map(Cell::Weight)
}

pub(super) fn threshold(point: Option<&Point>) -> Cell {
    point.map_or(Cell::Metric(None), |point| Cell::Exact(point.threshold))
}

/// The threshold and a few metrics, where there may be no point.
pub(super) fn in_brief(point: Option<&Point>, metrics: &[PointMetric]) -> Record {
    let value = |metric| point.map_or(Cell::Blank, |point| Cell::Metric(point.metric(metric)));
    Record::new()
        .with("Threshold", threshold(point))
        .with_all(metrics.iter().map(|&metric| (metric, value(metric))))
}

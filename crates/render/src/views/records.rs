//! The parts of results as columns of CSV. Their names are a promise to users, and follow those of gates.

use bineval_model::{
    Comparison, ConfusionMatrix, Delta, Evaluation, Gated, Interval, Metric, Point, PointMetric, Report, Run,
    Slice, question_of,
};

use super::points::{self, IN_BRIEF};
use super::{entry_of, result};
use crate::output::{Cell, Record, ValueType, numbers};

/// `slice` names the slicing, which tells a null value from a column that another slicing brought.
pub(super) fn slice(slice: &Slice) -> Record {
    let columns: Vec<_> = slice.values().map(|(column, _)| column).collect();
    let values = slice.values().map(|(column, value)| (column, Cell::optional_text(value)));
    Record::new()
        .with_all((!slice.is_whole()).then(|| ("slice", Cell::Text(columns.join(",")))))
        .and(Record::new().with_all(values).under("slice"))
}

pub(crate) fn counts(result: &Evaluation) -> Record {
    let counts = [("rows", result.rows), ("positives", result.positives), ("negatives", result.negatives)];
    Record::new().with_all(counts.map(|(name, count)| (name, Cell::Count(count))))
}

/// The outer `None` is a metric that has no intervals.
fn estimate(name: &str, value: Cell, interval: Option<Option<Interval>>) -> Record {
    let ends = interval.into_iter().flat_map(|interval| {
        let values = interval.map_or([None; 3], |found| [found.low, found.high, found.se].map(Some));
        ["low", "high", "se"].into_iter().zip(values.map(Cell::Metric))
    });
    Record::new().with(name, value).and(Record::new().with_all(ends).under(name))
}

/// A metric of either table.
pub(crate) trait Keyed {
    fn key(self) -> &'static str;
}

impl Keyed for Metric {
    fn key(self) -> &'static str {
        self.name()
    }
}

impl Keyed for PointMetric {
    fn key(self) -> &'static str {
        self.name()
    }
}

fn delta((metric, delta): (impl Keyed, Option<Delta>)) -> Record {
    let name = metric.key();
    let parts = delta.map_or([None; 4], |delta| [delta.z, delta.p, delta.q, delta.relative]);
    let parts = ["z", "p", "q", "relative"].into_iter().zip(parts.map(Cell::Metric));
    estimate(name, Cell::Metric(delta.map(|delta| delta.value)), Some(delta.and_then(|delta| delta.interval)))
        .and(Record::new().with_all(parts).under(name))
}

pub(crate) fn deltas(deltas: impl Iterator<Item = (impl Keyed, Option<Delta>)>) -> Record {
    Record::from_iter(deltas.map(delta)).under("delta")
}

pub(crate) fn deltas_at(result: &Comparison) -> Record {
    let of_point =
        |index| Record::from_iter(result.deltas_at(index).map(delta)).under(&format!("delta.at.{index}"));
    (0..result.baseline.at.len()).map(of_point).collect()
}

pub(crate) fn point(point: &Point) -> Record {
    let metrics = point.metrics().map(|(metric, value)| {
        estimate(metric.name(), points::cell(metric, value), entry_of(metric, point.intervals()))
    });
    let ConfusionMatrix { flagged, passed, weighted, .. } = ConfusionMatrix::of(point);
    let cells = [
        ("tp", flagged.positive),
        ("fp", flagged.negative),
        ("fn", passed.positive),
        ("tn", passed.negative),
        ("predicted_positive", flagged.total()),
    ];
    let cell =
        |weight| numbers::whole(weight).filter(|_| !weighted).map_or(Cell::Weight(weight), Cell::Count);
    Record::new()
        .with("threshold", Cell::Exact(point.threshold))
        .with_all(cells.map(|(name, weight)| (name, cell(weight))))
        .and(metrics.collect())
}

/// The points at all the thresholds but the first, for an output that has one row for a result.
pub(crate) fn further_thresholds(result: &Evaluation) -> Record {
    let further = result.thresholds.iter().enumerate().skip(1);
    further.map(|(index, at)| point(at).under(&format!("thresholds.{index}"))).collect()
}

/// Everything about a result but its names, counts and gates, at one of its thresholds.
pub(crate) fn evaluation(run: &Run, result: &Evaluation, at: &Point) -> Record {
    let metrics = result.metrics().map(|(metric, value)| {
        let bounds = result.bounds(metric).into_iter().flat_map(|bounds| {
            [("at_least", Cell::Exact(bounds.low)), ("at_most", Cell::Exact(bounds.high))]
        });
        estimate(metric.name(), Cell::Metric(value.ok()), entry_of(metric, result.intervals()))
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
        .and(operating_points(run, result, at))
}

/// One that no score meets has the columns of `model`, all empty.
fn operating_points(run: &Run, result: &Evaluation, model: &Point) -> Record {
    Record::from_iter(run.at.iter().zip(&result.at).enumerate().map(|(index, (condition, found))| {
        let name = format!("at.{index}");
        let figures = found.as_ref().map_or_else(|| point(model).blanked(), point);
        Record::new().with(&name, Cell::text(condition)).and(figures.under(&name))
    }))
}

/// What the cells of points count.
pub(super) fn cells<T>(report: &Report<T>) -> Record {
    Record::new()
        .with("cells", Cell::text(if report.weighted { "weight" } else { "rows" }))
        .with_all(report.run.weight.as_ref().map(|column| ("weight", Cell::text(column))))
}

/// There only if some score of the run is read the other way.
pub(super) fn direction(run: &Run, score: &str) -> Record {
    let is_lower = Cell::Flag(run.lower_is_positive.iter().any(|name| name == score));
    Record::new().with_all((!run.lower_is_positive.is_empty()).then_some(("lower_is_positive", is_lower)))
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

/// A gate has the same number in every row. Its columns are empty where it does not judge.
pub(crate) fn gates<T: Gated>(report: &Report<T>, result: &T) -> Record {
    Record::from_iter(question_of(report).all_gates().enumerate().map(|(index, _)| {
        let name = format!("gate{}", index + 1);
        let verdict = result.verdict(index);
        let verdict = verdict.as_deref();
        let details = Record::new()
            .with("value", Cell::Metric(verdict.and_then(|verdict| verdict.value)))
            .with("passed", verdict.map_or(Cell::Null(ValueType::Flag), |verdict| Cell::Flag(verdict.passed)))
            .with("reason", Cell::optional_text(verdict.and_then(|verdict| verdict.reason.as_ref())));
        Record::new()
            .with(&name, Cell::optional_text(verdict.map(|verdict| &verdict.gate)))
            .and(details.under(&name))
    }))
}

pub(super) fn joined(sentences: &[impl std::borrow::Borrow<str>], separator: &str) -> Cell {
    Cell::optional_text((!sentences.is_empty()).then(|| sentences.join(separator)))
}

//! Every metric of one score, for people: about one screen.

use bineval_model::{Evaluation, Metric};

use super::points::{self, IN_BRIEF};
use super::{entry_of, interval_column, notes};
use crate::output::{Block, Cell, Record, Table, numbers, row};

/// With more thresholds than this, they share one table.
const MOST_IN_FULL: usize = 2;

pub(super) fn title(name: &str, result: &Evaluation) -> Block<'static> {
    let positives = numbers::count(result.positives);
    let negatives = numbers::count(result.negatives);
    Block::Title(format!("{name}: {positives} positive, {negatives} negative"))
}

pub(super) fn blocks(result: &Evaluation, level: Option<f64>) -> Vec<Block<'static>> {
    let mut blocks = vec![metric_groups(result, level), bounds(result)];
    if result.thresholds.len() <= MOST_IN_FULL {
        blocks.extend(result.thresholds.iter().flat_map(|point| points::in_full(point, level)));
    } else {
        let lines = result.thresholds.iter().flat_map(|point| points::in_lines(point, level));
        blocks.push(Block::Table(Table::of_lines(lines)));
    }
    let reasons = reasons(result).into_iter().map(|reason| format!("Undefined: {reason}."));
    blocks.extend([best_thresholds(result), Block::Lines(reasons.chain(notes(&result.notes)).collect())]);
    blocks
}

/// Why metrics are undefined, with each reason once.
pub(super) fn reasons(result: &Evaluation) -> Vec<&str> {
    let mut reasons: Vec<_> = result.metrics().filter_map(|(_, value)| value.err()).collect();
    reasons.sort_unstable();
    reasons.dedup();
    reasons
}

pub(super) fn why_no_auc(result: &Evaluation) -> Option<&str> {
    entry_of(Metric::RocAuc, result.metrics())?.err()
}

/// An estimate of the binned method is marked as one.
pub(super) fn metric_cell(result: &Evaluation, metric: Metric) -> Cell {
    match result.metric(metric) {
        Some(value) if result.is_approximate(metric) || result.bounds(metric).is_some() => {
            Cell::Figure(format!("~{}", numbers::metric(Some(value))))
        }
        value => Cell::Metric(value),
    }
}

fn metric_groups(result: &Evaluation, level: Option<f64>) -> Block<'static> {
    use Metric::*;
    let is_probability =
        |metric| matches!(metric, LogLoss | NormalizedEntropy | Brier | CalibrationRatio | Ece | Prevalence);
    let group = |title, probability| {
        let metrics = result.metrics().filter(|&(metric, _)| is_probability(metric) == probability);
        Table::of_lines(metrics.map(|(metric, value)| {
            let line = Record::new().with(title, Cell::text(metric)).with("", metric_cell(result, metric));
            line.and(interval_column(level, value.ok().and(entry_of(metric, result.intervals()))))
        }))
    };
    Block::Pair(group("Ranking", false), group("Probabilities", true))
}

fn bounds(result: &Evaluation) -> Block<'static> {
    let line = |(metric, _)| Some(row(metric, numbers::bounds(result.bounds(metric)?).map(Cell::Figure)));
    Block::Table(Table::new(["The exact value is", "at least", "at most"], result.metrics().filter_map(line)))
}

fn best_thresholds(result: &Evaluation) -> Block<'static> {
    let best = &result.best;
    let best = [("F1", &best.f1), ("Youden's J", &best.youden), ("Top left", &best.top_left)];
    Block::Table(Table::of_lines(best.map(|(name, point)| {
        Record::new().with("Best by", Cell::text(name)).and(points::in_brief(point.as_ref(), &IN_BRIEF))
    })))
}

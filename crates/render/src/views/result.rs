//! The metrics of one result that need no threshold, and the sentences about it.

use bineval_model::{Evaluation, Metric};

use super::asked::{self, Asked};
use super::{entry_of, interval_column, notes};
use crate::output::{Block, Cell, Record, Table, numbers, shortened};

pub(super) fn classes(result: &Evaluation) -> String {
    format!("{} positive, {} negative", numbers::count(result.positives), numbers::count(result.negatives))
}

/// Why metrics are undefined, with each reason once.
pub(super) fn reasons(result: &Evaluation) -> Vec<&str> {
    reasons_of(result, |_| true)
}

fn reasons_of(result: &Evaluation, is_shown: impl Fn(Metric) -> bool) -> Vec<&str> {
    let shown = result.metrics().filter(|&(metric, _)| is_shown(metric));
    let mut reasons: Vec<_> = shown.filter_map(|(_, value)| value.err()).collect();
    reasons.sort_unstable();
    reasons.dedup();
    reasons
}

/// The reasons and the notes.
pub(super) fn sentences(result: &Evaluation, asked: Asked) -> Vec<String> {
    // The reason gives advice about logits, which a score with no sign of being one does not need.
    let best = [result.best.f1, result.best.youden, result.best.top_left];
    let may_be_logits = best.iter().flatten().any(|point| point.threshold < 0.0);
    let explains_all = may_be_logits || asked.wants_probabilities() || asked::has_probabilities(result);
    let reasons = reasons_of(result, |metric| explains_all || !asked::is_of_probabilities(metric));
    let is_other_scale = !explains_all && result.metric(Metric::Prevalence).is_some();
    let scale = is_other_scale.then(|| {
        "The scores are not probabilities of the positive class, so there is no log loss or calibration."
            .to_owned()
    });
    let reasons = reasons.into_iter().map(|reason| format!("Undefined: {reason}."));
    reasons.chain(scale).chain(notes(&result.notes)).collect()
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

/// The value, and its interval where there is a level.
pub(super) fn estimate(heading: &str, result: &Evaluation, metric: Metric, level: Option<f64>) -> Record {
    let interval = result.metric(metric).and(entry_of(metric, result.intervals()));
    Record::new().with(heading, metric_cell(result, metric)).and(interval_column(level, interval))
}

/// Without those of probabilities, unless some score is one or they were asked about.
pub(super) fn metrics_shown(results: &[&Evaluation], asked: Asked) -> Vec<Metric> {
    let shows_all =
        asked.wants_probabilities() || results.iter().any(|result| asked::has_probabilities(result));
    let metrics = results.iter().take(1).flat_map(|result| result.metrics()).map(|(metric, _)| metric);
    metrics.filter(|&metric| shows_all || !asked::is_of_probabilities(metric)).collect()
}

pub(super) fn metric_groups(result: &Evaluation, asked: Asked) -> Block<'static> {
    let table = |title, metrics: &[Metric]| {
        Table::of_lines(metrics.iter().map(|&metric| {
            Record::new().with(title, Cell::text(metric)).and(estimate(
                "",
                result,
                metric,
                asked.0.confidence,
            ))
        }))
    };
    let shown = metrics_shown(&[result], asked);
    let (of_probabilities, of_ranking): (Vec<_>, Vec<_>) =
        shown.iter().partition(|&&metric| asked::is_of_probabilities(metric) || metric == Metric::Prevalence);
    match of_probabilities[..] {
        [Metric::Prevalence] => Block::Table(table("Metric", &shown)),
        _ => Block::Pair(table("Ranking", &of_ranking), table("Probabilities", &of_probabilities)),
    }
}

/// The metrics on the line of a slice, with headings no wider than they have to be.
const IN_A_LINE: [(Metric, &str); 8] = [
    (Metric::RocAuc, "ROC AUC"),
    (Metric::Gauc, "GAUC"),
    (Metric::GaucCoverage, "Coverage"),
    (Metric::AveragePrecision, "Avg prec."),
    (Metric::LogLoss, "Log loss"),
    (Metric::NormalizedEntropy, "Norm. entropy"),
    (Metric::CalibrationRatio, "Cal. ratio"),
    (Metric::Prevalence, "Prevalence"),
];

pub(super) fn metrics_in_a_line(results: &[&Evaluation]) -> Vec<(Metric, &'static str)> {
    let is_shown =
        |metric| metric == Metric::RocAuc || results.iter().any(|one| one.metric(metric).is_some());
    IN_A_LINE.into_iter().filter(|&(metric, _)| is_shown(metric)).collect()
}

/// Only ROC AUC has its interval or its bounds.
pub(super) fn in_a_line(result: &Evaluation, metrics: &[(Metric, &str)], level: Option<f64>) -> Record {
    Record::from_iter(metrics.iter().map(|&(metric, heading)| {
        let bounds = (metric == Metric::RocAuc && result.is_approximate(Metric::Gini)).then(|| {
            let ends = result.bounds(metric).map(|bounds| numbers::bounds(bounds).map(Cell::Figure));
            ["at least", "at most"].into_iter().zip(ends.unwrap_or([Cell::Blank, Cell::Blank]))
        });
        estimate(heading, result, metric, level.filter(|_| metric == Metric::RocAuc))
            .with_all(bounds.into_iter().flatten())
    }))
}

pub(super) fn short_name(result: &Evaluation) -> String {
    shortened(&result.score)
}

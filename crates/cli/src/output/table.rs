//! A report for people: one screen for each score.

use bineval::{Evaluation, Method, Metric, Point, PointMetric, Report};

use super::grid::{self, Row, row};
use super::numbers::{self, counted};
use super::printable;

/// The metrics that sum up a threshold in one line.
const IN_BRIEF: [PointMetric; 4] =
    [PointMetric::Precision, PointMetric::Recall, PointMetric::Fpr, PointMetric::F1];
/// With more thresholds than this, each gets only a line.
const MOST_IN_FULL: usize = 2;

pub(super) fn render(report: &Report) -> String {
    let mut summary = format!("{} from {}", counted(report.rows, "row"), counted(report.files, "file"));
    if report.rows_dropped > 0 {
        summary += &format!("; {} dropped for missing values", counted(report.rows_dropped, "row"));
    }
    if let Some(adapter) = &report.adapter {
        summary += &format!("; counted on {}", printable(adapter));
    }
    if report.method == Method::Binned {
        summary += "\nBinned method: ~ marks an estimate, and so are the best thresholds. Confusion counts are exact.";
    }
    let paragraphs = [vec![summary]].into_iter().chain(report.results.iter().flat_map(paragraphs));
    paragraphs
        .filter(|lines| !lines.is_empty())
        .map(|lines| lines.join("\n") + "\n")
        .collect::<Vec<_>>()
        .join("\n")
}

fn paragraphs(result: &Evaluation) -> Vec<Vec<String>> {
    let (positives, negatives) = (numbers::count(result.positives), numbers::count(result.negatives));
    let title = format!("{}: {positives} positive, {negatives} negative", printable(&result.score));
    let mut paragraphs = vec![vec![title], metric_groups(result), bounds(result)];
    if result.thresholds.len() <= MOST_IN_FULL {
        paragraphs.extend(
            result.thresholds.iter().flat_map(|point| [confusion_matrix(point), point_metrics(point)]),
        );
    } else {
        paragraphs.push(threshold_list(&result.thresholds));
    }
    paragraphs.extend([best_thresholds(result), remarks(result)]);
    paragraphs
}

fn metric_groups(result: &Evaluation) -> Vec<String> {
    use Metric::*;
    let is_ranking = |metric| {
        matches!(metric, RocAuc | Gini | PartialAuc | PartialAucStandardized | AveragePrecision | Ks)
    };
    let group = |title, ranking| {
        let metrics = result.metrics().filter(|&(metric, _)| is_ranking(metric) == ranking);
        let rows = metrics.map(|(metric, value)| {
            let is_estimate =
                value.is_ok() && (result.is_approximate(metric) || result.bounds(metric).is_some());
            row(
                format!("  {metric}"),
                [format!("{}{}", if is_estimate { "~" } else { "" }, numbers::metric(value.ok()))],
            )
        });
        [row(title, [])].into_iter().chain(rows).collect::<Vec<_>>()
    };
    grid::side_by_side(&group("Ranking", true), &group("Probabilities", false))
}

fn bounds(result: &Evaluation) -> Vec<String> {
    let line = |(metric, _)| Some(row(format!("  {metric}"), numbers::bounds(result.bounds(metric)?)));
    let rows: Vec<_> = result.metrics().filter_map(line).collect();
    let heading =
        (!rows.is_empty()).then(|| row("The exact value is", ["at least", "at most"].map(String::from)));
    grid::lines(&heading.into_iter().chain(rows).collect::<Vec<_>>())
}

fn confusion_matrix(point: &Point) -> Vec<String> {
    let title = format!("At threshold {}", numbers::threshold(point.threshold));
    grid::lines(&[
        row(title, ["predicted positive", "predicted negative"].map(String::from)),
        row("  actual positive", [point.true_positives, point.false_negatives].map(numbers::mass)),
        row("  actual negative", [point.false_positives, point.true_negatives].map(numbers::mass)),
    ])
}

fn point_metrics(point: &Point) -> Vec<String> {
    let rows: Vec<_> =
        point.metrics().map(|(metric, value)| row(format!("  {metric}"), [numbers::metric(value)])).collect();
    let (left, right) = rows.split_at(rows.len().div_ceil(2));
    grid::side_by_side(left, right)
}

fn threshold_list(points: &[Point]) -> Vec<String> {
    let cells = ["TP", "FP", "FN", "TN"].map(String::from);
    let heading =
        row("Threshold", cells.into_iter().chain(points[0].metrics().map(|(metric, _)| metric.to_string())));
    let line = |point: &Point| {
        let cells =
            [point.true_positives, point.false_positives, point.false_negatives, point.true_negatives];
        let metrics = point.metrics().map(|(_, value)| numbers::metric(value));
        row(numbers::threshold(point.threshold), cells.map(numbers::mass).into_iter().chain(metrics))
    };
    grid::lines(&[heading].into_iter().chain(points.iter().map(line)).collect::<Vec<_>>())
}

fn best_thresholds(result: &Evaluation) -> Vec<String> {
    let heading =
        row("Best by", ["Threshold".to_owned()].into_iter().chain(IN_BRIEF.map(|metric| metric.to_string())));
    let line = |(name, point): (&str, Option<Point>)| -> Row {
        let Some(point) = point else { return row(name, [numbers::metric(None)]) };
        let metrics = IN_BRIEF.map(|metric| numbers::metric(point.metric(metric)));
        row(name, [numbers::threshold(point.threshold)].into_iter().chain(metrics))
    };
    let best = [
        ("  F1", result.best.f1),
        ("  Youden's J", result.best.youden),
        ("  Top left", result.best.top_left),
    ];
    grid::lines(&[heading].into_iter().chain(best.map(line)).collect::<Vec<_>>())
}

fn remarks(result: &Evaluation) -> Vec<String> {
    let mut reasons: Vec<_> = result.metrics().filter_map(|(_, value)| value.err()).collect();
    reasons.sort_unstable();
    reasons.dedup();
    let reasons = reasons.into_iter().map(|reason| format!("Undefined: {reason}."));
    reasons.chain(result.notes.iter().map(|note| format!("Note: {}", printable(note)))).collect()
}

//! The figures that the table of slices has for each kind of result.

use bineval_model::{Comparison, Delta, Evaluation, Metric, MetricTable, PointMetric, question_of};

use super::cells::{self, PageCell, PageColumn, column};
use super::cut_offs::Place;
use super::outline::{Outline, Sided};
use crate::views::better::{self, BetterModel};

const METRICS: [Metric; 9] = {
    use Metric::*;
    [
        Prevalence,
        RocAuc,
        PartialAuc,
        Gauc,
        AveragePrecision,
        LogLoss,
        NormalizedEntropy,
        Brier,
        CalibrationRatio,
    ]
};

/// A difference takes a wide column, so the others are left to CSV and JSON.
const DELTAS: [Metric; 5] = {
    use Metric::*;
    [RocAuc, Gauc, AveragePrecision, LogLoss, Brier]
};

const MOST_CUT_OFFS: usize = 3;

pub(super) trait Tabled: Sided {
    /// The heading of the column that tells a slice's rows apart.
    const SERIES: &str;

    /// `shown` is not empty.
    fn columns(shown: &[&Self], outline: &Outline<Self>) -> Vec<PageColumn>;

    /// What those leave unsaid.
    fn legend(_outline: &Outline<Self>) -> Option<String> {
        None
    }
}

impl Tabled for Evaluation {
    const SERIES: &str = "Score";

    fn columns(shown: &[&Self], outline: &Outline<Self>) -> Vec<PageColumn> {
        let mut columns = sizes(shown, 0, ["Rows", "Clusters", "Positives"]);
        for metric in METRICS.into_iter().filter(|&metric| outline.shows(metric)) {
            if shown[0].metrics().any(|(computed, _)| computed == metric) {
                columns.push(column(metric, shown, |result| PageCell::metric(result, metric)));
            }
        }
        for cut_off in outline.cut_offs().iter().take(MOST_CUT_OFFS) {
            columns.extend(rates(outline).map(|metric| {
                let title = format!("{metric} at {}", cut_off.name);
                column(title, shown, |result| PageCell::rate(cut_off.point(result), metric))
            }));
        }
        columns
    }
}

impl Tabled for Comparison {
    const SERIES: &str = "Candidate";

    fn columns(shown: &[&Self], outline: &Outline<Self>) -> Vec<PageColumn> {
        let level = outline.report.confidence.unwrap_or_default();
        let is_compared = |&metric: &Metric| {
            outline.shows(metric) && shown[0].deltas().any(|(compared, _)| compared == metric)
        };
        let of_metric = |metric| differences(metric, "", shown, level, |result| result.delta(metric));
        let mut columns = Vec::from_iter(DELTAS.into_iter().filter(is_compared).map(of_metric));
        for cut_off in outline.cut_offs().iter().take(MOST_CUT_OFFS) {
            let Place::OperatingPoint(index) = cut_off.place else { continue };
            let place = format!(" at {}", cut_off.name);
            let of_rate =
                |rate| differences(rate, &place, shown, level, |result| result.delta_at(index, rate));
            columns.extend(rates(outline).map(of_rate));
        }
        if outline.report.run.has_two_samples() {
            columns.extend(sizes(shown, 0, ["Baseline rows", "Baseline clusters", "Baseline positives"]));
            columns.extend(sizes(shown, 1, ["Candidate rows", "Candidate clusters", "Candidate positives"]));
        } else {
            columns.extend(sizes(shown, 0, ["Rows", "Clusters", "Positives"]));
        }
        columns.extend([
            column("Baseline ROC AUC", shown, |result| PageCell::metric(&result.baseline, Metric::RocAuc)),
            column("Candidate ROC AUC", shown, |result| PageCell::metric(&result.candidate, Metric::RocAuc)),
        ]);
        columns
    }

    fn legend(outline: &Outline<Self>) -> Option<String> {
        let rule = better::rule_for_slices(outline.report.confidence?);
        Some(format!("A difference is the candidate minus the baseline. {rule}"))
    }
}

fn rates<T>(outline: &Outline<T>) -> impl Iterator<Item = PointMetric> {
    let cost = question_of(outline.report).cost_fp.map(|_| PointMetric::Cost);
    [PointMetric::Precision, PointMetric::Recall].into_iter().chain(cost)
}

fn differences(
    metric: impl MetricTable + std::fmt::Display,
    place: &str,
    shown: &[&Comparison],
    level: f64,
    delta_of: impl Fn(&Comparison) -> Option<Delta>,
) -> PageColumn {
    let reach = cells::reach(shown.iter().filter_map(|result| delta_of(result)));
    column(format!("{metric}{place}: difference"), shown, |result| {
        let delta = delta_of(result);
        let better = delta.and_then(|delta| BetterModel::of(metric, delta, &result.slice, level));
        PageCell::delta(delta, better, reach)
    })
}

fn sizes<T: Sided>(shown: &[&T], side: usize, [rows, clusters, positives]: [&str; 3]) -> Vec<PageColumn> {
    let size = |title, count: fn(&Evaluation) -> Option<u64>| {
        let cells = shown.iter().map(|result| count(result.sides()[side]).map(PageCell::count));
        Some((String::from(title), cells.collect::<Option<_>>()?))
    };
    let sizes = [
        size(rows, |result| Some(result.rows)),
        size(clusters, |result| result.clusters),
        size(positives, |result| Some(result.positives)),
    ];
    sizes.into_iter().flatten().collect()
}

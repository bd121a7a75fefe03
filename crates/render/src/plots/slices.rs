//! The table of slices, of which only the most telling are shown when there are too many.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use bineval_model::{Comparison, Evaluation, Metric, PointMetric};
use serde::Serialize;

use super::cells::{self, PageCell};
use super::words;
use crate::output::numbers;
use crate::views::better::{self, BetterModel};
use crate::views::gates::Named;

const METRICS: [Metric; 8] = {
    use Metric::*;
    [Prevalence, RocAuc, PartialAuc, Gauc, AveragePrecision, LogLoss, Brier, CalibrationRatio]
};

/// A difference takes a wide column, so the others are left to CSV and JSON.
const DELTAS: [Metric; 5] = {
    use Metric::*;
    [RocAuc, Gauc, AveragePrecision, LogLoss, Brier]
};

/// Each cell takes about a kilobyte while the page is made, so a table with many gates has fewer rows.
const MOST_GATE_CELLS: usize = 20_000;

#[derive(Default, Serialize)]
pub(super) struct SliceTable {
    columns: Vec<String>,
    rows: Vec<Vec<PageCell>>,
    remarks: Vec<String>,
}

/// A result that may be of a slice.
pub(super) trait Sliced: Named {
    fn evaluations(&self) -> Vec<&Evaluation>;
    /// The headings and cells that come between the slice's name and its gates.
    fn columns(shown: &[&Self], level: f64) -> Vec<(String, Vec<PageCell>)>;
    /// What those leave unsaid.
    fn legend(_level: f64) -> Option<String> {
        None
    }
}

impl Sliced for Evaluation {
    fn evaluations(&self) -> Vec<&Evaluation> {
        vec![self]
    }

    fn columns(shown: &[&Self], _level: f64) -> Vec<(String, Vec<PageCell>)> {
        let mut columns = Vec::new();
        if shown.iter().any(|result| result.score != shown[0].score) {
            columns.push(column("Score", shown, |result| PageCell::words(words::name(&result.score))));
        }
        columns.extend(sizes(shown));
        for metric in METRICS {
            if shown[0].metrics().any(|(computed, _)| computed == metric) {
                columns.push(column(metric, shown, |result| PageCell::metric(result, metric)));
            }
        }
        let Some(first) = shown[0].thresholds.first() else { return columns };
        for metric in [PointMetric::Precision, PointMetric::Recall] {
            let title = format!("{metric} at {}", numbers::exact(first.threshold));
            columns.push(column(title, shown, |result| {
                let point = &result.thresholds[0];
                let details = point.interval(metric).map(cells::range).into_iter().collect();
                PageCell { details, ..PageCell::number(point.metric(metric)) }
            }));
        }
        columns
    }
}

impl Sliced for Comparison {
    fn evaluations(&self) -> Vec<&Evaluation> {
        vec![&self.baseline, &self.candidate]
    }

    fn columns(shown: &[&Self], level: f64) -> Vec<(String, Vec<PageCell>)> {
        let is_compared = |metric: &Metric| shown[0].deltas().any(|(compared, _)| compared == *metric);
        let deltas = DELTAS.into_iter().filter(is_compared).map(|metric| {
            let reach = cells::reach(shown.iter().filter_map(|result| result.delta(metric)));
            column(format!("{metric}: difference"), shown, |result| {
                let delta = result.delta(metric);
                let better = delta.and_then(|delta| BetterModel::of(metric, delta, &result.slice, level));
                PageCell::delta(delta, better, reach)
            })
        });
        let rest = [
            column("Baseline ROC AUC", shown, |result| PageCell::metric(&result.baseline, Metric::RocAuc)),
            column("Candidate ROC AUC", shown, |result| PageCell::metric(&result.candidate, Metric::RocAuc)),
        ];
        deltas.chain(sizes(shown)).chain(rest).collect()
    }

    fn legend(level: f64) -> Option<String> {
        Some(better::rule_for_slices(level))
    }
}

fn sizes<T: Sliced>(shown: &[&T]) -> impl Iterator<Item = (String, Vec<PageCell>)> {
    let size = |title, count: fn(&Evaluation) -> Option<u64>| {
        let cells = shown.iter().map(|result| count(result.evaluations()[0]).map(PageCell::count));
        Some((String::from(title), cells.collect::<Option<_>>()?))
    };
    let sizes = [
        size("Rows", |result| Some(result.rows)),
        size("Clusters", |result| result.clusters),
        size("Positives", |result| Some(result.positives)),
    ];
    sizes.into_iter().flatten()
}

fn column<T>(title: impl ToString, shown: &[&T], cell: impl Fn(&T) -> PageCell) -> (String, Vec<PageCell>) {
    (title.to_string(), shown.iter().map(|result| cell(result)).collect())
}

impl SliceTable {
    /// Has at most `most_rows`, or one slice for every score if that is more. Only comparisons use the `level`.
    pub(super) fn new<T: Sliced>(results: &[T], level: f64, most_rows: usize) -> Self {
        // Each score has the same slices in the same order, after its whole population.
        let scores: Vec<_> = results.split(|result| result.slice().is_whole()).skip(1).collect();
        let total = scores.first().map_or(0, |slices| slices.len());
        if total == 0 {
            return Self::default();
        }
        let of_slice = |index: usize| scores.iter().filter_map(move |slices| slices.get(index));
        let passes = |index| of_slice(index).flat_map(T::verdicts).all(|verdict| verdict.passed);
        let mut indices: Vec<_> = (0..total).collect();
        indices.sort_by_cached_key(|&index| (passes(index), Reverse(scores[0][index].evaluations()[0].rows)));
        let has_failure = !passes(indices[0]);
        let most_rows = most_rows.min(MOST_GATE_CELLS / scores[0][0].verdicts().len().max(1));
        indices.truncate((most_rows / scores.len()).max(1));
        indices.sort_unstable();

        let mut table =
            Self::of(&indices.iter().flat_map(|&index| of_slice(index)).collect::<Vec<_>>(), level);
        if indices.len() < total {
            let [shown, total] = [indices.len(), total].map(|slices| numbers::count(slices as u64));
            let rule =
                if has_failure { "the largest that fail a gate, then the largest" } else { "the largest" };
            table.remarks.insert(
                0,
                format!("Only {shown} of {total} slices are shown: {rule}. The report as CSV or JSON lists them all."),
            );
        }
        table
    }

    fn of<T: Sliced>(shown: &[&T], level: f64) -> Self {
        let mut columns = vec![column("Slice", shown, |result| {
            PageCell::words(words::name(&words::slice(result.slice())))
        })];
        columns.extend(T::columns(shown, level));
        for (index, verdict) in shown[0].verdicts().iter().enumerate() {
            columns.push(column(words::name(&verdict.gate), shown, |result| {
                result.verdict(index).map(|verdict| PageCell::verdict(&verdict)).unwrap_or_default()
            }));
        }
        let mut table = Self { rows: shown.iter().map(|_| Vec::new()).collect(), ..Self::default() };
        for (title, cells) in columns {
            table.columns.push(title);
            table.rows.iter_mut().zip(cells).for_each(|(row, cell)| row.push(cell));
        }
        table.remarks.extend(T::legend(level));
        let metrics = shown.iter().flat_map(|result| result.evaluations()).flat_map(Evaluation::metrics);
        let reasons: BTreeSet<_> = metrics.filter_map(|(_, value)| value.err()).collect();
        table.remarks.extend(reasons.into_iter().map(|reason| format!("Undefined where {reason}.")));
        table
    }
}

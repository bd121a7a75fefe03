//! The head of a comparison's page. For each candidate: a card for each metric's difference, and tables of rates.

use bineval_model::{Comparison, Delta, Metric, MetricTable, PointMetric, question_of};
use serde::Serialize;

use super::cells::{self, PageCell, PageTable};
use super::cut_offs::{self, CutOff, Place};
use super::outline::{Outline, Series, is_probability, needs_probabilities};
use super::words;
use crate::output::numbers;
use crate::views::better::{self, BetterModel};

const MOST_CANDIDATES: usize = 12;
/// For all candidates together.
const MOST_RATE_TABLES: usize = 24;

#[derive(Serialize)]
pub(super) struct DifferenceSection {
    candidates: Vec<Candidate>,
    remark: Option<String>,
}

#[derive(Serialize)]
struct Candidate {
    title: String,
    metrics: Vec<Difference>,
    /// Each with the name of its cut-off.
    rates: Vec<(String, PageTable)>,
    remark: Option<String>,
}

#[derive(Serialize)]
struct Difference {
    title: String,
    cell: PageCell,
    verdict: Option<&'static str>,
    baseline: String,
    candidate: String,
    /// Such as `+1.20%`, of the baseline's value.
    relative: Option<String>,
    test: Option<String>,
}

impl DifferenceSection {
    pub(super) fn new(outline: &Outline<Comparison>) -> Self {
        let shown = &outline.series[..outline.series.len().min(MOST_CANDIDATES)];
        let candidate = |series| Candidate::new(series, outline, MOST_RATE_TABLES / shown.len());
        Self {
            candidates: shown.iter().map(candidate).collect(),
            remark: words::only_first(shown.len(), outline.series.len(), "comparisons are shown"),
        }
    }
}

impl Candidate {
    fn new(series: &Series<Comparison>, outline: &Outline<Comparison>, most_tables: usize) -> Self {
        let (report, whole) = (outline.report, series.whole);
        let level = report.confidence.unwrap_or_default();
        let models = [&whole.baseline, &whole.candidate];
        let are_probabilities = models.into_iter().all(is_probability);
        let of_metric = |(metric, delta): (Metric, _)| {
            Difference::new(metric, delta, models.map(|model| model.metric(metric)), whole, level)
        };
        let deltas = whole.deltas().filter(|&(metric, _)| are_probabilities || !needs_probabilities(metric));

        // Of the thresholds, only the first has differences.
        let mut compared = cut_offs::asked(report);
        compared.retain(|cut_off| !matches!(cut_off.place, Place::Threshold(1..)));
        if are_probabilities && question_of(report).thresholds.is_empty() {
            compared.push(cut_offs::first_threshold(report));
        }
        let table = |cut_off: &CutOff| (cut_off.name.clone(), rates(whole, cut_off, level));
        Self {
            title: match report.run.has_two_samples() {
                true => format!("{}: the candidate sample minus the baseline sample", series.name),
                false => {
                    format!("Candidate {} minus baseline {}", series.name, words::name(&whole.baseline.score))
                }
            },
            metrics: deltas.map(of_metric).collect(),
            rates: compared.iter().take(most_tables).map(table).collect(),
            remark: words::only_first(most_tables, compared.len(), "points have a table of rates"),
        }
    }
}

fn rates(whole: &Comparison, cut_off: &CutOff, level: f64) -> PageTable {
    let deltas: Vec<_> = match cut_off.place {
        Place::Threshold(_) => whole.rate_deltas().collect(),
        Place::OperatingPoint(index) => whole.deltas_at(index).collect(),
    };
    let points = [&whole.baseline, &whole.candidate].map(|model| cut_off.point(model));
    let row = |(metric, delta): (PointMetric, _)| {
        let values = points.map(|point| point?.metric(metric));
        let rate = Difference::new(metric, delta, values, whole, level);
        let verdict = PageCell::words(rate.verdict.unwrap_or_default().to_owned());
        vec![
            PageCell::words(rate.title),
            PageCell::figure(rate.baseline),
            PageCell::figure(rate.candidate),
            rate.cell,
            PageCell { details: Vec::from_iter(rate.test), ..verdict },
        ]
    };
    PageTable {
        columns: ["Rate", "Baseline", "Candidate", "Difference", "Verdict"].map(String::from).into(),
        rows: deltas.into_iter().map(row).collect(),
        remarks: Vec::new(),
    }
}

impl Difference {
    fn new(
        metric: impl MetricTable + std::fmt::Display,
        delta: Option<Delta>,
        values: [Option<f64>; 2],
        whole: &Comparison,
        level: f64,
    ) -> Self {
        let better = delta.and_then(|delta| BetterModel::of(metric, delta, &whole.slice, level));
        let [baseline, candidate] = values.map(numbers::metric);
        let test = delta.and_then(|delta| delta.z.zip(delta.p));
        Self {
            title: match better::direction(metric) {
                Some(direction) => format!("{metric} ({direction} is better)"),
                None => metric.to_string(),
            },
            cell: PageCell::delta(delta, better, cells::reach(delta.into_iter())),
            verdict: better.map(|better| match better {
                BetterModel::Candidate => "The candidate is better.",
                BetterModel::Baseline => "The candidate is worse.",
                BetterModel::Unclear if test.is_none() => {
                    "The difference shows no spread, so it has no test."
                }
                BetterModel::Unclear | BetterModel::Neither => "The interval includes zero.",
            }),
            baseline,
            candidate,
            relative: delta.and_then(|delta| delta.relative).map(|share| format!("{:+.2}%", 100.0 * share)),
            test: test.map(|(z, p)| format!("z = {z:.2}, p-value {}", numbers::p_value(p))),
        }
    }
}

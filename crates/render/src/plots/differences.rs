//! The head of a comparison's page: a card for each metric's difference, and a table of those of the rates.

use bineval_model::{Comparison, Delta, Metric, MetricTable, PointMetric};
use serde::Serialize;

use super::cells::{self, PageCell};
use crate::output::numbers;
use crate::views::better::{self, BetterModel};

#[derive(Serialize)]
pub(super) struct Differences {
    metrics: Vec<Difference>,
    /// The one that the rates are taken at.
    threshold: String,
    rates: Vec<Difference>,
}

#[derive(Serialize)]
struct Difference {
    title: String,
    cell: PageCell,
    verdict: Option<&'static str>,
    baseline: String,
    candidate: String,
    test: Option<String>,
}

impl Differences {
    pub(super) fn new(whole: &Comparison, level: f64) -> Self {
        let models = [&whole.baseline, &whole.candidate];
        let of_metric = |(metric, delta): (Metric, _)| {
            Difference::new(metric, delta, models.map(|model| model.metric(metric)), whole, level)
        };
        let of_rate = |(metric, delta): (PointMetric, _)| {
            Difference::new(
                metric,
                delta,
                models.map(|model| model.thresholds[0].metric(metric)),
                whole,
                level,
            )
        };
        Self {
            metrics: whole.deltas().map(of_metric).collect(),
            threshold: numbers::exact(whole.baseline.thresholds[0].threshold),
            rates: whole.rate_deltas().map(of_rate).collect(),
        }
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
                BetterModel::Unclear | BetterModel::Neither => "The interval includes zero.",
            }),
            baseline,
            candidate,
            test: test.map(|(z, p)| format!("z = {z:.2}, p-value {}", numbers::p_value(p))),
        }
    }
}

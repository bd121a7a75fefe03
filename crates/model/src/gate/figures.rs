//! The figures that a gate can name. Which of them a request has follows from the tables of metrics.

use std::panic::RefUnwindSafe;

use crate::{
    Bounds, Comparison, Delta, Evaluation, Gated, Interval, Metric, MetricTable, Need, PendingVerdicts,
    Point, PointMetric, Request,
};

const UNDEFINED: &str = "it is undefined";

/// A kind of result whose figures gates can name.
pub trait Judged: Gated + 'static {
    type Figure: Copy + Send + Sync + RefUnwindSafe;

    /// Those that the results of `request` have, each with its name.
    fn figures(request: &Request) -> Vec<(String, Self::Figure)>;

    /// The error says why the figure has no value.
    fn observe(&self, figure: Self::Figure) -> Result<Observed<'_>, String>;

    fn set_pending_verdicts(&mut self, pending: PendingVerdicts<Self>);
}

pub struct Observed<'a> {
    pub(super) value: f64,
    pub(super) certainty: Certainty<'a>,
}

pub(super) enum Certainty<'a> {
    Exact,
    /// A fraction of counts, which rounding must not move across a limit.
    Fraction(&'a Point, PointMetric),
    Within(Bounds),
    Estimate,
}

/// Figures of a point are those of the first threshold.
#[derive(Clone, Copy)]
pub enum Figure {
    Metric(Metric),
    MetricInterval(Metric, IntervalPart),
    PointMetric(PointMetric),
    PointInterval(PointMetric, IntervalPart),
    /// An index of [`Point::CELLS`].
    Cell(usize),
    Count(fn(&Evaluation) -> u64),
}

type IntervalPart = fn(Interval) -> f64;

const INTERVAL_PARTS: [(&str, IntervalPart); 3] =
    [("low", |interval| interval.low), ("high", |interval| interval.high), ("se", |interval| interval.se)];

const COUNTS: [(&str, Figure); 3] = [
    ("rows", Figure::Count(|result| result.rows)),
    ("positives", Figure::Count(|result| result.positives)),
    ("negatives", Figure::Count(|result| result.negatives)),
];

#[derive(Clone, Copy)]
pub enum ComparisonFigure {
    /// With an index of [`Delta::PARTS`].
    Delta(Metric, usize),
    RateDelta(PointMetric, usize),
    Baseline(Figure),
    Candidate(Figure),
}

fn is_computed(metric: impl MetricTable, request: &Request) -> bool {
    match metric.traits().needs {
        None => true,
        Some(Need::MaxFpr) => request.question.max_fpr.is_some(),
        Some(Need::Beta) => request.question.beta.is_some(),
        Some(Need::Groups) => request.columns.gauc.is_some(),
    }
}

/// The figures of one table: its metrics, then the parts of their intervals.
fn figures_of_table<M: MetricTable>(
    request: &Request,
    name_of: fn(M) -> &'static str,
    value: fn(M) -> Figure,
    interval: fn(M, IntervalPart) -> Figure,
) -> Vec<(String, Figure)> {
    let computed = M::ALL.iter().copied().filter(|&metric| is_computed(metric, request));
    let mut figures: Vec<_> = computed.map(|metric| (name_of(metric).to_owned(), value(metric))).collect();
    if request.question.confidence.is_some() {
        for metric in M::with_intervals().filter(|&metric| is_computed(metric, request)) {
            for (part_name, part) in INTERVAL_PARTS {
                figures.push((format!("{}.{part_name}", name_of(metric)), interval(metric, part)));
            }
        }
    }
    figures
}

fn figures_of_deltas<M: MetricTable>(
    request: &Request,
    name_of: fn(M) -> &'static str,
    figure: fn(M, usize) -> ComparisonFigure,
) -> Vec<(String, ComparisonFigure)> {
    let mut figures = Vec::new();
    for metric in M::with_intervals().filter(|&metric| is_computed(metric, request)) {
        let name = format!("delta.{}", name_of(metric));
        figures.push((name.clone(), figure(metric, 0)));
        // The whole population has no q, and every gate judges it.
        for (index, part) in Delta::PARTS.into_iter().enumerate().filter(|&(_, part)| part != "q") {
            figures.push((format!("{name}.{part}"), figure(metric, index)));
        }
    }
    figures
}

fn exact(value: Option<f64>) -> Result<Observed<'static>, String> {
    Ok(Observed { value: value.ok_or(UNDEFINED)?, certainty: Certainty::Exact })
}

fn certainty(evaluation: &Evaluation, metric: Metric) -> Certainty<'static> {
    match (evaluation.bounds(metric), evaluation.bounds(Metric::RocAuc)) {
        (Some(bounds), _) => Certainty::Within(bounds),
        (_, Some(auc)) if metric == Metric::Gini => {
            Certainty::Within(Bounds { low: 2.0 * auc.low - 1.0, high: 2.0 * auc.high - 1.0 })
        }
        _ if evaluation.is_approximate(metric) => Certainty::Estimate,
        _ => Certainty::Exact,
    }
}

impl Judged for Evaluation {
    type Figure = Figure;

    fn figures(request: &Request) -> Vec<(String, Figure)> {
        let mut figures = figures_of_table(request, Metric::name, Figure::Metric, Figure::MetricInterval);
        figures.extend(figures_of_table(
            request,
            PointMetric::name,
            Figure::PointMetric,
            Figure::PointInterval,
        ));
        let cells = Point::CELLS.into_iter().enumerate().map(|(index, name)| (name, Figure::Cell(index)));
        figures.extend(cells.chain(COUNTS).map(|(name, figure)| (name.to_owned(), figure)));
        figures
    }

    fn observe(&self, figure: Figure) -> Result<Observed<'_>, String> {
        let point = || self.thresholds.first().ok_or(UNDEFINED);
        match figure {
            Figure::Metric(metric) => {
                let (_, value) = self.metrics().find(|&(computed, _)| computed == metric).ok_or(UNDEFINED)?;
                let value = value.map_err(|reason| format!("{UNDEFINED}: {reason}"))?;
                Ok(Observed { value, certainty: certainty(self, metric) })
            }
            Figure::MetricInterval(metric, part) => exact(self.interval(metric).map(part)),
            Figure::PointMetric(metric) => {
                let value = point()?.metric(metric).ok_or(UNDEFINED)?;
                Ok(Observed { value, certainty: Certainty::Fraction(point()?, metric) })
            }
            Figure::PointInterval(metric, part) => exact(point()?.interval(metric).map(part)),
            Figure::Cell(index) => exact(Some(point()?.cell_values()[index])),
            Figure::Count(count) => exact(Some(count(self) as f64)),
        }
    }

    fn set_pending_verdicts(&mut self, pending: PendingVerdicts<Self>) {
        self.pending = pending;
    }
}

impl Judged for Comparison {
    type Figure = ComparisonFigure;

    fn figures(request: &Request) -> Vec<(String, ComparisonFigure)> {
        let mut figures = figures_of_deltas(request, Metric::name, ComparisonFigure::Delta);
        figures.extend(figures_of_deltas(request, PointMetric::name, ComparisonFigure::RateDelta));
        let of_model = Evaluation::figures(request);
        for (name, figure) in &of_model {
            figures.push((format!("baseline.{name}"), ComparisonFigure::Baseline(*figure)));
        }
        for (name, figure) in &of_model {
            figures.push((format!("candidate.{name}"), ComparisonFigure::Candidate(*figure)));
        }
        figures
    }

    fn observe(&self, figure: ComparisonFigure) -> Result<Observed<'_>, String> {
        match figure {
            ComparisonFigure::Delta(metric, part) => {
                exact(self.delta(metric).and_then(|delta| delta.parts()[part]))
            }
            ComparisonFigure::RateDelta(metric, part) => {
                exact(self.rate_delta(metric).and_then(|delta| delta.parts()[part]))
            }
            ComparisonFigure::Baseline(figure) => self.baseline.observe(figure),
            ComparisonFigure::Candidate(figure) => self.candidate.observe(figure),
        }
    }

    fn set_pending_verdicts(&mut self, pending: PendingVerdicts<Self>) {
        self.pending = pending;
    }
}

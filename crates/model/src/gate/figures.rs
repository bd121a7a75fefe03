//! The figures that a gate can name. Which of them a request has follows from the tables of metrics.

use std::panic::RefUnwindSafe;

use crate::report::adjust_across_slices;
use crate::request::Question;
use crate::{
    Bounds, Comparison, Delta, Evaluation, Gated, Interval, Metric, MetricTable, Need, PendingVerdicts,
    Point, PointMetric,
};

const UNDEFINED: &str = "it is undefined";

/// A kind of result whose figures gates can name.
pub trait Judged: Gated + 'static {
    type Figure: Copy + Send + Sync + RefUnwindSafe;

    /// Each with its name.
    fn figures(scope: Scope) -> Vec<(String, Self::Figure)>;

    /// The error says why the figure has no value.
    fn observe(&self, figure: Self::Figure) -> Result<Observed<'_>, String>;

    fn set_pending_verdicts(&mut self, pending: PendingVerdicts<Self>);

    /// What a least number of rows is held against.
    fn size(&self) -> u64;

    /// Adds the figures that depend on which other slices are reported.
    fn relate(_: &mut [Self]) {}
}

/// What decides which figures a result has.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub(crate) question: &'a Question,
    pub(crate) has_groups: bool,
    pub(crate) is_slice: bool,
}

pub struct Observed<'a> {
    pub(crate) value: f64,
    pub(super) certainty: Certainty<'a>,
}

pub(super) enum Certainty<'a> {
    Exact,
    /// A fraction of counts, which rounding must not move across a limit.
    Fraction(&'a Point, PointMetric),
    Within(Bounds),
    Estimate,
}

#[derive(Clone, Copy)]
pub enum Figure {
    Metric(Metric),
    MetricInterval(Metric, IntervalPart),
    PointMetric(Place, PointMetric),
    PointInterval(Place, PointMetric, IntervalPart),
    /// With an index of [`Point::CELLS`].
    Cell(Place, usize),
    Threshold(Place),
    Count(fn(&Evaluation) -> u64),
}

/// Which of a result's points a figure is of.
#[derive(Clone, Copy)]
pub enum Place {
    FirstThreshold,
    OperatingPoint(usize),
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
    RateDelta(Place, PointMetric, usize),
    Baseline(Figure),
    Candidate(Figure),
}

impl Scope<'_> {
    fn has(self, metric: impl MetricTable) -> bool {
        match metric.traits().needs {
            None => true,
            Some(Need::MaxFpr) => self.question.max_fpr.is_some(),
            Some(Need::Beta) => self.question.beta.is_some(),
            Some(Need::Costs) => self.question.cost_fp.is_some(),
            Some(Need::Groups) => self.has_groups,
        }
    }

    /// Each with what the names of its figures start with.
    fn places(self) -> impl Iterator<Item = (String, Place)> {
        let at =
            (0..self.question.at.len()).map(|index| (format!("at.{index}."), Place::OperatingPoint(index)));
        [(String::new(), Place::FirstThreshold)].into_iter().chain(at)
    }

    /// The figures of one table: its metrics, then the parts of their intervals.
    fn figures_of_table<M: MetricTable>(
        self,
        name_of: impl Fn(M) -> String,
        value: impl Fn(M) -> Figure,
        interval: impl Fn(M, IntervalPart) -> Figure,
    ) -> Vec<(String, Figure)> {
        let computed = M::ALL.iter().copied().filter(|&metric| self.has(metric));
        let mut figures: Vec<_> = computed.map(|metric| (name_of(metric), value(metric))).collect();
        if self.question.confidence.is_some() {
            for metric in M::with_intervals().filter(|&metric| self.has(metric)) {
                for (part_name, part) in INTERVAL_PARTS {
                    figures.push((format!("{}.{part_name}", name_of(metric)), interval(metric, part)));
                }
            }
        }
        figures
    }

    fn figures_of_deltas<M: MetricTable>(
        self,
        name_of: impl Fn(M) -> String,
        figure: impl Fn(M, usize) -> ComparisonFigure,
    ) -> Vec<(String, ComparisonFigure)> {
        let mut figures = Vec::new();
        for metric in M::with_intervals().filter(|&metric| self.has(metric)) {
            let name = format!("delta.{}", name_of(metric));
            figures.push((name.clone(), figure(metric, 0)));
            let parts =
                Delta::PARTS.into_iter().enumerate().filter(|&(_, part)| self.is_slice || part != "q");
            figures.extend(parts.map(|(index, part)| (format!("{name}.{part}"), figure(metric, index))));
        }
        figures
    }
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

    fn figures(scope: Scope) -> Vec<(String, Figure)> {
        let mut figures = scope.figures_of_table(
            |metric: Metric| metric.name().to_owned(),
            Figure::Metric,
            Figure::MetricInterval,
        );
        figures.extend(COUNTS.map(|(name, figure)| (name.to_owned(), figure)));
        for (start, place) in scope.places() {
            figures.extend(scope.figures_of_table(
                |rate: PointMetric| format!("{start}{}", rate.name()),
                |rate| Figure::PointMetric(place, rate),
                |rate, part| Figure::PointInterval(place, rate, part),
            ));
            let cells = Point::CELLS.into_iter().enumerate();
            figures.extend(cells.map(|(index, name)| (format!("{start}{name}"), Figure::Cell(place, index))));
            if let Place::OperatingPoint(_) = place {
                figures.push((format!("{start}threshold"), Figure::Threshold(place)));
            }
        }
        figures
    }

    fn observe(&self, figure: Figure) -> Result<Observed<'_>, String> {
        if self.is_absent() && !matches!(figure, Figure::Count(_)) {
            return Err(format!("{UNDEFINED}: this sample has no rows in the slice"));
        }
        let point = |place| match place {
            Place::FirstThreshold => Ok(&self.thresholds[0]),
            Place::OperatingPoint(index) => self.at[index]
                .as_ref()
                .ok_or_else(|| format!("{UNDEFINED}: no score meets the condition of that point")),
        };
        match figure {
            Figure::Metric(metric) => {
                let (_, value) = self.metrics().find(|&(computed, _)| computed == metric).ok_or(UNDEFINED)?;
                let value = value.map_err(|reason| format!("{UNDEFINED}: {reason}"))?;
                Ok(Observed { value, certainty: certainty(self, metric) })
            }
            Figure::MetricInterval(metric, part) => exact(self.interval(metric).map(part)),
            Figure::PointMetric(place, metric) => {
                let value = point(place)?.metric(metric).ok_or(UNDEFINED)?;
                Ok(Observed { value, certainty: Certainty::Fraction(point(place)?, metric) })
            }
            Figure::PointInterval(place, metric, part) => exact(point(place)?.interval(metric).map(part)),
            Figure::Cell(place, index) => exact(Some(point(place)?.cell_values()[index])),
            Figure::Threshold(place) => exact(Some(point(place)?.threshold)),
            Figure::Count(count) => exact(Some(count(self) as f64)),
        }
    }

    fn set_pending_verdicts(&mut self, pending: PendingVerdicts<Self>) {
        self.pending = pending;
    }

    fn size(&self) -> u64 {
        self.rows
    }
}

impl Judged for Comparison {
    type Figure = ComparisonFigure;

    fn figures(scope: Scope) -> Vec<(String, ComparisonFigure)> {
        let mut figures =
            scope.figures_of_deltas(|metric: Metric| metric.name().to_owned(), ComparisonFigure::Delta);
        for (start, place) in scope.places() {
            figures.extend(scope.figures_of_deltas(
                |rate: PointMetric| format!("{start}{}", rate.name()),
                |rate, part| ComparisonFigure::RateDelta(place, rate, part),
            ));
        }
        let of_model = Evaluation::figures(scope);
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
            ComparisonFigure::RateDelta(place, metric, part) => {
                let delta = match place {
                    Place::FirstThreshold => self.rate_delta(metric),
                    Place::OperatingPoint(index) => self.delta_at(index, metric),
                };
                exact(delta.and_then(|delta| delta.parts()[part]))
            }
            ComparisonFigure::Baseline(figure) => self.baseline.observe(figure),
            ComparisonFigure::Candidate(figure) => self.candidate.observe(figure),
        }
    }

    fn set_pending_verdicts(&mut self, pending: PendingVerdicts<Self>) {
        self.pending = pending;
    }

    /// Of two samples, the smaller decides how little a difference can show. A large slice that one lacks is news.
    fn size(&self) -> u64 {
        let rows = [self.baseline.rows, self.candidate.rows];
        rows.into_iter().filter(|&rows| rows > 0).min().unwrap_or(0)
    }

    fn relate(results: &mut [Self]) {
        adjust_across_slices(results);
    }
}

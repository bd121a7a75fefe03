//! The figures that are charted over time, for each kind of result.

use bineval_model::{Comparison, Delta, Evaluation, Interval, Metric, PointMetric};

use super::outline::{Outline, Sided};

/// A figure in one period.
#[derive(Clone, Copy)]
pub(super) struct PeriodValue {
    pub(super) value: f64,
    /// Its interval, or the bounds of the binned method.
    pub(super) band: Option<[f64; 2]>,
}

type Read<T> = Box<dyn Fn(&T) -> Option<PeriodValue>>;

/// What one chart shows.
pub(super) struct Trend<T> {
    pub(super) title: String,
    /// A value to judge the others by, with its name.
    pub(super) guide: Option<(f64, &'static str)>,
    /// Where its colours start, so that a model has the same one in every chart.
    pub(super) first_pen: usize,
    /// The lines that each series has, with what their names end in.
    pub(super) lines: Vec<(&'static str, Read<T>)>,
}

pub(super) trait Trending: Sided {
    fn trends(outline: &Outline<Self>) -> Vec<Trend<Self>>;
}

impl<T> Trend<T> {
    fn new(title: String, read: impl Fn(&T) -> Option<PeriodValue> + 'static) -> Self {
        Self { title, guide: None, first_pen: 0, lines: vec![("", Box::new(read))] }
    }
}

impl Trending for Evaluation {
    fn trends(outline: &Outline<Self>) -> Vec<Trend<Self>> {
        use Metric::*;
        let metrics = [RocAuc, AveragePrecision, NormalizedEntropy, CalibrationRatio, Prevalence];
        let whole = outline.models[0].result;
        let of_metric = |metric: Metric| {
            let is_estimate = whole.is_approximate(metric) || whole.bounds(metric).is_some();
            let title = format!("{}{metric}", if is_estimate { "~" } else { "" });
            let guide = (metric == CalibrationRatio).then_some((1.0, "Calibrated"));
            Trend { guide, ..Trend::new(title, move |result| reading(result, metric)) }
        };
        let recall = outline.cut_offs().into_iter().next().map(|cut_off| {
            Trend::new(format!("Recall at {}", cut_off.name), move |result| {
                let point = cut_off.point(result)?;
                let band = point.interval(PointMetric::Recall).map(ends);
                Some(PeriodValue { value: point.metric(PointMetric::Recall)?, band })
            })
        });
        metrics.into_iter().filter(|&metric| outline.shows(metric)).map(of_metric).chain(recall).collect()
    }
}

impl Trending for Comparison {
    fn trends(outline: &Outline<Self>) -> Vec<Trend<Self>> {
        use Metric::*;
        let difference = |metric: Metric| Trend {
            guide: Some((0.0, "No difference")),
            first_pen: 1,
            ..Trend::new(format!("{metric}: candidate minus baseline"), move |result: &Self| {
                result
                    .delta(metric)
                    .map(|Delta { value, interval, .. }| PeriodValue { value, band: interval.map(ends) })
            })
        };
        // Two samples may share no period, and then only this chart has anything to show.
        let lines: Vec<(_, Read<Self>)> = vec![
            (" (baseline)", Box::new(|result| reading(&result.baseline, RocAuc))),
            (" (candidate)", Box::new(|result| reading(&result.candidate, RocAuc))),
        ];
        let second = if outline.has_probabilities() { LogLoss } else { AveragePrecision };
        vec![
            Trend { title: RocAuc.to_string(), guide: None, first_pen: 0, lines },
            difference(RocAuc),
            difference(second),
        ]
    }
}

fn reading(result: &Evaluation, metric: Metric) -> Option<PeriodValue> {
    let bounds = result.bounds(metric).map(|bounds| [bounds.low, bounds.high]);
    Some(PeriodValue { value: result.metric(metric)?, band: result.interval(metric).map(ends).or(bounds) })
}

fn ends(interval: Interval) -> [f64; 2] {
    [interval.low, interval.high]
}

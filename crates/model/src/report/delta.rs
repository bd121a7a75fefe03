//! The difference between two results, in one metric and in all.

use super::{Evaluation, Interval, Point, can_show_spread, symmetric_interval};
use crate::{Metric, PointMetric, Reference};

/// The candidate's metric less the baseline's.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Delta {
    /// The difference itself.
    pub value: f64,
    /// The difference over the baseline's value, unless that is 0.
    pub relative: Option<f64>,
    /// It is `None` if there are too few rows or clusters.
    pub interval: Option<Interval>,
    /// The difference in standard errors, unless the standard error is 0.
    pub z: Option<f64>,
    /// The two-sided p-value of `z`.
    pub p: Option<f64>,
    /// Only in a slice: `p`, adjusted for all the slices that have one for this metric (Benjamini and Hochberg).
    pub q: Option<f64>,
}

/// Each metric that was compared, with its difference where that is defined. All the slices of a run list the same.
#[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Deltas {
    pub of_metrics: Vec<(Metric, Option<Delta>)>,
    /// At the first threshold, and then at each operating point.
    pub of_points: Vec<Vec<(PointMetric, Option<Delta>)>>,
}

/// From the baseline's value and the candidate's, and the standard error of their difference if it has one.
pub fn delta([baseline, candidate]: [f64; 2], error: Option<(f64, Reference)>) -> Option<Delta> {
    let gap = Some(candidate - baseline).filter(|gap| !gap.is_nan())?;
    let error = error.filter(|(se, _)| se.is_finite() && gap.is_finite());
    // Where no unit tells the models apart, what is left is the rounding of two sums in different orders.
    let is_same =
        error.is_some_and(|(se, _)| se == 0.0) && gap.abs() <= 1e-12 * baseline.abs().max(candidate.abs());
    let value = if is_same { 0.0 } else { gap };
    let everywhere = f64::NEG_INFINITY..=f64::INFINITY;
    let tested = error.filter(|&(se, _)| se > 0.0).map(|(se, reference)| (value / se, reference));
    Some(Delta {
        value,
        relative: Some(value / baseline + 0.0).filter(|relative| relative.is_finite()),
        interval: error
            .map(|(se, reference)| symmetric_interval(value, se, reference.critical_value, everywhere)),
        z: tested.map(|(z, _)| z),
        p: tested.map(|(z, reference)| reference.two_sided_p(z)),
        q: None,
    })
}

/// The difference in a rate between the baseline's point and the candidate's.
pub fn rate_delta(points: [&Point; 2], rate: PointMetric, error: Option<(f64, Reference)>) -> Option<Delta> {
    let [from, to] = points.map(|point| point.metric(rate));
    let found = delta([from?, to?], error)?;
    // Units that all move alike, or a few that all agree, say nothing of how far a difference could be off.
    let lacks_spread = found.z.is_none() || points.iter().any(|point| point.rests_on_few_that_agree(rate));
    let without_error = Delta { interval: None, z: None, p: None, ..found };
    Some(if lacks_spread && found.value != 0.0 { without_error } else { found })
}

impl Delta {
    pub(crate) const PARTS: [&str; 8] = ["value", "relative", "low", "high", "se", "z", "p", "q"];

    pub(crate) fn parts(&self) -> [Option<f64>; 8] {
        let [low, high, se] =
            self.interval.map_or([None; 3], |Interval { low, high, se }| [low, high, se].map(Some));
        [Some(self.value), self.relative, low, high, se, self.z, self.p, self.q]
    }
}

impl Deltas {
    /// The differences between two samples that share no unit, so that their variances add.
    pub fn of_samples(results: [&Evaluation; 2], reference: Reference) -> Self {
        let error =
            |intervals: [Option<Interval>; 2]| Some((intervals[0]?.se.hypot(intervals[1]?.se), reference));
        let of_metric = |metric| {
            let [from, to] = results.map(|result| result.metric(metric));
            delta([from?, to?], error(results.map(|result| result.interval(metric))))
        };
        let of_rate = |points: [&Point; 2], rate| {
            let has_spread = |point: &Point| {
                point.spread.is_some_and(|spread| can_show_spread(rate, spread.has_class_spread))
            };
            rate_delta(
                points,
                rate,
                error(points.map(|point| point.interval(rate).filter(|_| has_spread(point)))),
            )
        };
        let mut deltas = Self::undefined_like(results[0]);
        deltas.of_metrics.iter_mut().for_each(|(metric, delta)| *delta = of_metric(*metric));
        let points = compared_points(results[0]).zip(compared_points(results[1]));
        for (rates, (baseline, candidate)) in deltas.of_points.iter_mut().zip(points) {
            let Some(points) = baseline.zip(candidate) else { continue };
            rates.iter_mut().for_each(|(rate, delta)| *delta = of_rate(points.into(), *rate));
        }
        deltas
    }

    /// Takes the errors that `joint` found over the clusters of both samples. A difference that has none, since one
    /// sample cannot show its own spread, stays so.
    pub fn take_errors(&mut self, mut joint: Self) {
        for (ours, theirs) in self.all_mut().zip(joint.all_mut()) {
            if let Some(ours) = ours.as_mut().filter(|ours| ours.interval.is_some()) {
                *ours = theirs.unwrap_or(Delta { interval: None, z: None, p: None, ..*ours });
            }
        }
    }

    pub(super) fn undefined_like(result: &Evaluation) -> Self {
        let rates = Vec::from_iter(result.thresholds[0].metrics().map(|(rate, _)| (rate, None)));
        Self {
            of_metrics: result.intervals().map(|(metric, _)| (metric, None)).collect(),
            of_points: vec![rates; 1 + result.at.len()],
        }
    }

    pub(super) fn all_mut(&mut self) -> impl Iterator<Item = &mut Option<Delta>> {
        let of_rates = self.of_points.iter_mut().flatten().map(|(_, delta)| delta);
        self.of_metrics.iter_mut().map(|(_, delta)| delta).chain(of_rates)
    }
}

fn compared_points(result: &Evaluation) -> impl Iterator<Item = Option<&Point>> {
    std::iter::once(result.thresholds.first()).chain(result.at.iter().map(Option::as_ref))
}

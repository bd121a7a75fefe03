//! Picks a few true points of a long curve, evenly spaced by a measure of progress along it.
//!
//! Progress follows both rates, so no part of the shape is lost, and their logarithms, so the corner
//! of low false positive rates gets points down to single rows.

use crate::fold::Plan;
use crate::{ClassWeights, Point};

/// The shares of progress that follow a rate itself, its logarithm near 0, and its logarithm near 1.
const SHARES: [f64; 3] = [0.6, 0.3, 0.1];

pub struct Thinning<'a> {
    plan: &'a Plan,
    /// The points between the two ends.
    inner: usize,
    /// The curve starts at its highest score, not at flagging nothing.
    keeps_highest: bool,
}

impl<'a> Thinning<'a> {
    /// `most` is at least 2, and counts both ends.
    pub fn new(plan: &'a Plan, most: usize, keeps_highest: bool) -> Self {
        Self { plan, inner: most - 2, keeps_highest }
    }

    /// From 0 to `inner + 1`. The first point to reach each of the steps between is kept.
    #[expect(clippy::cast_possible_truncation, reason = "a step is the whole part")]
    fn step(&self, flagged: ClassWeights) -> usize {
        let progress = |rate: f64, rows: u64| {
            let (rate, rows) = (rate.min(1.0), rows.max(1) as f64);
            let near = |rate: f64| (rate * rows).ln_1p() / rows.ln_1p();
            SHARES[0] * rate + SHARES[1] * near(rate) + SHARES[2] * (1.0 - near(1.0 - rate))
        };
        let Plan { rate, row_counts, .. } = self.plan;
        let both = progress(flagged.positive * rate.positive, row_counts.positives)
            + progress(flagged.negative * rate.negative, row_counts.negatives);
        ((both / 2.0 * (self.inner as f64 + 1.0)) as usize).min(self.inner)
    }

    pub fn wants(&self, before: ClassWeights, after: ClassWeights) -> bool {
        let may_be_last = after.total() >= self.plan.total.total() * (1.0 - 1e-9);
        before.total() == 0.0 || may_be_last || self.step(before) != self.step(after)
    }

    /// Leaves the first of each step, and the last point. Ranges are thinned alone, to bound their memory.
    pub fn thin_range(&self, points: &mut Vec<Point>) {
        let mut reached = None;
        points.retain(|point| {
            let step = Some(self.step(point.flagged()));
            std::mem::replace(&mut reached, step) != step || point.passed().total() == 0.0
        });
    }

    /// `points` are those that were left of all the ranges.
    pub fn finish(&self, points: Vec<Point>) -> Vec<Point> {
        let (mut reached, last) = (0, points.len().saturating_sub(1));
        let is_kept = |(index, point): &(usize, Point)| {
            let step = self.step(point.flagged());
            let is_new = step > reached;
            reached = reached.max(step);
            is_new || *index == last || (*index == 0 && self.keeps_highest)
        };
        points.into_iter().enumerate().filter(is_kept).map(|(_, point)| point).collect()
    }
}

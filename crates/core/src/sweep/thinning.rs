//! Picks a few true points of a long curve, evenly spaced by a measure of progress along it.
//!
//! Progress follows both rates, so no part of the shape is lost, and their logarithms, so the corner
//! of low false positive rates gets points down to single rows.

use std::cell::Cell;

use bineval_model::{ClassWeights, ConfusionMatrix, Point};

use super::step::Step;
use crate::fold::Plan;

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

    /// From 0 to `inner + 1`. The first point to reach each of the marks between is kept.
    #[expect(clippy::cast_possible_truncation, reason = "a mark is the whole part")]
    fn mark(&self, flagged: ClassWeights) -> usize {
        let progress = |rate: f64, rows: u64| {
            let rate = rate.min(1.0);
            let rows = rows.max(1) as f64;
            let near = |rate: f64| (rate * rows).ln_1p() / rows.ln_1p();
            SHARES[0] * rate + SHARES[1] * near(rate) + SHARES[2] * (1.0 - near(1.0 - rate))
        };
        let Plan { rate, row_counts, .. } = self.plan;
        let both = progress(flagged.positive * rate.positive, row_counts.positives)
            + progress(flagged.negative * rate.negative, row_counts.negatives);
        ((both / 2.0 * (self.inner as f64 + 1.0)) as usize).min(self.inner)
    }

    /// Says whether a stretch of scores may hold a point to keep, from the weight flagged before it and at its end.
    pub fn wants(&self) -> impl Fn(ClassWeights, ClassWeights) -> bool {
        // A mark takes six logarithms, and each stretch starts where the last one ended.
        let latest = Cell::new((ClassWeights::default(), self.mark(ClassWeights::default())));
        let mark = move |flagged| {
            if latest.get().0 != flagged {
                latest.set((flagged, self.mark(flagged)));
            }
            latest.get().1
        };
        move |before, after| {
            let may_be_last = after.total() >= self.plan.total.total() * (1.0 - 1e-9);
            before.total() == 0.0 || may_be_last || mark(before) != mark(after)
        }
    }

    /// The first of each mark, and the last point. Ranges are thinned alone, to bound their memory.
    pub(super) fn thin_range(&self, points: &[Step]) -> Vec<Step> {
        let mark = |point: &Step| self.mark(point.flagged);
        let mut kept = Vec::new();
        let mut rest = points;
        while let Some((first, lower)) = rest.split_first() {
            kept.push(*first);
            let reached = mark(first);
            let is_left_out = |point: &Step| mark(point) == reached && point.passed.total() > 0.0;
            // Doubling the search keeps it short where every point is a mark.
            let mut end = 1;
            while lower.get(end - 1).is_some_and(is_left_out) {
                end *= 2;
            }
            rest = &lower[end / 2..];
            rest = &rest[rest[..rest.len().min(end - 1 - end / 2)].partition_point(is_left_out)..];
        }
        kept
    }
}

/// Thins what is left of each range further, where a mark spans several.
pub struct ThinnedCurve<'a> {
    thinning: &'a Thinning<'a>,
    /// `None` before the first point.
    reached: Option<usize>,
    /// The latest point if it was left out, since the last of all is kept after all.
    left_out: Option<Point>,
}

impl<'a> ThinnedCurve<'a> {
    pub fn new(thinning: &'a Thinning<'a>) -> Self {
        Self { thinning, reached: None, left_out: None }
    }

    /// Takes the ranges in order, from the highest scores down.
    pub fn thin_next(&mut self, points: &mut Vec<Point>) {
        points.retain(|point| {
            let mark = self.thinning.mark(ConfusionMatrix::of(point).flagged);
            let is_kept = match self.reached {
                None => mark > 0 || self.thinning.keeps_highest,
                Some(reached) => mark > reached,
            };
            self.reached = self.reached.max(Some(mark));
            self.left_out = (!is_kept).then_some(*point);
            is_kept
        });
    }

    /// The end of the curve, unless it was kept already.
    pub fn finish(self) -> Option<Point> {
        self.left_out
    }
}

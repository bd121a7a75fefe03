//! The best of all observed scores for a goal. Of equals, the highest wins.
//!
//! Nothing is assumed to be monotone in the threshold. A stretch of scores is passed over only when
//! the box of confusion matrices around it cannot hold the answer. Where rows have their own costs, the
//! corners of a box have none, so that only the other quantities can rule it out.

use bineval_model::quantity::{Quantity, margin};
use bineval_model::{ClassWeights, Constraint, Point, PointMetric, Target};

use crate::Error;
use crate::fold::Plan;
use crate::tally::{ScoreRange, rows_between};

pub struct Search<'a> {
    plan: &'a Plan,
    target: &'a Target,
    /// No point is feasible, so this looks for the one that falls least short.
    is_for_nearest: bool,
    /// A merit that some candidate is known to reach.
    floor: f64,
}

impl<'a> Search<'a> {
    pub fn for_best(plan: &'a Plan, target: &'a Target) -> Self {
        Self { plan, target, is_for_nearest: false, floor: f64::NEG_INFINITY }.with_floor()
    }

    pub fn for_nearest(plan: &'a Plan, target: &'a Target) -> Self {
        Self { plan, target, is_for_nearest: true, floor: f64::NEG_INFINITY }.with_floor()
    }

    /// The ends of ranges are points of the curve that are known without reading any range.
    fn with_floor(self) -> Self {
        let ends = self.plan.above.iter().zip(&self.plan.below).filter(|(flagged, _)| flagged.total() > 0.0);
        let ends = ends.map(|(&flagged, &passed)| self.plan.point(0.0, flagged, passed));
        let is_sure = |point: &Point| {
            let surely_meets = |constraint: &Constraint| {
                let (low, high) = self.span(constraint.quantity, &[*point]);
                constraint.condition.outcomes(low, high).all(|holds| holds)
            };
            self.is_for_nearest || self.target.constraints.iter().all(surely_meets)
        };
        let floor = ends.filter(is_sure).map(|point| self.merit(&point)).fold(f64::NEG_INFINITY, f64::max);
        Self { floor: floor - margin(floor), ..self }
    }

    /// Higher is better. It is NaN where anything that matters is undefined.
    fn merit(&self, point: &Point) -> f64 {
        let objective = self.target.sign * self.target.objective.value(point);
        if !self.is_for_nearest || objective.is_nan() {
            return objective;
        }
        let shortfall = |constraint: &Constraint| match constraint.quantity.value(point) {
            value if value.is_nan() => value,
            value => shortfall(constraint, value, value),
        };
        -self.target.constraints.iter().map(shortfall).sum::<f64>()
    }

    /// The least and the most of a quantity within these corners, widened by its rounding error.
    fn span(&self, quantity: Quantity, corners: &[Point]) -> (f64, f64) {
        let values = corners.iter().map(|corner| quantity.value(corner));
        values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| match value.is_finite() {
            true => (low.min(value - margin(value)), high.max(value + margin(value))),
            false => (f64::NEG_INFINITY, f64::INFINITY),
        })
    }

    fn corners(&self, before: ClassWeights, after: ClassWeights) -> [Point; 4] {
        let total = self.plan.total;
        // A weight that is taken from the total is only this good.
        let doubt = if self.plan.row_counts.weighted { 1e-13 } else { 0.0 };
        let ends = |before: f64, after: f64, total: f64| {
            [(before, total - before + doubt * total), (after, (total - after - doubt * total).max(0.0))]
        };
        let positive = ends(before.positive, after.positive, total.positive);
        let negative = ends(before.negative, after.negative, total.negative);
        [(0, 0), (0, 1), (1, 0), (1, 1)].map(|(p, n)| {
            let (tp, fn_) = positive[p];
            let (fp, tn) = negative[n];
            self.plan.point(
                0.0,
                ClassWeights { positive: tp, negative: fp },
                ClassWeights { positive: fn_, negative: tn },
            )
        })
    }

    pub fn wants(&self, before: ClassWeights, after: ClassWeights) -> bool {
        let corners = self.corners(before, after);
        let mut spans = self
            .target
            .constraints
            .iter()
            .map(|constraint| (constraint, self.span(constraint.quantity, &corners)));
        if self.is_for_nearest {
            return -spans.map(|(constraint, (low, high))| shortfall(constraint, low, high)).sum::<f64>()
                >= self.floor;
        }
        let (low, high) = self.span(self.target.objective, &corners);
        (self.target.sign * low).max(self.target.sign * high) >= self.floor
            && spans
                .all(|(constraint, (low, high))| constraint.condition.outcomes(low, high).any(|holds| holds))
    }

    /// Flagging nothing, if it is a candidate: only for cost, and only where a threshold can do it. A plan that
    /// was narrowed to lower scores cannot tell.
    pub fn first_candidate(&self, ranges: &[ScoreRange]) -> Result<Option<Point>, Error> {
        let infinite = |positive| rows_between(ranges, positive, f64::INFINITY, f64::INFINITY);
        let is_candidate = self.target.objective == Quantity::Metric(PointMetric::Cost)
            && self.plan.above[0].total() == 0.0
            && infinite(false)? + infinite(true)? == 0;
        Ok(is_candidate.then(|| self.plan.flag_nothing()))
    }

    /// `points` descend.
    pub fn best(&self, points: impl IntoIterator<Item = Point>) -> Option<Point> {
        let is_candidate = |point: &Point| {
            self.merit(point) >= self.floor
                && (self.is_for_nearest
                    || self.target.constraints.iter().all(|constraint| self.target.meets(constraint, point)))
        };
        points.into_iter().filter(is_candidate).reduce(|leader, lower| {
            let by_objective = || self.target.sign * f64::from(self.target.compare(&lower, &leader) as i8);
            let gain = if self.is_for_nearest { self.merit(&lower) - self.merit(&leader) } else { 0.0 };
            let wins = || self.target.prefers_to_flag || by_objective() > 0.0;
            if gain > 0.0 || (gain == 0.0 && wins()) { lower } else { leader }
        })
    }
}

/// The least that a value from `low` to `high` misses by. Counts miss in proportion to their limit.
fn shortfall(Constraint { condition, .. }: &Constraint, low: f64, high: f64) -> f64 {
    if condition.outcomes(low, high).any(|holds| holds) {
        return 0.0;
    }
    (condition.limit - high).max(low - condition.limit) / condition.limit.abs().clamp(1.0, f64::MAX)
}

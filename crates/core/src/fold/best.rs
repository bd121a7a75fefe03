//! The observed score that is the best threshold by each objective. Of equals, the highest wins.
//!
//! Floating point only rules candidates out. Those that come close are compared as exact counts.

use bineval_model::{ClassWeights, Point};

use super::objective::Objective;
use super::ranking::whole;
use super::{Fold, Plan};
use crate::Block;
use crate::lanes::{Lane, highest, lane};
use crate::sum::ClassWeightSum;

/// Far more than the rounding error of [`Objective::value`].
const MARGIN: f64 = 1e-12;

impl Objective {
    #[inline(always)]
    fn value(self, plan: &Plan, flagged: ClassWeights) -> f64 {
        self.value_among(plan.total, plan.rate, flagged)
    }

    /// Each arm has a loop of its own, in which the objective is a constant.
    #[inline(always)]
    fn values(self, plan: &Plan, above: ClassWeights, block: &Block) -> Lane {
        let flagged = |i| above + block.through(i);
        match self {
            Self::F1 => lane(
                #[inline(always)]
                |i| Self::F1.value(plan, flagged(i)),
            ),
            Self::Youden => lane(
                #[inline(always)]
                |i| Self::Youden.value(plan, flagged(i)),
            ),
            Self::TopLeft => lane(
                #[inline(always)]
                |i| Self::TopLeft.value(plan, flagged(i)),
            ),
            Self::ReverseYouden => lane(
                #[inline(always)]
                |i| Self::ReverseYouden.value(plan, flagged(i)),
            ),
        }
    }

    fn is_defined(self, plan: &Plan) -> bool {
        matches!(self, Self::F1) || plan.total.has_both_classes()
    }

    /// No point of the curve from `first` to `last` has a higher value.
    #[inline(always)]
    fn ceiling(self, plan: &Plan, first: ClassWeights, last: ClassWeights) -> f64 {
        let (positive, negative) = match self {
            Self::ReverseYouden => (first.positive, last.negative),
            _ => (last.positive, first.negative),
        };
        self.value(plan, ClassWeights { positive, negative })
    }

    /// Whether lowering the threshold, from flagging `less` to flagging `more`, is strictly better.
    fn improves(self, plan: &Plan, less: ClassWeights, more: ClassWeights) -> bool {
        if plan.row_counts.weighted {
            return self.value(plan, more) > self.value(plan, less);
        }
        let counts =
            |class_weights: ClassWeights| (whole(class_weights.positive), whole(class_weights.negative));
        let (p, n) = counts(plan.total);
        let (tp0, fp0) = counts(less);
        let (tp1, fp1) = counts(more);
        match self {
            Self::F1 => tp1 * (tp0 + fp0 + p) > tp0 * (tp1 + fp1 + p),
            Self::Youden => (tp1 - tp0) * n > (fp1 - fp0) * p,
            Self::ReverseYouden => (tp1 - tp0) * n < (fp1 - fp0) * p,
            Self::TopLeft => {
                let fn0 = p - tp0;
                let fn1 = p - tp1;
                wide_product(fn0 * fn0 - fn1 * fn1, n * n) > wide_product(fp1 * fp1 - fp0 * fp0, p * p)
            }
        }
    }
}

/// The high half, then the low, so that products compare as tuples.
fn wide_product(a: u128, b: u128) -> (u128, u128) {
    let (low, high) = a.carrying_mul(b, 0);
    (high, low)
}

#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
struct Leader {
    threshold: f64,
    flagged: ClassWeights,
    /// Summed, not subtracted, for the reason given in `thresholds`.
    passed: ClassWeightSum,
}

#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct Leaders {
    leaders: [Option<Leader>; Objective::ALL.len()],
    total: ClassWeightSum,
}

impl Fold for Leaders {
    #[inline(always)]
    fn add(&mut self, plan: &Plan, above: ClassWeights, block: &Block) {
        let first = above + block.through(0);
        let last = above + block.total();
        for objective in Objective::ALL {
            let leader = &mut self.leaders[objective as usize];
            if let Some(leader) = leader {
                leader.passed += block.total();
            }
            let reached = leader.map_or(f64::NEG_INFINITY, |leader| objective.value(plan, leader.flagged));
            let floor = reached.max(plan.floors[objective as usize]) - MARGIN;
            if objective.is_defined(plan) && objective.ceiling(plan, first, last) >= floor {
                let values = objective.values(plan, above, block);
                let highest = highest(&values);
                if highest >= floor {
                    challenge(leader, objective, (&values, floor.max(highest - MARGIN)), plan, above, block);
                }
            }
        }
        self.total += block.total();
    }

    fn combine(&mut self, plan: &Plan, lower: Self) {
        for (objective, (ours, theirs)) in
            Objective::ALL.into_iter().zip(self.leaders.iter_mut().zip(lower.leaders))
        {
            if let Some(ours) = ours {
                ours.passed += lower.total.value();
            }
            if theirs.is_some_and(|theirs| {
                ours.is_none_or(|ours| objective.improves(plan, ours.flagged, theirs.flagged))
            }) {
                *ours = theirs;
            }
        }
        self.total += lower.total.value();
    }
}

/// `values` are those of the objective at each score. Only the ones that reach `floor` are compared.
#[inline(never)]
fn challenge(
    leader: &mut Option<Leader>,
    objective: Objective,
    (values, floor): (&Lane, f64),
    plan: &Plan,
    above: ClassWeights,
    block: &Block,
) {
    let mut to_beat = leader.map(|leader| leader.flagged);
    let mut winner = None;
    for (i, _) in values[..block.len].iter().enumerate().filter(|&(_, &value)| value >= floor) {
        let flagged = above + block.through(i);
        if to_beat.is_none_or(|best| objective.improves(plan, best, flagged)) {
            (to_beat, winner) = (Some(flagged), Some(i));
        }
    }
    if let Some(winner) = winner {
        let passed = block.sum_of(winner + 1..block.len).into();
        *leader =
            Some(Leader { threshold: block.scores[winner], flagged: above + block.through(winner), passed });
    }
}

impl Leaders {
    pub(super) fn point(&self, plan: &Plan, objective: Objective) -> Option<Point> {
        self.leaders[objective as usize]
            .map(|leader| plan.point(leader.threshold, leader.flagged, leader.passed.value()))
    }
}

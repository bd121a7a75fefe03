//! The confusion matrix at observed scores, for curves and for the search of a threshold.
//!
//! Most of a long curve is of no interest to either, so ranges and blocks are passed over whole.

mod row_costs;
mod search;
mod step;
mod thinning;

use bineval_model::{ClassWeights, ConfusionMatrix, Point, RawPoint};
pub use row_costs::CostCurve;
pub use search::Search;
use step::Step;
pub use thinning::{ThinnedCurve, Thinning};

use crate::block::BlockSums;
use crate::fold::{Plan, ProbabilitySums};
use crate::sum::ClassWeightSum;
use crate::tally::{ScoreRange, Scratch};
use crate::{Block, Error};

/// The points of one range's blocks that are wanted, descending.
///
/// `wants` is given the weight that is flagged just before a stretch of scores, and at its end.
#[inline(always)]
pub fn points(
    plan: &Plan,
    index: usize,
    range: &ScoreRange,
    scratch: &mut Scratch,
    wants: impl Fn(ClassWeights, ClassWeights) -> bool,
    thinning: Option<&Thinning>,
) -> Result<Vec<Point>, Error> {
    if !wants(plan.above[index], plan.above[index + 1]) {
        return Ok(Vec::new());
    }
    let mut steps = Steps::new(plan, index);
    range.for_each_block(scratch, BlockSums::Weights, |block| {
        plan.weighting.scale_block(block);
        steps.add(block, &wants);
    })?;
    Ok(steps.into_points(thinning))
}

/// The points of one range, as its blocks are visited.
pub struct Steps<'a> {
    plan: &'a Plan,
    /// The range's place in the plan.
    index: usize,
    above: ClassWeightSum,
    steps: Vec<Step>,
}

impl<'a> Steps<'a> {
    pub fn new(plan: &'a Plan, index: usize) -> Self {
        Self { plan, index, above: plan.above[index].into(), steps: Vec::new() }
    }

    /// `wants` is as for [`points`].
    pub fn add(&mut self, block: &Block, wants: impl FnOnce(ClassWeights, ClassWeights) -> bool) {
        let before = self.above.value();
        self.above += block.total();
        let after = self.above.value();
        if !wants(before, after) {
            return self.steps.push(Step::new(None, block.total(), after));
        }
        self.steps.extend((0..block.len).map(|i| {
            // The block ends where it would if it were passed over, so thinning changes no point.
            let rest_of_block = block.total().zip_with(block.through(i), |total, through| total - through);
            let flagged = rest_of_block.choose(after, (before + block.through(i)).zip_with(after, f64::min));
            Step::new(Some(block.scores[i]), block.at(i), flagged)
        }));
    }

    /// The points of the blocks that were wanted, descending. They are thinned first, so that few are ever made.
    pub fn into_points(self, thinning: Option<&Thinning>) -> Vec<Point> {
        let Self { plan, index, mut steps, .. } = self;
        // Summed from below, since a weight taken from the total would not come out as exactly 0.
        let mut passed = ClassWeightSum::from(plan.below[index + 1]);
        for step in steps.iter_mut().rev() {
            step.passed = passed.value();
            passed += step.weight;
        }
        if plan.row_counts.weighted {
            make_monotone(&mut steps, plan.above[index + 1], plan.below[index]);
        }
        if let Some(thinning) = thinning {
            steps.retain(|step| step.score.is_some());
            steps = thinning.thin_range(&steps);
        }
        let point = |step: Step| {
            let matrix = plan.matrix(step.score?, step.flagged, step.passed);
            Some(ConfusionMatrix { total: plan.total, ..matrix }.point())
        };
        steps.into_iter().filter_map(point).collect()
    }
}

/// Weights are summed in one order within a range and in another across ranges, and so round differently.
/// This ties the steps to the range's ends, so that a cell never steps back, and changes only with its class.
fn make_monotone(steps: &mut [Step], flagged_at_end: ClassWeights, passed_at_start: ClassWeights) {
    let mut ceiling = flagged_at_end;
    let mut weight_of_next = ClassWeights::default();
    for step in steps.iter_mut().rev() {
        ceiling = weight_of_next.choose(ceiling, step.flagged.zip_with(ceiling, f64::min));
        step.flagged = ceiling;
        weight_of_next = step.weight;
    }
    let mut ceiling = passed_at_start;
    for step in steps {
        ceiling = step.weight.choose(ceiling, step.passed.zip_with(ceiling, f64::min));
        step.passed = ceiling;
    }
}

impl Plan {
    pub fn flag_nothing(&self) -> Point {
        self.point(f64::INFINITY, ClassWeights::default(), self.total)
    }
}

/// At most `most` of the bins, highest first and with both ends, or `None` unless scores are probabilities.
pub fn calibration_points(sums: &ProbabilitySums, plan: &Plan, most: usize) -> Option<Vec<RawPoint>> {
    let bins: Vec<_> = sums.calibration()?.points(plan).collect();
    Some(match bins.len() {
        len if len <= most => bins,
        len => (0..most).map(|index| bins[index * (len - 1) / (most - 1)]).collect(),
    })
}

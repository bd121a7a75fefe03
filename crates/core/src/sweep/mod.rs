//! The confusion matrix at observed scores, for curves and for the search of a threshold.
//!
//! Most of a long curve is of no interest to either, so ranges and blocks are passed over whole.

mod curve;
mod goal;
mod quantity;
mod search;
mod thinning;

pub use curve::{CurveKind, CurvePoint, RawPoint, calibration_points, curve_point, raw_point};
pub use goal::{Aim, Target};
pub(crate) use quantity::meets;
pub use search::Search;
pub use thinning::Thinning;

use crate::fold::Plan;
use crate::masses::MassSum;
use crate::tally::{Range, Scratch};
use crate::{Error, Masses, Point};

/// The points of one range's blocks that are wanted, descending.
///
/// `wants` is given the weight that is flagged just before a stretch of scores, and at its end.
#[inline(always)]
pub fn points(
    plan: &Plan,
    index: usize,
    range: &Range,
    scratch: &mut Scratch,
    wants: impl Fn(Masses, Masses) -> bool,
) -> Result<Vec<Point>, Error> {
    if !wants(plan.above[index], plan.above[index + 1]) {
        return Ok(Vec::new());
    }
    // The weight of each step down, and if it is a wanted score, that score and what it flags.
    let (mut steps, mut above) = (Vec::new(), MassSum::from(plan.above[index]));
    range.for_each_block(scratch, |block| {
        let before = above.value();
        above += block.total();
        if wants(before, above.value()) {
            steps.extend(
                (0..block.len).map(|i| (block.at(i), Some((block.scores[i], before + block.through(i))))),
            );
        } else {
            steps.push((block.total(), None));
        }
    })?;
    // Summed from below, since a weight taken from the total would not come out as exactly 0.
    let (mut points, mut passed) = (Vec::new(), MassSum::from(plan.below[index + 1]));
    for (masses, wanted) in steps.into_iter().rev() {
        points.extend(wanted.map(|(threshold, flagged)| plan.point(threshold, flagged, passed.value())));
        passed += masses;
    }
    points.reverse();
    Ok(points)
}

impl Plan {
    pub fn flag_nothing(&self) -> Point {
        self.point(f64::INFINITY, Masses::default(), self.total)
    }
}

/// Whether there are at most `most` distinct scores. It stops at the range that settles it.
pub fn has_at_most(ranges: &[Range], most: usize, scratch: &mut Scratch) -> Result<bool, Error> {
    let mut scores = 0;
    for range in ranges {
        range.for_each_block(scratch, |block| scores += block.len)?;
        if scores > most {
            return Ok(false);
        }
    }
    Ok(true)
}

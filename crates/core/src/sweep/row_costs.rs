//! The cost at each threshold, where each row has its own.
//!
//! A second tally holds the same rows, each weighing its cost times its weight. Its false positives and false
//! negatives are then the two totals. It lacks the scores that cost nothing, and is cut into other ranges.

use std::cmp::Ordering;

use bineval_model::request::Question;
use bineval_model::{ClassWeights, ConfusionMatrix, Costs, Point, Settings};

use crate::fold::Plan;
use crate::tally::{ScoreRange, Scratch};
use crate::{Error, RowCounts};

impl Plan {
    /// The plan of a tally whose weights are costs, which `ranges` has for each of its ranges.
    pub fn of_costs(
        question: &Question,
        row_counts: RowCounts,
        ranges: &[ClassWeights],
    ) -> Result<Self, Error> {
        // Thinned negatives stand for more cost as they do for more weight. Nothing else is true of costs too.
        let settings =
            Settings::of(&Question { negative_rate: question.negative_rate, ..Question::default() });
        Self::new(&settings, RowCounts { weighted: true, ..row_counts }, ranges).map_err(
            |error| match error {
                Error::WeightScale(_) | Error::WeightRatio => Error::CostScale,
                other => other,
            },
        )
    }
}

pub struct CostCurve<'a> {
    /// From [`Plan::of_costs`], which negates no thresholds.
    pub plan: &'a Plan,
    pub ranges: &'a [ScoreRange<'a>],
    /// Which kinds of mistake the tally holds, and the constant of any other.
    pub costs: Costs,
}

impl CostCurve<'_> {
    /// Gives each of `points` its cost. They descend, and were made under `settings`.
    pub fn add_to(
        &self,
        points: &mut [Point],
        settings: &Settings,
        scratch: &mut Scratch,
    ) -> Result<(), Error> {
        let score_of = |point: &Point| settings.flipped(point.threshold);
        let mut rest = points;
        while let Some(highest) = rest.first().map(score_of) {
            let index = self.ranges.partition_point(|range| range.place(highest) == Ordering::Greater);
            let place = |point: &Point| {
                self.ranges.get(index).map_or(Ordering::Less, |range| range.place(score_of(point)))
            };
            let count = rest.partition_point(|point| place(point) != Ordering::Greater);
            let (taken, lower) = std::mem::take(&mut rest).split_at_mut(count);
            rest = lower;

            // A range is put in order only if some point lies within it.
            let steps = match taken.last().map(place) {
                Some(Ordering::Equal) => {
                    super::points(self.plan, index, &self.ranges[index], scratch, |_, _| true, None)?
                }
                _ => Vec::new(),
            };
            let mut steps = steps.iter().peekable();
            let mut totals = self.totals_before(index);
            for point in taken {
                let score = score_of(point);
                while let Some(step) = steps.next_if(|step| step.threshold >= score) {
                    totals = [step.false_positives, step.false_negatives];
                }
                *point = self.with_totals(point, totals);
            }
        }
        Ok(())
    }

    /// Gives its cost to the point that flags nothing.
    pub fn added_to_origin(&self, point: &Point) -> Point {
        self.with_totals(point, self.totals_before(0))
    }

    fn totals_before(&self, range: usize) -> [f64; 2] {
        [self.plan.above[range].negative, self.plan.below[range].positive]
    }

    fn with_totals(&self, point: &Point, totals: [f64; 2]) -> Point {
        ConfusionMatrix { costs: Some(self.costs.with_totals(totals)), ..ConfusionMatrix::of(point) }.point()
    }
}

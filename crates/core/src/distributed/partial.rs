//! The fold of one reducer's stretch of a section, with all else that a report needs of its rows.

use bineval_model::Measurements;
use serde::{Deserialize, Serialize};

use super::Total;
use crate::Error;
use crate::fold::{AllMetrics, Fold, Plan, ProbabilitySums, SampleSizes};
use crate::tally::ScoreRange;
use crate::units::Model;

#[derive(Default, Serialize, Deserialize)]
pub struct Partial {
    fold: AllMetrics,
    sure_and_wrong: u64,
    rows: [u64; 2],
}

impl Partial {
    /// `ranges` are those that were folded, and `total` is theirs.
    pub fn new(fold: AllMetrics, plan: &Plan, ranges: &[ScoreRange], total: &Total) -> Result<Self, Error> {
        Ok(Self { fold, sure_and_wrong: plan.sure_and_wrong(ranges)?, rows: total.rows })
    }

    /// Takes in the partial of the scores just below this one's.
    pub fn combine(&mut self, plan: &Plan, lower: Self) {
        self.fold.combine(plan, lower.fold);
        self.sure_and_wrong += lower.sure_and_wrong;
        self.rows = [0, 1].map(|class| self.rows[class] + lower.rows[class]);
    }

    pub fn probability(&self) -> &ProbabilitySums {
        self.fold.probability()
    }

    /// For the partial of a whole section.
    pub fn model(self, plan: Plan) -> Result<Model, Error> {
        let sizes = SampleSizes::counting(&plan, |positive| Ok(self.rows[usize::from(positive)]))?;
        Ok(Model { measurements: self.measurements(&plan)?, sizes, plan })
    }

    /// For the partial of a whole section.
    pub fn measurements(self, plan: &Plan) -> Result<Measurements, Error> {
        let rows = |positive| Ok(self.rows[usize::from(positive)]);
        self.fold.measurements_from(plan, self.sure_and_wrong, rows)
    }
}

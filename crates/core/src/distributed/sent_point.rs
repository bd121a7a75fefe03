//! A point of a curve as it travels, without what the plan of its section says.

use bineval_model::{ClassWeights, ConfusionMatrix, Costs, Point};
use serde::{Deserialize, Serialize};

use crate::fold::Plan;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SentPoint {
    /// On the score's own scale.
    threshold: f64,
    flagged: ClassWeights,
    passed: ClassWeights,
    /// No plan says these where each row has its own.
    costs: Option<Costs>,
}

impl SentPoint {
    pub fn of(point: &Point) -> Self {
        let ConfusionMatrix { threshold, flagged, passed, costs, .. } = ConfusionMatrix::of(point);
        Self { threshold, flagged, passed, costs }
    }

    pub fn point(self, plan: &Plan) -> Point {
        let Self { threshold, flagged, passed, costs } = self;
        ConfusionMatrix { threshold, total: plan.total, costs, ..plan.matrix(threshold, flagged, passed) }
            .point()
    }
}

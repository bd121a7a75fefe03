//! A point of a curve as it travels, without what the plan of its section says.

use bineval_model::{ClassWeights, ConfusionMatrix, Point};
use serde::{Deserialize, Serialize};

use crate::fold::Plan;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct SentPoint {
    /// On the score's own scale.
    threshold: f64,
    flagged: ClassWeights,
    passed: ClassWeights,
}

impl SentPoint {
    pub fn of(point: &Point) -> Self {
        let ConfusionMatrix { threshold, flagged, passed, .. } = ConfusionMatrix::of(point);
        Self { threshold, flagged, passed }
    }

    pub fn point(self, plan: &Plan) -> Point {
        let Self { threshold, flagged, passed } = self;
        ConfusionMatrix { threshold, total: plan.total, ..plan.matrix(threshold, flagged, passed) }.point()
    }
}

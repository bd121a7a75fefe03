//! What a point of a curve is made from.

use bineval_model::ClassWeights;

/// One score, or a block of them that is passed over, with the weight on either side of its foot.
#[derive(Clone, Copy)]
pub(super) struct Step {
    pub(super) score: Option<f64>,
    pub(super) weight: ClassWeights,
    pub(super) flagged: ClassWeights,
    pub(super) passed: ClassWeights,
}

impl Step {
    #[inline(always)]
    pub(super) fn new(score: Option<f64>, weight: ClassWeights, flagged: ClassWeights) -> Self {
        Self { score, weight, flagged, passed: ClassWeights::default() }
    }
}

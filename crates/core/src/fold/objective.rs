//! What the best thresholds of a report are best by.

use bineval_model::ClassWeights;

#[derive(Clone, Copy)]
pub(super) enum Objective {
    F1,
    Youden,
    TopLeft,
    /// FPR - TPR, which gives KS where the model ranks backwards.
    ReverseYouden,
}

impl Objective {
    pub(super) const ALL: [Self; 4] = [Self::F1, Self::Youden, Self::TopLeft, Self::ReverseYouden];

    /// Higher is better. `rate` is what one unit of weight adds to its class's rate.
    #[inline(always)]
    pub(super) fn value_among(self, total: ClassWeights, rate: ClassWeights, flagged: ClassWeights) -> f64 {
        let tpr = flagged.positive * rate.positive;
        let fpr = flagged.negative * rate.negative;
        match self {
            Self::F1 => 2.0 * flagged.positive / (flagged.total() + total.positive),
            Self::Youden => tpr - fpr,
            Self::TopLeft => -(fpr * fpr + (1.0 - tpr) * (1.0 - tpr)),
            Self::ReverseYouden => fpr - tpr,
        }
    }
}

//! GAUC: the mean of each group's own ROC AUC, weighted by the group's weight or with each counted once.

mod areas;
mod sift;
mod spread;
mod user;

use std::sync::LazyLock;

use bineval_model::parameter::GAUC;
use bineval_model::{ClassWeights, GaucWeight, Measurements, Metric};
pub use spread::{Gauc, GaucSpread, KeptGroup};
pub use user::{Owner, User, UserInCluster};

use crate::shuffle::{Form, Record};
use crate::{RowCounts, Sum};

static NO_GROUP: LazyLock<String> = LazyLock::new(|| format!("no {GAUC} group has both classes"));

/// A weight is multiplied by this, exactly, before it is by a share. A subnormal one would round the share away.
const LIFT: f64 = (1u64 << 53) as f64;

/// Sums over the groups of one slice.
#[derive(Clone, Copy, Default, serde::Serialize, serde::Deserialize)]
pub struct GaucSums {
    weighting: GaucWeight,
    weighted_auc: Sum,
    /// The weight of the groups that have both classes, their number, and the plain sum of their AUCs.
    kept: Sum,
    kept_groups: u64,
    auc: Sum,
    left_out: Sum,
    /// Some rows have no value in the column.
    pub has_null: bool,
}

impl GaucSums {
    pub fn new(weighting: GaucWeight) -> Self {
        Self { weighting, ..Self::default() }
    }

    pub fn add(&mut self, class_weights: ClassWeights, auc: Option<f64>) {
        match auc {
            Some(auc) => {
                self.weighted_auc += class_weights.total() * LIFT * auc;
                self.kept += class_weights.total();
                self.kept_groups += 1;
                self.auc += auc;
            }
            None => self.left_out += class_weights.total(),
        }
    }

    /// Adds whole groups to the `sums` of their slices. `rows` is overwritten, and `room` is grown as needed.
    /// The weight of each negative is multiplied by `negative_factor`.
    /// `keep` is shown the rows, the weight and the AUC of each group that has both classes.
    #[inline(always)]
    pub fn take<F: Form, X: Owner>(
        sums: &mut [Self],
        rows: &mut [Record<F, X>],
        room: &mut Vec<Record<F, X>>,
        whole: RowCounts,
        negative_factor: f64,
        keep: impl FnMut(&[Record<F, X>], f64, f64),
    ) {
        let left = Self::sift(sums, rows, whole, negative_factor);
        room.resize(room.len().max(left), bytemuck::Zeroable::zeroed());
        Self::add_groups(sums, &mut rows[..left], room, negative_factor, keep);
    }

    pub fn combine(&mut self, other: Self) {
        self.weighted_auc += other.weighted_auc;
        self.kept += other.kept;
        self.kept_groups += other.kept_groups;
        self.auc += other.auc;
        self.left_out += other.left_out;
        self.has_null |= other.has_null;
    }

    fn value(self) -> Option<f64> {
        let kept = self.kept.value();
        let mean = match self.weighting {
            GaucWeight::Equal => self.auc.value() / self.kept_groups as f64,
            _ => self.weighted_auc.value() / (kept * LIFT),
        };
        (kept > 0.0).then_some(mean.min(1.0))
    }

    /// What a kept group of this weight counts for in the mean.
    fn share_of(self, weight: f64) -> f64 {
        match self.weighting {
            GaucWeight::Equal => (self.kept_groups as f64).recip(),
            _ => weight / self.kept.value(),
        }
    }

    fn add_to(self, measurements: &mut Measurements) {
        let kept = self.kept.value();
        let total = self.kept.value() + self.left_out.value();
        if self.has_null {
            measurements
                .notes
                .push(format!("Rows with no value for {GAUC} are in no group, and so lower its coverage."));
        }
        measurements.metrics.extend([
            (Metric::Gauc, self.value().ok_or(NO_GROUP.as_str())),
            (Metric::GaucCoverage, (total > 0.0).then(|| kept / total).ok_or(NO_GROUP.as_str())),
        ]);
    }
}

//! GAUC: the mean of each group's own ROC AUC, weighted by the group's weight.

use crate::shuffle::{Form, Record, User};
use crate::tally::{descending, totals};
use crate::{Census, Evaluation, Masses, Metric, Sum};

const NULL_GROUP: &str = "Rows with no value for --gauc are in no group, and so lower its coverage.";
const NO_GROUP: &str = "no --gauc group has both classes";

/// Sums over the groups of one slice.
#[derive(Clone, Copy, Default)]
pub struct GaucSums {
    weighted_auc: Sum,
    /// Of the groups that have both classes.
    kept: Sum,
    left_out: Sum,
    /// Some rows have no value in the column.
    pub has_null: bool,
}

impl GaucSums {
    pub fn add(&mut self, masses: Masses, auc: Option<f64>) {
        match auc {
            Some(auc) => {
                self.weighted_auc += masses.total() * auc;
                self.kept += masses.total();
            }
            None => self.left_out += masses.total(),
        }
    }

    /// Where a class is rare, most groups lack it, and need not be gathered to be left out. This takes
    /// nearly all of those from `rows`, which are whole groups, and adds them to the `sums` of their slices.
    pub fn sift<F: Form>(sums: &mut [Self], rows: &mut Vec<Record<F, User>>, whole: Census) {
        const FILTER_BITS: u32 = 18;
        if whole.positives.min(whole.negatives) > whole.rows() / 8 || rows.len() < 1 << 10 {
            return;
        }
        #[expect(clippy::cast_possible_truncation, reason = "part of a hash is a hash")]
        let place = |row: &Record<F, User>| {
            let bits = row.group() as u64 ^ u64::from(row.tag.number());
            (bits.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> (64 - FILTER_BITS)) as usize
        };
        let (rare_class, mut may_have_rare) =
            (whole.positives < whole.negatives, vec![false; 1 << FILTER_BITS]);
        for row in rows.iter() {
            // Rows of nobody's stay, to be noticed.
            may_have_rare[place(row)] |=
                (row.tag.is_positive() == rare_class) | ({ row.extra } == User::NULL);
        }
        let mut kept = 0;
        for index in 0..rows.len() {
            let (row, stays) = (rows[index], may_have_rare[place(&rows[index])]);
            sums[row.tag.number() as usize].left_out +=
                row.form.as_group().weight * f64::from(u8::from(!stays));
            rows[kept] = row;
            kept += usize::from(stays);
        }
        rows.truncate(kept);
    }

    /// Adds one whole group. Most have a few rows, for which planning a fold would cost far too much.
    pub fn add_rows<F: Form>(&mut self, rows: &mut [Record<F, User>]) {
        let total = Masses::of_groups(totals(rows));
        let auc = total.has_both_classes().then(|| {
            let (mut above, mut area) = (Sum::default(), Sum::default());
            for distinct in descending(&mut Record::sort(rows)) {
                let Masses { positive, negative } = Masses::of_groups(distinct.classes);
                area += negative * ((above.value() + 0.5 * positive) / total.positive);
                above += positive;
            }
            area.value() / total.negative
        });
        self.add(total, auc);
    }

    pub fn combine(&mut self, other: Self) {
        self.weighted_auc += other.weighted_auc.value();
        self.kept += other.kept.value();
        self.left_out += other.left_out.value();
        self.has_null |= other.has_null;
    }

    pub fn add_to(self, evaluation: &mut Evaluation) {
        let (kept, total) = (self.kept.value(), self.kept.value() + self.left_out.value());
        let gauc = (kept > 0.0).then(|| (self.weighted_auc.value() / kept).min(1.0));
        evaluation.notes.extend(self.has_null.then(|| NULL_GROUP.to_owned()));
        evaluation.metrics.extend([
            (Metric::Gauc, gauc.ok_or(NO_GROUP)),
            (Metric::GaucCoverage, (total > 0.0).then(|| kept / total).ok_or(NO_GROUP)),
        ]);
    }
}

//! Every observed score as a threshold, and the metrics that depend only on the order of scores.

use crate::Row;
use crate::point::Confusion;
use crate::sum::{Sum, sum, whole};

/// One distinct score.
pub(crate) struct Level {
    pub(crate) score: f64,
    pub(crate) positive: f64,
    pub(crate) negative: f64,
    /// With this score as the threshold.
    pub(crate) confusion: Confusion,
}

pub(crate) struct Curve {
    /// From the highest score down.
    pub(crate) levels: Vec<Level>,
    pub(crate) positive: f64,
    pub(crate) negative: f64,
}

impl Curve {
    /// Every row must have some weight.
    pub(crate) fn new(rows: &[Row]) -> Self {
        let mut sorted = rows.to_vec();
        sorted.sort_unstable_by(|a, b| b.score.partial_cmp(&a.score).expect("no score is NaN"));
        let class = |rows: &[Row], label| sum(rows.iter().filter(|row| row.label == label).map(Row::mass));
        let level = |ties: &[Row]| Level {
            score: ties[0].score,
            positive: class(ties, true),
            negative: class(ties, false),
            confusion: Confusion::default(),
        };
        let mut levels: Vec<Level> = sorted.chunk_by(|a, b| a.score == b.score).map(level).collect();

        // Each side is summed from its own end: a difference of totals would lose the light rows.
        let [mut tp, mut fp, mut fn_, mut tn] = [Sum::default(); 4];
        for level in &mut levels {
            tp.add(level.positive);
            fp.add(level.negative);
            (level.confusion.tp, level.confusion.fp) = (tp.value(), fp.value());
        }
        for level in levels.iter_mut().rev() {
            (level.confusion.fn_, level.confusion.tn) = (fn_.value(), tn.value());
            fn_.add(level.positive);
            tn.add(level.negative);
        }
        Self { levels, positive: tp.value(), negative: fp.value() }
    }

    pub(crate) fn flagging_nothing(&self) -> Confusion {
        Confusion { tp: 0.0, fp: 0.0, fn_: self.positive, tn: self.negative }
    }

    pub(crate) fn confusion_at(&self, threshold: f64) -> Confusion {
        let flagged = &self.levels[..self.levels.partition_point(|level| level.score >= threshold)];
        flagged.last().map_or(self.flagging_nothing(), |level| level.confusion)
    }

    fn has_both_classes(&self) -> bool {
        self.positive > 0.0 && self.negative > 0.0
    }

    /// Unweighted ROC AUC. Pairs are counted in integers, so only the last division rounds.
    pub(crate) fn auc_of_counts(&self) -> Option<f64> {
        let half_wins =
            |level: &Level| whole(level.positive) * (2 * whole(level.confusion.tn) + whole(level.negative));
        let pairs = whole(self.positive) * whole(self.negative);
        (pairs > 0).then(|| self.levels.iter().map(half_wins).sum::<u128>() as f64 / (2 * pairs) as f64)
    }

    /// The area under the ROC curve, as trapezoids, up to a false positive rate.
    pub(crate) fn area(&self, max_fpr: f64) -> Option<f64> {
        let (mut area, mut x0, mut y0) = (Sum::default(), 0.0, 0.0);
        for level in &self.levels {
            let (x1, y1) = (level.confusion.fpr()?, level.confusion.recall()?);
            if x0 < max_fpr && x0 < x1 {
                let width = x1.min(max_fpr) - x0;
                area.add(width * (y0 + (y1 - y0) * width / (x1 - x0) / 2.0));
            }
            (x0, y0) = (x1, y1);
        }
        self.has_both_classes().then(|| area.value())
    }

    pub(crate) fn average_precision(&self) -> Option<f64> {
        let term = |level: &Level| level.positive / self.positive * level.confusion.precision().unwrap();
        // The terms are rounded, so their sum can pass 1.
        (self.positive > 0.0).then(|| sum(self.levels.iter().map(term)).min(1.0))
    }

    pub(crate) fn ks(&self) -> Option<f64> {
        self.levels.iter().filter_map(|level| level.confusion.youden()).map(f64::abs).reduce(f64::max)
    }

    /// On the first segment of the ROC curve that ends with as many false alarms as misses, or more.
    pub(crate) fn equal_error_rate(&self) -> Option<f64> {
        let (mut fpr, mut fnr) = (0.0, 1.0);
        for level in &self.levels {
            let (next_fpr, next_fnr) = (level.confusion.fpr()?, level.confusion.fnr()?);
            if next_fpr >= next_fnr {
                let (rise, fall) = (next_fpr - fpr, fnr - next_fnr);
                return Some((fpr * fall + fnr * rise) / (rise + fall));
            }
            (fpr, fnr) = (next_fpr, next_fnr);
        }
        None
    }

    /// Of equally good scores, the highest.
    pub(crate) fn best(&self, objective: Objective, weighted: bool) -> Option<&Level> {
        let beats = |a: Confusion, b: Confusion| match weighted {
            true => objective.value(a) > objective.value(b),
            false => objective.beats_in_counts(a, b),
        };
        let candidates = self.levels.iter().filter(|level| objective.value(level.confusion).is_some());
        candidates.reduce(|best, next| if beats(next.confusion, best.confusion) { next } else { best })
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Objective {
    F1,
    Youden,
    TopLeft,
}

impl Objective {
    pub(crate) const ALL: [Self; 3] = [Self::F1, Self::Youden, Self::TopLeft];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::F1 => "f1",
            Self::Youden => "youden",
            Self::TopLeft => "top_left",
        }
    }

    /// Higher is better.
    pub(crate) fn value(self, confusion: Confusion) -> Option<f64> {
        match self {
            Self::F1 => confusion.fbeta(1.0),
            Self::Youden => confusion.youden(),
            Self::TopLeft => Some(-confusion.fpr()?.hypot(1.0 - confusion.recall()?)),
        }
    }

    /// Fractions are cross-multiplied, since rounded rates would make and break ties.
    fn beats_in_counts(self, a: Confusion, b: Confusion) -> bool {
        let (p, n) = (whole(a.tp + a.fn_), whole(a.fp + a.tn));
        // FPR and FNR, both times P N.
        let errors = |c: Confusion| [whole(c.fp) * p, whole(c.fn_) * n];
        match self {
            Self::F1 => whole(a.tp) * (whole(b.tp + b.fp) + p) > whole(b.tp) * (whole(a.tp + a.fp) + p),
            Self::Youden => errors(a).iter().sum::<u128>() < errors(b).iter().sum(),
            Self::TopLeft => sum_of_squares(errors(a)) < sum_of_squares(errors(b)),
        }
    }
}

/// The high and the low half of a 256-bit result.
fn sum_of_squares([x, y]: [u128; 2]) -> (u128, u128) {
    let (low, x_high) = x.carrying_mul(x, 0);
    let (low, y_high) = y.carrying_mul(y, low);
    (x_high + y_high, low)
}

//! The confusion matrix, and the textbook form of each metric that follows from it.

use serde_json::{Value, json};

use crate::sum::{ratio, sum, whole};
use crate::{Row, Settings, number};

#[derive(Clone, Copy, Default)]
pub(crate) struct Confusion {
    pub(crate) tp: f64,
    pub(crate) fp: f64,
    pub(crate) fn_: f64,
    pub(crate) tn: f64,
}

impl Confusion {
    pub(crate) fn at(rows: &[Row], threshold: f64) -> Self {
        let cell = |label, flagged| {
            sum(rows
                .iter()
                .filter(|row| row.label == label && (row.score >= threshold) == flagged)
                .map(Row::mass))
        };
        Self { tp: cell(true, true), fp: cell(false, true), fn_: cell(true, false), tn: cell(false, false) }
    }

    /// Of one row of weight 1.
    pub(crate) fn of_one(label: bool, flagged: bool) -> Self {
        let cell = |own_label, own_flag| f64::from(label == own_label && flagged == own_flag);
        Self { tp: cell(true, true), fp: cell(false, true), fn_: cell(true, false), tn: cell(false, false) }
    }

    /// Each cell over the total, so that products of huge or tiny weights stay in range.
    pub(crate) fn shares(self) -> Self {
        let cells = [self.tp, self.fp, self.fn_, self.tn];
        let [tp, fp, fn_, tn] = cells.map(|cell| ratio(cell, sum(cells)).unwrap_or(0.0));
        Self { tp, fp, fn_, tn }
    }

    /// The hits and the misses of a rate that is the proportion of hits.
    pub(crate) fn outcomes(self, rate: &str, beta: Option<f64>) -> Option<[f64; 2]> {
        let Self { tp, fp, fn_, tn } = self;
        let of_f = |squared: f64| [(1.0 + squared) * tp, squared * fn_ + fp];
        Some(match rate {
            "accuracy" => [tp + tn, fp + fn_],
            "precision" => [tp, fp],
            "recall" => [tp, fn_],
            "specificity" => [tn, fp],
            "fpr" => [fp, tn],
            "fnr" => [fn_, tp],
            "npv" => [tn, fn_],
            "share" => [tp + fp, fn_ + tn],
            "prevalence" => [tp + fn_, fp + tn],
            "f1" => of_f(1.0),
            "fbeta" => of_f(beta?.powi(2)),
            _ => return None,
        })
    }

    pub(crate) fn precision(self) -> Option<f64> {
        ratio(self.tp, self.tp + self.fp)
    }

    pub(crate) fn recall(self) -> Option<f64> {
        ratio(self.tp, self.tp + self.fn_)
    }

    pub(crate) fn fpr(self) -> Option<f64> {
        ratio(self.fp, self.fp + self.tn)
    }

    pub(crate) fn fnr(self) -> Option<f64> {
        ratio(self.fn_, self.tp + self.fn_)
    }

    pub(crate) fn cost(self, [of_fp, of_fn]: [f64; 2]) -> f64 {
        of_fp * self.fp + of_fn * self.fn_
    }

    pub(crate) fn are_counts(self) -> bool {
        [self.tp, self.fp, self.fn_, self.tn].iter().all(|&cell| cell.fract() == 0.0 && cell < 1e15)
    }

    pub(crate) fn youden(self) -> Option<f64> {
        Some(self.recall()? - self.fpr()?)
    }

    pub(crate) fn fbeta(self, beta: f64) -> Option<f64> {
        let squared = beta * beta;
        ratio((1.0 + squared) * self.tp, (1.0 + squared) * self.tp + squared * self.fn_ + self.fp)
    }

    fn mcc(self) -> Option<f64> {
        let Self { tp, fp, fn_, tn } = self.shares();
        ratio(tp * tn - fp * fn_, [tp + fp, tp + fn_, tn + fp, tn + fn_].map(f64::sqrt).iter().product())
    }

    /// `threshold` is oriented.
    pub(crate) fn to_json(self, threshold: f64, settings: &Settings, weighted: bool) -> Value {
        let Self { tp, fp, fn_, tn } = self;
        let cell = |mass: f64| if weighted { json!(mass) } else { json!(whole(mass)) };
        let specificity = ratio(tn, tn + fp);
        let total = sum([tp, fp, fn_, tn]);
        let quotient =
            |above: Option<f64>, below: Option<f64>| ratio(above?, below?).filter(|ratio| ratio.is_finite());
        let mut point = json!({
            "threshold": number(settings.oriented(threshold)),
            "tp": cell(tp),
            "fp": cell(fp),
            "fn": cell(fn_),
            "tn": cell(tn),
            "predicted_positive": cell(tp + fp),
            "accuracy": ratio(tp + tn, tp + fp + fn_ + tn),
            "balanced_accuracy": self.recall().zip(specificity).map(|(a, b)| (a + b) / 2.0),
            "precision": self.precision(),
            "recall": self.recall(),
            "specificity": specificity,
            "fpr": self.fpr(),
            "fnr": self.fnr(),
            "npv": ratio(tn, tn + fn_),
            "f1": self.fbeta(1.0),
            "mcc": self.mcc(),
            "youden": self.youden(),
            "share": ratio(tp + fp, total),
            "lift": quotient(self.precision(), ratio(tp + fn_, total)),
            "lr_positive": quotient(self.recall(), self.fpr()),
            "lr_negative": quotient(self.fnr(), specificity),
        });
        if let Some(beta) = settings.beta {
            point["fbeta"] = json!(self.fbeta(beta));
        }
        if let Some(costs) = settings.costs {
            point["cost"] = json!(self.cost(costs));
        }
        point
    }
}

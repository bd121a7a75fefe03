//! Each row's influence on a metric: its weight times the derivative of the metric by that weight.
//!
//! Weights enter as shares of a total, so that huge and tiny ones stay in range.

use crate::curve::{Curve, Level};
use crate::gauc::{self, Group};
use crate::point::Confusion;
use crate::sum::{Sum, sum};
use crate::{Row, Settings, probability};

/// One model's rows, all of which have some weight.
#[derive(Clone, Copy)]
pub(crate) struct Model<'a> {
    pub(crate) rows: &'a [Row],
    pub(crate) curve: &'a Curve,
    pub(crate) groups: Option<&'a [Group]>,
    pub(crate) settings: &'a Settings,
}

impl Model<'_> {
    /// `value` is that of the metric, which must be defined.
    pub(crate) fn influence_on_metric(self, metric: &str, value: f64) -> Vec<f64> {
        let Self { rows, curve, settings, .. } = self;
        match metric {
            "roc_auc" => self.on_roc_auc(),
            "average_precision" => self.on_average_precision(value),
            "log_loss" => self.on_mean(|row| Some(probability::loss(row, settings))),
            "brier" => self.on_mean(|row| Some(probability::squared_error(row, settings))),
            "normalized_entropy" => {
                let entropy = probability::entropy(curve.positive, curve.negative);
                let entropy_by_prevalence = (curve.negative / curve.positive).ln();
                let on_loss = self.on_mean(|row| Some(probability::loss(row, settings)));
                let on_prevalence = self.on_mean(|row| Some(row.label.into()));
                let on_quotient = |(loss, prevalence): (f64, f64)| {
                    (loss - value * entropy_by_prevalence * prevalence) / entropy
                };
                on_loss.into_iter().zip(on_prevalence).map(on_quotient).collect()
            }
            "calibration_ratio" => {
                let excess = |row: &Row| probability::of(row.score, settings) - value * f64::from(row.label);
                rows.iter().map(|row| row.mass() / curve.positive * excess(row)).collect()
            }
            "gauc" => self.on_gauc(value),
            _ => panic!("{metric} has no interval"),
        }
    }

    /// `value` is that of the rate, which must be defined.
    pub(crate) fn influence_on_rate(self, rate: &str, value: f64, cut: f64) -> Vec<f64> {
        let cells = self.curve.confusion_at(cut);
        // Rows of one cell have the same derivative.
        let derivatives = [false, true]
            .map(|label| [false, true].map(|flagged| self.by_cell(rate, value, cells, label, flagged)));
        let total = self.curve.positive + self.curve.negative;
        let derivative = |row: &Row| derivatives[usize::from(row.label)][usize::from(row.score >= cut)];
        self.rows.iter().map(|row| row.mass() / total * derivative(row)).collect()
    }

    /// The derivative of a rate by one cell's share of all the weight.
    fn by_cell(self, rate: &str, value: f64, cells: Confusion, label: bool, flagged: bool) -> f64 {
        let shares = cells.shares();
        let of_proportion = |rate| {
            let [hits, misses] = shares.outcomes(rate, self.settings.beta).unwrap();
            let [hit, miss] = Confusion::of_one(label, flagged).outcomes(rate, self.settings.beta).unwrap();
            (hit * misses - miss * hits) / (hits + misses).powi(2)
        };
        let of_ratio = |above, below| {
            let [hits, misses] = shares.outcomes(below, None).unwrap();
            (of_proportion(above) - value * of_proportion(below)) / (hits / (hits + misses))
        };
        match rate {
            "lift" => of_ratio("precision", "prevalence"),
            "lr_positive" => of_ratio("recall", "fpr"),
            "lr_negative" => of_ratio("fnr", "specificity"),
            "cost" => {
                let of_one = Confusion::of_one(label, flagged).cost(self.settings.costs.unwrap());
                of_one * (self.curve.positive + self.curve.negative)
            }
            "balanced_accuracy" => (of_proportion("recall") + of_proportion("specificity")) / 2.0,
            "youden" => of_proportion("recall") - of_proportion("fpr"),
            "mcc" => {
                let Confusion { tp, fp, fn_, tn } = shares;
                let (of_numerator, same_label, same_flag) = match (label, flagged) {
                    (true, true) => (tn, tp + fn_, tp + fp),
                    (true, false) => (-fp, tp + fn_, tn + fn_),
                    (false, true) => (-fn_, tn + fp, tp + fp),
                    (false, false) => (tp, tn + fp, tn + fn_),
                };
                let denominator: f64 = [tp + fp, tp + fn_, tn + fp, tn + fn_].map(f64::sqrt).iter().product();
                of_numerator / denominator - value / 2.0 * (1.0 / same_label + 1.0 / same_flag)
            }
            _ => of_proportion(rate),
        }
    }

    fn on_mean(self, part: impl Fn(&Row) -> Option<f64>) -> Vec<f64> {
        on_mean(&Vec::from_iter(self.rows.iter().map(|row| Some((row.mass(), part(row)?)))))
    }

    fn level_of(self, row: &Row) -> usize {
        self.curve.levels.partition_point(|level| level.score > row.score)
    }

    /// ROC AUC is the mean placement of either class: the share of the other class that a row is ranked rightly
    /// against, a tie as half.
    fn on_roc_auc(self) -> Vec<f64> {
        let placement = |row: &Row| {
            let level = &self.curve.levels[self.level_of(row)];
            match row.label {
                true => (level.confusion.tn + level.negative / 2.0) / self.curve.negative,
                false => (level.confusion.tp - level.positive / 2.0) / self.curve.positive,
            }
        };
        let [of_positives, of_negatives] =
            [true, false].map(|label| self.on_mean(|row| (row.label == label).then(|| placement(row))));
        of_positives.into_iter().zip(of_negatives).map(|(a, b)| a + b).collect()
    }

    /// Average precision is the positives' mean of the precision at their scores. A positive is a term of that mean,
    /// and any row moves the precision at its own score and at each lower one.
    fn on_average_precision(self, value: f64) -> Vec<f64> {
        let Curve { levels, positive, negative } = self.curve;
        let total = positive + negative;
        let through_precision = |label: bool| {
            let mut so_far = Sum::default();
            let add = |level: &Level| {
                let Confusion { tp, fp, .. } = level.confusion;
                let flagged = tp + fp;
                let derivative = if label { fp } else { -tp } / flagged * (total / flagged);
                so_far.add(level.positive / positive * derivative);
                so_far.value()
            };
            Vec::from_iter(levels.iter().rev().map(add))
        };
        let from_the_lowest = [false, true].map(through_precision);
        let influence = |row: &Row| {
            let level = self.level_of(row);
            let gap = levels[level].confusion.precision().unwrap() - value;
            let as_term = if row.label { row.mass() / positive * gap } else { 0.0 };
            as_term + row.mass() / total * from_the_lowest[usize::from(row.label)][levels.len() - 1 - level]
        };
        self.rows.iter().map(influence).collect()
    }

    /// A group lies in one cluster, so its first row can carry all its influence.
    fn on_gauc(self, value: f64) -> Vec<f64> {
        let groups = self.groups.unwrap();
        let mut influence = vec![0.0; self.rows.len()];
        for (group, share) in groups.iter().zip(gauc::shares(groups, self.settings)) {
            influence[group.rows[0]] = share * (group.auc - value);
        }
        influence
    }
}

/// From the weight and the value of each row that the mean is taken over.
fn on_mean(terms: &[Option<(f64, f64)>]) -> Vec<f64> {
    let present = || terms.iter().flatten();
    let total = sum(present().map(|&(weight, _)| weight));
    // Values are measured from the heaviest row's, so that equal ones have no influence at all.
    let origin = present().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap().1;
    let mean = sum(present().map(|(weight, value)| weight / total * (value - origin)));
    terms
        .iter()
        .map(|term| term.map_or(0.0, |(weight, value)| weight / total * (value - origin - mean)))
        .collect()
}

//! The confusion matrix at one threshold, and the one definition of each metric that follows from it.

use super::CellSpread;
use super::stated::Stated;
use crate::{ClassWeights, Costs, MetricTable, Need, PointMetric};

/// The confusion matrix when rows with `score >= threshold` are predicted positive, or with `score <= threshold`
/// where [lower is positive](crate::Options::lower_is_positive).
///
/// The cells are sums of weights. Without weights they are exact row counts.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Point {
    /// On the score's own scale.
    pub threshold: f64,
    /// Positives predicted positive.
    pub true_positives: f64,
    /// Negatives predicted positive.
    pub false_positives: f64,
    /// Positives predicted negative.
    pub false_negatives: f64,
    /// Negatives predicted negative.
    pub true_negatives: f64,
    /// The weight of each class, which rates are taken over. Along a curve it is the same to the bit.
    pub(crate) total: ClassWeights,
    pub(crate) beta: Option<f64>,
    pub(crate) costs: Option<Costs>,
    pub(crate) weighted: bool,
    /// Set where the point has intervals.
    pub(crate) spread: Option<CellSpread>,
    /// Set where the point was read from JSON, and has figures that do not follow from its cells.
    pub(crate) stated: Option<&'static Stated>,
}

/// What a [`Point`] is made from, and taken apart into.
#[derive(Clone, Copy, serde::Serialize, serde::Deserialize)]
pub struct ConfusionMatrix {
    pub threshold: f64,
    /// The weight that is predicted positive, and the weight that is not.
    pub flagged: ClassWeights,
    pub passed: ClassWeights,
    /// The flagged and the passed weight together, which along a curve must not change with its rounding.
    pub total: ClassWeights,
    pub beta: Option<f64>,
    pub costs: Option<Costs>,
    pub weighted: bool,
    /// Set if the point is to have intervals.
    pub spread: Option<CellSpread>,
}

impl ConfusionMatrix {
    /// A matrix of unweighted rows, with no F-beta and no intervals.
    #[inline]
    pub fn new(threshold: f64, flagged: ClassWeights, passed: ClassWeights) -> Self {
        Self {
            threshold,
            flagged,
            passed,
            total: flagged + passed,
            beta: None,
            costs: None,
            weighted: false,
            spread: None,
        }
    }

    #[inline]
    pub fn of(point: &Point) -> Self {
        let Point { threshold, total, beta, costs, weighted, spread, .. } = *point;
        let flagged = ClassWeights { positive: point.true_positives, negative: point.false_positives };
        let passed = ClassWeights { positive: point.false_negatives, negative: point.true_negatives };
        Self { threshold, flagged, passed, total, beta, costs, weighted, spread }
    }

    #[inline]
    pub fn point(self) -> Point {
        let Self { threshold, flagged, passed, total, beta, costs, weighted, spread } = self;
        Point {
            threshold,
            true_positives: flagged.positive,
            false_positives: flagged.negative,
            false_negatives: passed.positive,
            true_negatives: passed.negative,
            total,
            beta,
            costs,
            weighted,
            spread,
            stated: None,
        }
    }
}

impl Point {
    /// The value of a metric, or `None` if its denominator is zero or it was not asked for.
    #[inline]
    pub fn metric(&self, metric: PointMetric) -> Option<f64> {
        use PointMetric::*;
        if let Some(stated) = self.stated {
            return stated.metric(metric);
        }
        let tp = self.true_positives;
        let fp = self.false_positives;
        let fn_ = self.false_negatives;
        let tn = self.true_negatives;
        let recall = || rate(tp, self.total.positive);
        let specificity = || rate(tn, self.total.negative);
        let fpr = || rate(fp, self.total.negative);
        let f1 = || share(2.0 * tp, fp + fn_);
        match metric {
            Accuracy => share(tp + tn, fp + fn_),
            BalancedAccuracy => Some((recall()? + specificity()?) / 2.0),
            Precision => share(tp, fp),
            Recall => recall(),
            Specificity => specificity(),
            Fpr => fpr(),
            Fnr => rate(fn_, self.total.positive),
            Npv => share(tn, fn_),
            F1 => f1(),
            FBeta => {
                // Divided through by 1 + beta^2, which could overflow.
                let squared = self.beta?.powi(2);
                let errors = fn_ / (1.0 + squared.recip()) + fp / (1.0 + squared);
                share(tp, errors).or_else(f1)
            }
            Mcc => {
                // A form in rates alone, so that no product of four weights overflows.
                let right = share(tp, fp)? * share(tp, fn_)? * share(tn, fp)? * share(tn, fn_)?;
                let wrong = share(fp, tp)? * share(fn_, tp)? * share(fp, tn)? * share(fn_, tn)?;
                Some(right.sqrt() - wrong.sqrt())
            }
            Youden => Some(recall()? - fpr()?),
            Share => share(tp + fp, fn_ + tn),
            Lift => ratio(share(tp, fp)?, share(self.total.positive, self.total.negative)?),
            LrPositive => ratio(recall()?, fpr()?),
            LrNegative => ratio(rate(fn_, self.total.positive)?, specificity()?),
            Cost => self.costs.map(|costs| costs.total([fp, fn_])),
        }
    }

    /// Each metric that was asked for, with its value where it is defined.
    pub fn metrics(&self) -> impl Iterator<Item = (PointMetric, Option<f64>)> {
        let is_wanted = |metric: &PointMetric| match (self.stated, metric.traits().needs) {
            (Some(stated), _) => stated.has(*metric),
            (None, Some(Need::Beta)) => self.beta.is_some(),
            (None, Some(Need::Costs)) => self.costs.is_some(),
            _ => true,
        };
        PointMetric::ALL.iter().copied().filter(is_wanted).map(|metric| (metric, self.metric(metric)))
    }

    pub(crate) const CELLS: [&str; 5] = ["tp", "fp", "fn", "tn", "predicted_positive"];

    #[inline]
    pub(crate) fn cell_values(&self) -> [f64; 5] {
        [
            self.true_positives,
            self.false_positives,
            self.false_negatives,
            self.true_negatives,
            self.true_positives + self.false_positives,
        ]
    }

    pub(crate) fn cells(&self) -> impl Iterator<Item = (&'static str, f64)> {
        Self::CELLS.into_iter().zip(self.cell_values())
    }
}

#[inline]
fn share(part: f64, rest: f64) -> Option<f64> {
    rate(part, part + rest)
}

#[inline]
fn rate(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| part / whole)
}

/// The ratio of two rates. Weights that differ enough would make it overflow.
#[inline]
fn ratio(numerator: f64, denominator: f64) -> Option<f64> {
    Some(numerator / denominator).filter(|ratio| ratio.is_finite())
}

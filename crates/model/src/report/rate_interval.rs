//! The intervals of the rates at one threshold. Each rate is a function of four cells, so all follow from their spread.

use super::{CellSpread, Cells, Interval, Point, ratio_interval};
use crate::{Costs, PointMetric};

/// A rate that is `hits / (hits + misses)`, where each is a sum of cells times these factors.
#[derive(Clone, Copy)]
struct Proportion {
    hits: Cells,
    misses: Cells,
}

/// The usual least count for a normal approximation to a proportion.
const FEW_UNITS: f64 = 10.0;

const TP: Cells = [1.0, 0.0, 0.0, 0.0];
const FP: Cells = [0.0, 1.0, 0.0, 0.0];
const FN: Cells = [0.0, 0.0, 1.0, 0.0];
const TN: Cells = [0.0, 0.0, 0.0, 1.0];
const RECALL: Proportion = Proportion { hits: TP, misses: FN };
const SPECIFICITY: Proportion = Proportion { hits: TN, misses: FP };
const FPR: Proportion = Proportion { hits: FP, misses: TN };
const FNR: Proportion = Proportion { hits: FN, misses: TP };
const PRECISION: Proportion = Proportion { hits: TP, misses: FP };
const PREVALENCE: Proportion = Proportion { hits: [1.0, 0.0, 1.0, 0.0], misses: [0.0, 1.0, 0.0, 1.0] };

impl Point {
    /// The confidence interval of a metric, if it is defined. Only requested thresholds have them, and only with a
    /// confidence level.
    pub fn interval(&self, metric: PointMetric) -> Option<Interval> {
        match self.stated {
            Some(stated) => stated.interval(metric),
            None => self.spread.as_ref()?.interval(self, metric),
        }
    }

    pub(super) fn has_intervals(&self) -> bool {
        self.spread.is_some() || self.stated.is_some_and(|stated| stated.has_intervals)
    }

    /// Each metric that has an interval here, with that interval where it is defined.
    pub fn intervals(&self) -> impl Iterator<Item = (PointMetric, Option<Interval>)> {
        self.metrics().filter(|_| self.has_intervals()).map(|(metric, _)| (metric, self.interval(metric)))
    }

    /// Whether precision or NPV is 0 or 1 over a handful of units, as where a model flags one row. Its `se` is then 0.
    pub(super) fn rests_on_few_that_agree(&self, metric: PointMetric) -> bool {
        let share = proportion_of(self, metric)
            .filter(|_| matches!(metric, PointMetric::Precision | PointMetric::Npv));
        share.zip(self.spread).is_some_and(|(share, spread)| {
            let (hits, misses, _) = share.of(self);
            hits.min(misses) == 0.0 && spread.effective_units(self, share).round() < FEW_UNITS
        })
    }
}

impl CellSpread {
    /// Kish's effective number of the units that a share is taken over.
    fn effective_units(&self, point: &Point, share: Proportion) -> f64 {
        let weights: Cells =
            std::array::from_fn(|cell| (share.hits[cell] + share.misses[cell]) * cells(point)[cell]);
        let total: f64 = weights.iter().sum();
        self.sum_of_squares(weights.map(|weight| weight / total)).recip()
    }

    fn interval(&self, point: &Point, metric: PointMetric) -> Option<Interval> {
        use PointMetric::*;
        let value = point.metric(metric)?;
        let share = proportion_of(point, metric);
        if let Some(share) =
            share.filter(|_| self.is_binomial && matches!(metric, Precision | Recall | Specificity))
        {
            let (hits, misses, trials) = share.of(point);
            return Some(Interval::wilson(
                hits,
                misses,
                trials,
                self.critical_value,
                (hits * misses / trials).sqrt(),
            ));
        }
        // A proportion that shows no spread is given the width of its few units, below.
        if share.is_none() && !can_show_spread(metric, self.has_class_spread) {
            return None;
        }
        let se = (self.correction * self.sum_of_squares(rate_influence(point, metric)?)).sqrt();
        if matches!(metric, Lift | LrPositive | LrNegative | Cost) {
            // These have no upper limit, so where the units show no spread, nothing says how far they could move.
            return (se > 0.0 && se.is_finite()).then(|| ratio_interval(value, se, self.critical_value));
        }
        // A rate that can be negative is brought to the scale of a share, and back.
        let least = if matches!(metric, Mcc | Youden) { -1.0 } else { 0.0 };
        let width = 1.0 - least;
        let (hits, misses, _) =
            share.map_or(((value - least) / width, (1.0 - value) / width, 0.0), |share| share.of(point));
        let units = |share| self.effective_units(point, share);
        let trials = match hits * misses * (width / se).powi(2) {
            trials if trials > 0.0 && trials.is_finite() => trials,
            // Units that all agree show no spread, and yet a few of them prove little.
            _ => share.map_or_else(|| units(RECALL).min(units(SPECIFICITY)), units),
        };
        let Interval { low, high, .. } = Interval::wilson(hits, misses, trials, self.critical_value, se);
        let interval =
            Interval { low: (least + width * low).min(value), high: (least + width * high).max(value), se };
        (se.is_finite() && trials.is_finite()).then_some(interval)
    }
}

/// A rate that divides by the weight of a class takes no spread from a class that is all in one unit.
pub fn can_show_spread(metric: PointMetric, [of_negatives, of_positives]: [bool; 2]) -> bool {
    use PointMetric::*;
    match metric {
        Recall | Fnr | Lift => of_positives,
        Specificity | Fpr => of_negatives,
        BalancedAccuracy | Mcc | Youden | LrPositive | LrNegative => of_negatives && of_positives,
        Accuracy | Precision | Npv | F1 | FBeta | Share | Cost => true,
    }
}

pub fn cells(point: &Point) -> Cells {
    [point.true_positives, point.false_positives, point.false_negatives, point.true_negatives]
}

/// For each cell, its weight times the derivative of a rate by that weight. A unit's influence on the rate is the sum
/// of these, each times the unit's share of the cell.
pub fn rate_influence(point: &Point, metric: PointMetric) -> Option<Cells> {
    let value = point.metric(metric)?;
    if let Some(share) = proportion_of(point, metric) {
        return Some(share.influence(point));
    }
    if let Some([numerator, denominator]) = ratio_of(metric) {
        let (above, below) = (numerator.influence(point), denominator.influence(point));
        let (divisor, ..) = denominator.of(point);
        return Some(std::array::from_fn(|cell| (above[cell] - value * below[cell]) / divisor));
    }
    if let (PointMetric::Cost, Some([of_fp, of_fn])) = (metric, point.costs.map(Costs::per_unit)) {
        return Some([0.0, of_fp * point.false_positives, of_fn * point.false_negatives, 0.0]);
    }
    if metric == PointMetric::Mcc {
        let [tp, fp, fn_, tn] = cells(point);
        // Each cell's share of its row of the matrix, and of its column.
        let shares = [(tp, fn_, fp), (fp, tn, tp), (fn_, tp, tn), (tn, fp, fn_)]
            .map(|(cell, in_row, in_column)| [cell / (cell + in_row), cell / (cell + in_column)]);
        let root = |a: usize, b: usize| (shares[a][0] * shares[a][1] * shares[b][0] * shares[b][1]).sqrt();
        let of_numerator = [root(0, 3), -root(1, 2), -root(1, 2), root(0, 3)];
        return Some(std::array::from_fn(|cell| {
            of_numerator[cell] - value * (shares[cell][0] + shares[cell][1]) / 2.0
        }));
    }
    let scale = if metric == PointMetric::BalancedAccuracy { 0.5 } else { 1.0 };
    let [recall, specificity] = [RECALL, SPECIFICITY].map(|share| share.influence(point));
    Some(std::array::from_fn(|cell| scale * (recall[cell] + specificity[cell])))
}

/// The numerator and the denominator, of a metric that divides one proportion by another.
fn ratio_of(metric: PointMetric) -> Option<[Proportion; 2]> {
    match metric {
        PointMetric::Lift => Some([PRECISION, PREVALENCE]),
        PointMetric::LrPositive => Some([RECALL, FPR]),
        PointMetric::LrNegative => Some([FNR, SPECIFICITY]),
        _ => None,
    }
}

/// `None` for a metric that is no proportion.
fn proportion_of(point: &Point, metric: PointMetric) -> Option<Proportion> {
    use PointMetric::*;
    let f_beta = |squared: f64| Proportion {
        hits: TP,
        misses: [0.0, 1.0 / (1.0 + squared), 1.0 / (1.0 + squared.recip()), 0.0],
    };
    Some(match metric {
        Accuracy => Proportion { hits: [1.0, 0.0, 0.0, 1.0], misses: [0.0, 1.0, 1.0, 0.0] },
        Precision => PRECISION,
        Recall => RECALL,
        Specificity => SPECIFICITY,
        Fpr => FPR,
        Fnr => FNR,
        Npv => Proportion { hits: TN, misses: FN },
        F1 => f_beta(1.0),
        FBeta => f_beta(point.beta?.powi(2)),
        Share => Proportion { hits: [1.0, 1.0, 0.0, 0.0], misses: [0.0, 0.0, 1.0, 1.0] },
        BalancedAccuracy | Mcc | Youden | Lift | LrPositive | LrNegative | Cost => return None,
    })
}

impl Proportion {
    /// The shares of hits and of misses, and the weight of both.
    fn of(self, point: &Point) -> (f64, f64, f64) {
        let [hits, misses] = [self.hits, self.misses]
            .map(|factors| factors.iter().zip(cells(point)).map(|(factor, cell)| factor * cell).sum::<f64>());
        let total = hits + misses;
        (hits / total, misses / total, total)
    }

    fn influence(self, point: &Point) -> Cells {
        let (hits, misses, total) = self.of(point);
        std::array::from_fn(|cell| {
            let weight = cells(point)[cell];
            self.hits[cell] * weight / total * misses - self.misses[cell] * weight / total * hits
        })
    }
}

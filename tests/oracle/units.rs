//! Standard errors, from influences summed over whatever is independent: rows or clusters.

use std::collections::{HashMap, HashSet};

use crate::Row;
use crate::compare::TOLERANCE;
use crate::influence::Model;
use crate::student::Distribution;
use crate::sum::{Sum, sum};

#[derive(Clone, Copy, Debug)]
pub(crate) struct StandardError {
    pub(crate) se: f64,
    /// What `se` would be if no influences cancelled. Rounding errors go by this.
    pub(crate) gross: f64,
    pub(crate) distribution: Distribution,
}

impl StandardError {
    /// Whether rounding could make `se` of this. `size` is that of the largest term of the estimate.
    pub(crate) fn is_near(self, se: f64, size: f64) -> bool {
        (se - self.se).abs() <= TOLERANCE * size.max(self.se).max(1.0)
            || (se * se - self.se * self.se).abs() <= TOLERANCE * self.gross * self.gross
    }
}

pub(crate) struct Units<'a> {
    rows: &'a [Row],
    frequency: bool,
    clusters: Option<Clusters>,
    /// Of the negatives and of the positives: how many rows they stand for, and how many units have any.
    class_rows: [f64; 2],
    class_units: [f64; 2],
    /// It is `None` where there can be no intervals.
    distribution: Option<Distribution>,
    /// How many clusters have a group of GAUC, unless one spans clusters or there are too few. Weights of any size do.
    of_gauc: Option<(f64, Distribution)>,
}

impl<'a> Units<'a> {
    pub(crate) fn new(model: Model<'a>, ids: Option<&[usize]>, level: f64) -> Self {
        let (rows, frequency) = (model.rows, model.settings.frequency && ids.is_none());
        let clusters = ids.map(Clusters::new);
        let class_rows = [false, true].map(|label| {
            sum(rows.iter().filter(|row| row.label == label).map(|row| repeats(row, frequency)))
        });
        let class_units = clusters.as_ref().map_or(class_rows, |clusters| {
            let rows_of = |label| clusters.totals(move |row| f64::from(rows[row].label == label));
            [false, true].map(|label| rows_of(label).filter(|&rows| rows > 0.0).count() as f64)
        });
        let can_be_squared = |total: f64| frequency || total == 0.0 || (1e-130..=1e130).contains(&total);
        let is_in_range = can_be_squared(model.curve.positive) && can_be_squared(model.curve.negative);
        let student = |units: usize| (units >= 2).then(|| Distribution::new(Some(units - 1), level));
        let distribution = match &clusters {
            Some(clusters) => student(clusters.count).filter(|_| is_in_range),
            None => (sum(class_rows) >= 2.0 && is_in_range).then(|| Distribution::new(None, level)),
        };
        let of_gauc = model.groups.zip(ids).and_then(|(groups, ids)| {
            let home = |members: &[usize]| {
                Some(ids[members[0]]).filter(|&id| members.iter().all(|&row| ids[row] == id))
            };
            let homes: HashSet<usize> =
                groups.iter().map(|group| home(&group.rows)).collect::<Option<_>>()?;
            Some((homes.len() as f64, student(homes.len())?))
        });
        Self { rows, frequency, clusters, class_rows, class_units, distribution, of_gauc }
    }

    pub(crate) fn clusters(&self) -> Option<usize> {
        self.clusters.as_ref().map(|clusters| clusters.count)
    }

    pub(crate) fn with_positives(&self) -> f64 {
        self.class_units[1]
    }

    pub(crate) fn with_groups(&self) -> Option<f64> {
        Some(self.of_gauc?.0)
    }

    /// Whether each class that a figure divides by the weight of is in two units or more.
    pub(crate) fn show_spread(&self, name: &str) -> bool {
        let [of_negatives, of_positives] = self.class_units.map(|units| units >= 2.0);
        match name {
            "recall" | "fnr" | "lift" | "average_precision" => of_positives,
            "specificity" | "fpr" => of_negatives,
            "balanced_accuracy" | "youden" | "mcc" | "lr_positive" | "lr_negative" => {
                of_negatives && of_positives
            }
            _ => true,
        }
    }

    /// Of a metric or a rate, from each row's influence on it, less that on `baseline` if it is a difference.
    pub(crate) fn error(
        &self,
        name: &str,
        influence: &[f64],
        baseline: Option<&[f64]>,
    ) -> Option<StandardError> {
        let before = |row: usize| baseline.map_or(0.0, |baseline| baseline[row]);
        let (variance, distribution) = self.variance(name, |row| influence[row] - before(row))?;
        let gross = match baseline.is_some() || self.clusters.is_some() {
            true => self.variance(name, |row| influence[row].abs() + before(row).abs())?.0,
            false => variance,
        };
        // Obuchowski's variance is no sum of squares, so rounding can take it under zero.
        let se = variance.abs().sqrt();
        se.is_finite().then_some(StandardError { se, gross: gross.sqrt(), distribution })
    }

    /// Kish's effective number of units, from each row's share of some total.
    pub(crate) fn effective_number(&self, share: impl Fn(&Row) -> f64) -> f64 {
        1.0 / self.sum_of_squares(|row| share(&self.rows[row]))
    }

    fn variance(&self, name: &str, influence: impl Fn(usize) -> f64) -> Option<(f64, Distribution)> {
        let correction = |units: f64| units / (units - 1.0);
        if name == "gauc" {
            let (units, distribution) = self.of_gauc?;
            return Some((correction(units) * self.sum_of_squares(influence), distribution));
        }
        let distribution = self.distribution?;
        if crate::intervals::METRICS.contains(&name) && self.class_rows.iter().any(|&rows| rows < 2.0) {
            return None;
        }
        let units = self.clusters().map_or(sum(self.class_rows), |clusters| clusters as f64);
        if name != "roc_auc" {
            return Some((correction(units) * self.sum_of_squares(influence), distribution));
        }
        // Obuchowski's variance. A row is of one class, so without clusters this is DeLong's.
        let [negative_units, positive_units] = self.class_units;
        let x = |row: usize| if self.rows[row].label { influence(row) } else { 0.0 };
        let y = |row: usize| if self.rows[row].label { 0.0 } else { influence(row) };
        let products = self.clusters.iter().flat_map(|clusters| clusters.totals(x).zip(clusters.totals(y)));
        let variance = correction(positive_units) * self.sum_of_squares(x)
            + correction(negative_units) * self.sum_of_squares(y)
            + 2.0 * correction(units) * sum(products.map(|(x, y)| x * y));
        (positive_units >= 2.0 && negative_units >= 2.0).then_some((variance, distribution))
    }

    fn sum_of_squares(&self, value: impl Fn(usize) -> f64) -> f64 {
        // Each repeat of a row is a unit, and has an equal part of the row's value.
        let of_repeats = |(index, row)| value(index) * (value(index) / repeats(row, self.frequency));
        match &self.clusters {
            Some(clusters) => sum(clusters.totals(&value).map(|total| total * total)),
            None => sum(self.rows.iter().enumerate().map(of_repeats)),
        }
    }
}

fn repeats(row: &Row, frequency: bool) -> f64 {
    if frequency { row.mass() } else { row.copies as f64 }
}

struct Clusters {
    count: usize,
    /// They are numbered from 0.
    of_rows: Vec<usize>,
}

impl Clusters {
    fn new(ids: &[usize]) -> Self {
        let mut numbers = HashMap::new();
        let number = |id| {
            let next = numbers.len();
            *numbers.entry(id).or_insert(next)
        };
        let of_rows = ids.iter().map(number).collect();
        Self { count: numbers.len(), of_rows }
    }

    /// For each cluster, the sum of a value over its rows.
    fn totals(&self, value: impl Fn(usize) -> f64) -> impl Iterator<Item = f64> {
        let mut totals = vec![Sum::default(); self.count];
        self.of_rows.iter().enumerate().for_each(|(row, &cluster)| totals[cluster].add(value(row)));
        totals.into_iter().map(Sum::value)
    }
}

//! Standard errors with clusters as the units, of one model or of two and their differences.

use bineval_model::{
    CellSpread, ConfusionMatrix, Deltas, Metric, PointMetric, References, can_show_spread, cells,
};

use super::cluster_sums::{Combination, TotalIndex, WantedSums};
use super::{ClusterEnd, ClusterSums, Model, OpenCluster, RankedRows, deltas};
use crate::fold::influence::{Influence, influenced_metrics, set_intervals};

const ONE_CLUSTER: &str = "Intervals are undefined: there are fewer than two clusters.";
const CLASS_IN_ONE_CLUSTER: &str =
    "Some intervals are undefined, as that of ROC AUC: a class is in fewer than two clusters.";

/// What a standard error is of.
#[derive(Clone, Copy, PartialEq)]
enum Estimate {
    /// With the index of the model.
    Metric(Metric, usize),
    MetricDelta(Metric),
    /// With the index of the threshold.
    RateDelta(usize, PointMetric),
}

/// Knows what to sum over the clusters of one slice, and what follows from those sums.
pub struct ClusterErrors {
    wanted: WantedSums,
    /// Each with the indexes of its combinations: one, or for ROC AUC the negatives' part, the positives' and both.
    estimates: Vec<(Estimate, std::ops::Range<usize>)>,
}

impl ClusterErrors {
    /// Models that do not share their weights are of two samples: each gives the other's rows no weight.
    pub fn new(models: &[Model], shares_weights: bool) -> Self {
        let index = TotalIndex { thresholds: models[0].measurements.thresholds.len(), shares_weights };
        let mut points = Vec::new();
        for (number, model) in models.iter().enumerate() {
            for (threshold, point) in model.measurements.thresholds.iter().enumerate() {
                points.push((
                    index.cell(number, threshold, 0),
                    cells(point).map(|weight| if weight > 0.0 { weight } else { 1.0 }),
                ));
            }
        }
        let mut errors = Self {
            wanted: WantedSums { index, models: models.len(), combinations: Vec::new(), points },
            estimates: Vec::new(),
        };
        for metric in influenced_metrics() {
            let of_model = |(number, model): (usize, &Model)| {
                Influence::of(metric, &model.plan, &model.measurements)
                    .map(|influence| combinations(influence, index, number))
            };
            let of_models = Vec::from_iter(models.iter().enumerate().map(of_model));
            if let [Some(baseline), Some(candidate)] = &of_models[..] {
                errors.want(
                    Estimate::MetricDelta(metric),
                    baseline.iter().zip(candidate).map(|(from, to)| difference(from, to)),
                );
            }
            for (number, combinations) in of_models.into_iter().enumerate() {
                errors.want(Estimate::Metric(metric, number), combinations.into_iter().flatten());
            }
        }
        if let [baseline, candidate] = models {
            for threshold in baseline.measurements.compared_points() {
                for (rate, _) in baseline.measurements.thresholds[threshold].metrics() {
                    let of_model = |number, model: &Model| {
                        let slopes = model.rate_slopes(threshold, rate)?;
                        Some(Vec::from_iter((index.cell(number, threshold, 0)..).zip(slopes)))
                    };
                    let both = of_model(0, baseline).zip(of_model(1, candidate));
                    errors.want(
                        Estimate::RateDelta(threshold, rate),
                        both.map(|(from, to)| difference(&from, &to)),
                    );
                }
            }
        }
        errors
    }

    fn want(&mut self, estimate: Estimate, combinations: impl IntoIterator<Item = Combination>) {
        let all = &mut self.wanted.combinations;
        let start = all.len();
        all.extend(combinations);
        self.estimates.push((estimate, start..all.len()));
    }

    /// There are rows for each model. `ends` says of each row whether it is the last of its cluster.
    #[inline(always)]
    pub fn add(&self, sums: &mut ClusterSums, models: &[Model], rows: &[RankedRows], ends: &[ClusterEnd]) {
        sums.add(&self.wanted, models, rows, ends);
    }

    /// Adds a cluster whose rows came in several parts.
    pub fn add_cluster(&self, sums: &mut ClusterSums, cluster: OpenCluster) {
        sums.add_cluster(&self.wanted, cluster);
    }

    /// Gives each model its intervals. The result is the differences, if there are two models.
    pub fn finish(&self, sums: &ClusterSums, models: &mut [Model], references: &References) -> Deltas {
        let sizes = models[0].sizes;
        let [with_negatives, with_positives, clusters] = sums.counts;
        let reference = references.of_units(clusters);
        let has_class_spread = [with_negatives >= 2, with_positives >= 2];
        let correction = |units: u64| sizes.correction(units as f64);
        let error = |estimate: Estimate| {
            let (_, combinations) = self.estimates.iter().find(|(known, _)| *known == estimate)?;
            let variance = match Vec::from_iter(combinations.clone().map(|index| sums.sum(index)))[..] {
                [squares] => correction(clusters) * squares,
                // Obuchowski's (1997), with the cross term taken from the square of the sum, so that no part is negative.
                [of_negatives, of_positives, of_both] => {
                    (correction(with_negatives) - correction(clusters)) * of_negatives
                        + (correction(with_positives) - correction(clusters)) * of_positives
                        + correction(clusters) * of_both
                }
                _ => return None,
            };
            let is_defined = match estimate {
                Estimate::RateDelta(_, rate) => can_show_spread(rate, has_class_spread),
                // It is a mean over the positives, so it takes no spread from those of one cluster.
                Estimate::Metric(Metric::AveragePrecision, _)
                | Estimate::MetricDelta(Metric::AveragePrecision) => {
                    has_class_spread[1] && sizes.problem().is_none()
                }
                _ => sizes.problem().is_none(),
            };
            Some((variance.sqrt(), reference.filter(|_| is_defined)?))
        };
        let problem = (clusters < 2).then_some(ONE_CLUSTER).or(sizes.problem());
        let problem = problem.or(has_class_spread.contains(&false).then_some(CLASS_IN_ONE_CLUSTER));
        let mut products = (self.wanted.combinations.len()..).map(|index| sums.sum(index));
        for (number, Model { measurements, .. }) in models.iter_mut().enumerate() {
            measurements.clusters = Some(clusters);
            measurements.notes.extend(problem.map(str::to_owned));
            set_intervals(measurements, with_positives as f64, |metric, _| {
                error(Estimate::Metric(metric, number))
            });
            for point in &mut measurements.thresholds {
                let spread = CellSpread {
                    products: std::array::from_fn(|_| products.next().unwrap_or_default()),
                    correction: correction(clusters),
                    critical_value: reference.map_or(f64::INFINITY, |reference| reference.critical_value),
                    has_class_spread,
                    is_binomial: false,
                };
                *point = ConfusionMatrix { spread: Some(spread), ..ConfusionMatrix::of(point) }.point();
            }
        }
        let [baseline, candidate] = models else { return Deltas::default() };
        deltas(
            [baseline, candidate],
            |metric| error(Estimate::MetricDelta(metric)),
            |threshold, rate| error(Estimate::RateDelta(threshold, rate)),
        )
    }
}

/// The sum of a cluster's influences on one model's metric, in the parts that its variance needs.
fn combinations(influence: Influence, index: TotalIndex, model: usize) -> Vec<Combination> {
    let Influence { term, centers, scales, .. } = influence;
    let of_term = |class: usize| (index.term(model, term, class), scales[class].recip());
    let of_center = |class: usize| (index.class_weight(model, class), -centers[class] / scales[class]);
    if !influence.is_by_class() {
        return vec![vec![of_term(0), of_center(0), of_center(1)]];
    }
    let [negatives, positives] = [0, 1].map(|class| vec![of_term(class), of_center(class)]);
    let both = [&negatives[..], &positives].concat();
    vec![negatives, positives, both]
}

fn difference(from: &Combination, to: &Combination) -> Combination {
    to.iter().copied().chain(from.iter().map(|&(index, factor)| (index, -factor))).collect()
}

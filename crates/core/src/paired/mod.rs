//! Row-wise differences between two models, which give the standard error of a comparison.

mod placements;

use bineval_model::{Comparison, Evaluation, Metric, MetricTable, normal, normal_interval};

pub use self::placements::Placements;
use crate::fold::{Plan, SampleSizes, Spreads, losses};
use crate::lanes::fill;
use crate::shuffle::{Form, Record};
use crate::tuning::BLOCK;

/// Sums of weights in another order differ by less. Left in, that noise would give two models
/// that rank alike a z of any size.
const PLACEMENT_NOISE: f64 = 1e-13;

/// The candidate's terms less the baseline's.
#[derive(Default)]
pub struct Differences(Spreads);

impl Differences {
    /// Each row has the baseline's score, and carries the candidate's.
    #[inline(always)]
    pub fn add_losses<F: Form>(&mut self, plan: &Plan, rows: &[Record<F, f64>]) {
        let settings = &plan.settings;
        let [mut labels, mut baseline, mut candidate, mut weights, mut gaps] = [[0.0; BLOCK]; 5];
        for rows in rows.chunks(BLOCK) {
            for (i, row) in rows.iter().enumerate() {
                labels[i] = f64::from(row.tag.is_positive());
                weights[i] = plan.variance_weight(row.form.as_group());
                // A row without weight may have any scores, and its terms must be finite.
                (baseline[i], candidate[i]) =
                    if row.has_weight() { (row.form.score(), row.extra) } else { (0.5, 0.5) };
            }
            weights[rows.len()..].fill(0.0);
            baseline[rows.len()..].fill(0.5);
            candidate[rows.len()..].fill(0.5);
            losses::fill_gaps(&mut gaps, settings, [&baseline, &candidate], &labels);
            self.0.log_loss.add(
                &weights,
                #[inline(always)]
                |i| gaps[i],
            );
            if settings.logits {
                for score in baseline[..rows.len()].iter_mut().chain(&mut candidate[..rows.len()]) {
                    *score = losses::probability(settings, *score);
                }
            }
            fill(&mut gaps, |i| (candidate[i] - labels[i]).powi(2) - (baseline[i] - labels[i]).powi(2));
            self.0.brier.add(
                &weights,
                #[inline(always)]
                |i| gaps[i],
            );
        }
    }

    /// Each row has weight and the candidate's score, and carries its placement under the baseline.
    #[inline(always)]
    pub fn add_placements<F: Form>(&mut self, plan: &Plan, candidate: &Placements, rows: &[Record<F, f64>]) {
        let noise = if plan.row_counts.weighted { PLACEMENT_NOISE } else { 0.0 };
        let [mut gaps, mut negative, mut positive] = [[0.0; BLOCK]; 3];
        for rows in rows.chunks(BLOCK) {
            candidate.look_up(rows, &mut gaps);
            for (i, row) in rows.iter().enumerate() {
                let gap = gaps[i] - row.extra;
                gaps[i] = if gap.abs() < noise { 0.0 } else { gap };
                let weight = plan.variance_weight(row.form.as_group());
                positive[i] = std::hint::select_unpredictable(row.tag.is_positive(), weight, 0.0);
                negative[i] = weight - positive[i];
            }
            for (weights, moments) in [&mut negative, &mut positive].into_iter().zip(&mut self.0.placements) {
                weights[rows.len()..].fill(0.0);
                moments.add(
                    weights,
                    #[inline(always)]
                    |i| gaps[i],
                );
            }
        }
    }

    pub fn combine(&mut self, Self(other): Self) {
        self.0.placements.iter_mut().zip(other.placements).for_each(|(ours, theirs)| ours.combine(theirs));
        self.0.log_loss.combine(other.log_loss);
        self.0.brier.combine(other.brier);
    }

    /// `plan` and `sizes` are those of either model.
    pub fn comparison(
        self,
        plan: &Plan,
        sizes: Option<SampleSizes>,
        [baseline, candidate]: [Evaluation; 2],
    ) -> Comparison {
        let delta = |metric| {
            let gap = candidate.metric(metric)? - baseline.metric(metric)?;
            let is_same = sizes.is_some() && self.0.of(metric).iter().all(|moments| moments.is_all_zero());
            let value = Some(if is_same { 0.0 } else { gap }).filter(|value| !value.is_nan())?;
            let se = sizes.and_then(|sizes| self.0.standard_error(plan, sizes, metric, value));
            let z = se.filter(|&se| se > 0.0).map(|se| value / se);
            let interval = se
                .zip(plan.critical_value)
                .map(|(se, z)| normal_interval(value, se, z, f64::NEG_INFINITY..=f64::INFINITY));
            Some(bineval_model::delta(value, interval, z, z.map(normal::two_sided_p)))
        };
        let deltas = Metric::with_intervals().map(|metric| (metric, delta(metric))).collect();
        bineval_model::comparison(baseline, candidate, deltas)
    }
}

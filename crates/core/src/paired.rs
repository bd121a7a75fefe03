//! Row-wise differences between two models, which give the standard error of a comparison.

use bineval_model::{Comparison, Evaluation, Metric, MetricTable, normal, normal_interval};

use crate::block::Lane;
use crate::fold::{Moments, Plan, SampleSizes, Spreads, losses, placements};
use crate::shuffle::{Form, Record};
use crate::sum::ClassWeightSum;
use crate::tally::{ScoreRange, Scratch};
use crate::tuning::BLOCK;
use crate::{Error, key};

/// Sums of weights in another order differ by less. Left in, that noise would give two models
/// that rank alike a z of any size.
const PLACEMENT_NOISE: f64 = 1e-13;
/// A table may have this many places for each score.
const MOST_SPARSE: u64 = 16;

/// The placement of a row of either class, at each score of some ranges.
pub struct Placements {
    /// Descending.
    keys: Vec<u64>,
    /// With a shift, there is a place for every key from the first down that could be in use.
    shift: Option<u32>,
    values: [Vec<f64>; 2],
}

impl Placements {
    /// `first` is the index of the first of `ranges` in the plan.
    #[inline(always)]
    pub fn of(
        plan: &Plan,
        first: usize,
        ranges: &[ScoreRange],
        scratch: &mut Scratch,
    ) -> Result<Self, Error> {
        let mut keys = Vec::new();
        let mut values = [Vec::new(), Vec::new()];
        for (index, range) in (first..).zip(ranges) {
            let mut above = ClassWeightSum::from(plan.above[index]);
            range.for_each_block(
                scratch,
                #[inline(always)]
                |block| {
                    keys.extend(block.scores[..block.len].iter().map(|&score| key::wide(score)));
                    for (values, lane) in values.iter_mut().zip(&placements(plan, above.value(), block)) {
                        values.extend_from_slice(&lane[..block.len]);
                    }
                    above += block.total();
                },
            )?;
        }
        let mut table = Self { keys, shift: None, values };
        table.spread_if_dense();
        Ok(table)
    }

    /// A busy float32 page uses most of its keys, so its scores need no search.
    fn spread_if_dense(&mut self) {
        let [highest, .., lowest] = self.keys[..] else { return };
        let shift = self.keys.iter().fold(0, |bits, key| bits | (highest - key)).trailing_zeros();
        if (highest - lowest) >> shift < (MOST_SPARSE * self.keys.len() as u64).min(key::PAGE_KEYS as u64) {
            self.shift = Some(shift);
            self.values = [0, 1].map(|class| {
                let mut spread = vec![0.0; self.place(lowest) + 1];
                self.keys
                    .iter()
                    .zip(&self.values[class])
                    .for_each(|(&key, &value)| spread[self.place(key)] = value);
                spread
            });
        }
    }

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "a table has at most a page of places")]
    fn place(&self, key: u64) -> usize {
        match self.shift {
            Some(shift) => ((self.keys[0] - key) >> shift) as usize,
            None => self.keys.partition_point(|&higher| higher > key),
        }
    }

    /// The score must be in the ranges.
    #[inline(always)]
    pub fn at(&self, score: f64, positive: bool) -> f64 {
        self.values[usize::from(positive)][self.place(key::wide(score))]
    }
}

/// Values one at a time, which reach their moments a block at a time.
struct Gatherer {
    weights: Lane,
    values: Lane,
    len: usize,
}

impl Default for Gatherer {
    fn default() -> Self {
        Self { weights: [0.0; BLOCK], values: [0.0; BLOCK], len: 0 }
    }
}

impl Gatherer {
    #[inline(always)]
    fn push(&mut self, weight: f64, value: f64, moments: &mut Moments) {
        (self.weights[self.len], self.values[self.len]) = (weight, value);
        self.len += 1;
        if self.len == BLOCK {
            self.flush(moments);
        }
    }

    #[inline(always)]
    fn flush(&mut self, moments: &mut Moments) {
        self.weights[self.len..].fill(0.0);
        moments.add(&self.weights, &self.values);
        self.len = 0;
    }
}

/// The candidate's terms less the baseline's. Every row given to it must have weight.
#[derive(Default)]
pub struct Differences(Spreads);

impl Differences {
    /// Each row has the baseline's score, and carries the candidate's.
    #[inline(always)]
    pub fn add_losses<F: Form>(&mut self, plan: &Plan, rows: &[Record<F, f64>]) {
        let mut log_loss = Gatherer::default();
        let mut brier = Gatherer::default();
        for row in rows.iter().filter(|row| row.has_weight()) {
            let baseline = row.form.score();
            let candidate = row.extra;
            let positive = row.tag.is_positive();
            let weight = plan.variance_weight(row.form.as_group());

            let error = |score| (losses::probability(&plan.settings, score) - f64::from(positive)).powi(2);
            log_loss.push(
                weight,
                losses::gap(&plan.settings, baseline, candidate, positive),
                &mut self.0.log_loss,
            );
            brier.push(weight, error(candidate) - error(baseline), &mut self.0.brier);
        }
        log_loss.flush(&mut self.0.log_loss);
        brier.flush(&mut self.0.brier);
    }

    /// Each row has the candidate's score, and carries its placement under the baseline.
    #[inline(always)]
    pub fn add_placements<F: Form>(
        &mut self,
        plan: &Plan,
        candidate: &Placements,
        rows: impl Iterator<Item = Record<F, f64>>,
    ) {
        let noise = if plan.row_counts.weighted { PLACEMENT_NOISE } else { 0.0 };
        let mut classes = <[Gatherer; 2]>::default();
        for row in rows {
            let gap = candidate.at(row.form.score(), row.tag.is_positive()) - row.extra;
            let class = usize::from(row.tag.is_positive());
            let gap = if gap.abs() < noise { 0.0 } else { gap };
            classes[class].push(
                plan.variance_weight(row.form.as_group()),
                gap,
                &mut self.0.placements[class],
            );
        }
        classes.iter_mut().zip(&mut self.0.placements).for_each(|(class, moments)| class.flush(moments));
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

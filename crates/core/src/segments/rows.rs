//! Rows as the tables of segments take them: with their gap in place of their scores.

use bineval_model::Settings;
use bytemuck::{Pod, Zeroable};

use super::{Form, Weighting, mixed};
use crate::fold::{Correction, ROUNDING_SLACK, losses};
use crate::key::round_to_narrow;
use crate::memory::{MemoryPool, Spillable};
use crate::{Batch, Error, RowUsers, Scores, User};

/// The square of a loss must stay finite in a sum over any number of rows.
const LARGEST_LOGIT: f64 = 1e100;

/// It may be read once for each table, so it is kept to 16 bytes.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(super) struct Term {
    /// The candidate's log loss less the baseline's, or the one model's probability less the label.
    pub(super) gap: f64,
    pub(super) label: f32,
    /// The last model's. It only says how many positives to expect.
    pub(super) probability: f32,
}

/// For one model this is p (1 - p), whatever the label.
#[inline(always)]
pub(super) fn variance(gap: f64) -> f64 {
    gap.abs() * (1.0 - gap.abs())
}

/// What one kept row counts for.
pub(super) struct RowWeights {
    pub(super) rows: f64,
    pub(super) weight: f64,
    /// Where rows are the units: how many it is, and the sum of their squared weights.
    pub(super) units: f64,
    pub(super) square: f64,
}

#[derive(Default)]
pub struct SegmentRows {
    pub(super) terms: Vec<Term>,
    /// Empty without weights, and so is the next without clusters.
    pub(super) weights: Vec<f64>,
    pub(super) clusters: Vec<User>,
    /// For each factor, the level of each row.
    pub levels: Vec<Vec<u32>>,
}

/// The values at these rows. A column that is empty, because the run lacks it, stays so.
pub fn gather<T: Copy>(values: &[T], rows: &[usize]) -> Vec<T> {
    if values.is_empty() { Vec::new() } else { rows.iter().map(|&row| values[row]).collect() }
}

/// Whether every row with weight has a probability and a finite loss.
pub fn can_be_searched(batch: Batch, settings: &Settings) -> bool {
    let (lowest, highest) = match settings.logits {
        true => (-LARGEST_LOGIT, LARGEST_LOGIT),
        false => (-ROUNDING_SLACK, 1.0 + ROUNDING_SLACK),
    };
    let fits = |all: bool, score: f64| all & (score >= lowest) & (score <= highest);
    let all_fit = match batch.scores {
        Scores::F32(scores) => scores.iter().map(|&score| f64::from(score)).fold(true, fits),
        Scores::F64(scores) => scores.iter().copied().fold(true, fits),
    };
    let is_harmless = |(row, &weight): (usize, &f64)| weight <= 0.0 || fits(true, batch.scores.at(row));
    all_fit || batch.weights.is_some_and(|weights| weights.iter().enumerate().all(is_harmless))
}

/// The scores as the probability metrics read them.
fn forecasts(scores: Scores, settings: &Settings) -> Vec<f64> {
    let mut scores: Vec<f64> = match scores {
        Scores::F32(scores) => scores.iter().map(|&score| f64::from(score)).collect(),
        Scores::F64(scores) => scores.to_vec(),
    };
    if let Some(correction) = Correction::of(settings) {
        scores.iter_mut().for_each(|score| *score = correction.apply(*score));
    }
    scores
}

/// Inlined, the exponentials would be taken of probabilities too, and then dropped.
#[inline(never)]
fn from_logits(scores: &mut [f64], settings: &Settings) {
    scores.iter_mut().for_each(|score| *score = losses::probability(settings, *score));
}

/// Plain loops, since `collect` would not be inlined into the caller's instruction set.
#[inline(always)]
fn losses_of(batch: Batch, settings: &Settings) -> Vec<f64> {
    let (mut values, eps) = (forecasts(batch.scores, settings), settings.eps);
    if settings.logits {
        for (value, &label) in values.iter_mut().zip(batch.labels) {
            *value = losses::of_class(settings, *value, label);
        }
    } else {
        for (value, &label) in values.iter_mut().zip(batch.labels) {
            *value = losses::of_probability(eps, *value, label);
        }
    }
    values
}

impl SegmentRows {
    /// `batches` has the one model, or the baseline and the candidate. Weights are divided by `unit_weight`.
    #[inline(always)]
    pub fn new(
        batches: &[Batch],
        clusters: RowUsers,
        levels: Vec<Vec<u32>>,
        unit_weight: f64,
        settings: &Settings,
    ) -> Self {
        let last = batches[batches.len() - 1];
        let mut probabilities = forecasts(last.scores, settings);
        if settings.logits {
            from_logits(&mut probabilities, settings);
        }
        for probability in &mut probabilities {
            *probability = probability.clamp(0.0, 1.0);
        }
        let mut gaps: Vec<f64> = match *batches {
            [baseline, candidate] => {
                let (before, after) = (losses_of(baseline, settings), losses_of(candidate, settings));
                before.iter().zip(&after).map(|(before, after)| after - before).collect()
            }
            _ => probabilities.iter().zip(last.labels).map(|(p, &label)| p - f64::from(label)).collect(),
        };
        for (gap, &weight) in gaps.iter_mut().zip(last.weights.unwrap_or_default()) {
            // Without weight, a row may have an infinite loss.
            *gap = if weight > 0.0 { *gap } else { 0.0 };
        }
        let terms = gaps.iter().zip(&probabilities).zip(last.labels).map(|((&gap, &p), &label)| Term {
            gap,
            label: f32::from(label),
            probability: round_to_narrow(p),
        });
        let with_cluster = if clusters.is_empty() { 0 } else { gaps.len() };
        Self {
            terms: terms.collect(),
            weights: last.weights.unwrap_or_default().iter().map(|weight| weight / unit_weight).collect(),
            clusters: (0..with_cluster).map(|row| clusters.at(row)).collect(),
            levels,
        }
    }

    pub fn count(&self) -> usize {
        self.terms.len()
    }

    #[inline(always)]
    pub(super) fn weights_of(&self, row: usize, form: Form) -> RowWeights {
        let read = self.weights.get(row).copied().unwrap_or(1.0);
        // Only the ratios of weights matter, and lighter positives cannot overflow as heavier negatives could.
        let factor = [1.0, form.negative_rate][usize::from(self.terms[row].label > 0.0)];
        let (rows, weight) = (if form.weighting == Weighting::Trials { read } else { 1.0 }, read * factor);
        match form.weighting {
            Weighting::Frequency | Weighting::Trials => {
                RowWeights { rows, weight, units: read, square: weight * factor }
            }
            Weighting::Unweighted | Weighting::Sampling => {
                RowWeights { rows, weight, units: f64::from(read > 0.0), square: weight * weight }
            }
        }
    }

    pub fn gathered(&self, rows: &[usize]) -> Self {
        Self {
            terms: gather(&self.terms, rows),
            weights: gather(&self.weights, rows),
            clusters: gather(&self.clusters, rows),
            levels: self.levels.iter().map(|levels| gather(levels, rows)).collect(),
        }
    }

    pub fn append(&mut self, other: Self) {
        self.terms.extend(other.terms);
        self.weights.extend(other.weights);
        self.clusters.extend(other.clusters);
        self.levels.resize(other.levels.len(), Vec::new());
        self.levels.iter_mut().zip(other.levels).for_each(|(ours, theirs)| ours.extend(theirs));
    }

    /// The rows, with those of each cluster together.
    pub fn order_by_cluster(&self) -> Vec<usize> {
        let mut rows: Vec<usize> = (0..self.count()).collect();
        rows.sort_by_cached_key(|&row| self.clusters[row].bits());
        rows
    }

    /// The rows of each of so many parts. Clusters that share a part under one `seed` seldom do under another.
    #[expect(clippy::cast_possible_truncation, reason = "part of a hash is a hash")]
    pub fn parts_by_cluster(&self, parts: usize, seed: u64) -> Vec<Vec<usize>> {
        let (mut rows, seed) = (vec![Vec::new(); parts], mixed(seed));
        for (row, cluster) in self.clusters.iter().enumerate() {
            let bits = cluster.bits();
            let hash = mixed(mixed((bits as u64) ^ seed) ^ ((bits >> 64) as u64));
            rows[(hash as usize) % parts].push(row);
        }
        rows
    }
}

/// At least one row, in memory or on disk.
pub struct KeptSegmentRows {
    pub count: usize,
    /// Set if all its rows are of one cluster.
    pub only_cluster: Option<User>,
    terms: Spillable<Term>,
    weights: Spillable<f64>,
    clusters: Spillable<User>,
    /// Those of each factor, end to end.
    levels: Spillable<u32>,
}

impl KeptSegmentRows {
    pub fn new(rows: SegmentRows, pool: &MemoryPool) -> Result<Self, Error> {
        let first = rows.clusters.first().copied();
        Ok(Self {
            count: rows.count(),
            only_cluster: first.filter(|first| rows.clusters.iter().all(|cluster| cluster == first)),
            levels: Spillable::new(rows.levels.concat(), pool)?,
            terms: Spillable::new(rows.terms, pool)?,
            weights: Spillable::new(rows.weights, pool)?,
            clusters: Spillable::new(rows.clusters, pool)?,
        })
    }

    pub fn read(&self) -> Result<SegmentRows, Error> {
        let levels = self.levels.read()?;
        Ok(SegmentRows {
            terms: self.terms.read()?.into_owned(),
            weights: self.weights.read()?.into_owned(),
            clusters: self.clusters.read()?.into_owned(),
            levels: levels.chunks(self.count).map(<[u32]>::to_vec).collect(),
        })
    }
}

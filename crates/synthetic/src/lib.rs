//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! Seeded synthetic predictions. The rows depend on the shape and the seed alone, not on threads.

use bineval_core::{Batch, Scores, key};
use bineval_cpu::Isa;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus;
use rayon::prelude::*;

/// Each block of rows has a generator of its own.
pub const BLOCK_ROWS: usize = 1 << 20;

const TIED_SCORES: [f64; 7] = [0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98];

/// Each label is drawn with its score as the probability, so every shape is well calibrated.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Ctr,
    Balanced,
    Fraud,
    Saturated,
    Ties,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dtype {
    F32,
    F64,
}

/// Only the list of scores for the chosen type is filled.
#[derive(Default)]
pub struct Sample {
    pub labels: Vec<bool>,
    pub narrow_scores: Vec<f32>,
    pub wide_scores: Vec<f64>,
}

impl Sample {
    pub fn batch(&self) -> Batch<'_> {
        let scores = if self.wide_scores.is_empty() {
            Scores::F32(&self.narrow_scores)
        } else {
            Scores::F64(&self.wide_scores)
        };
        Batch { labels: &self.labels, scores, weights: None }
    }
}

impl Shape {
    pub const ALL: [Self; 5] = [Self::Ctr, Self::Balanced, Self::Fraud, Self::Saturated, Self::Ties];

    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// The same rows that `bineval generate` writes.
    pub fn sample(self, rows: usize, seed: u64, dtype: Dtype) -> Sample {
        let starts = (0..rows).into_par_iter().step_by(BLOCK_ROWS);
        let blocks: Vec<_> = starts.map(|start| self.block(start as u64, rows as u64, seed, dtype)).collect();
        let mut all = Sample::default();
        for block in blocks {
            all.labels.extend(block.labels);
            all.narrow_scores.extend(block.narrow_scores);
            all.wide_scores.extend(block.wide_scores);
        }
        all
    }

    /// The block that starts at row `start` of a dump of `rows`.
    pub fn block(self, start: u64, rows: u64, seed: u64, dtype: Dtype) -> Sample {
        // Hashing the seed first keeps one seed's blocks from being another's, shifted.
        let base: u64 = Xoshiro256PlusPlus::seed_from_u64(seed).random();
        let mut random = Xoshiro256PlusPlus::seed_from_u64(base.wrapping_add(start));
        let mut block = Sample::default();
        for _ in (start..rows).take(BLOCK_ROWS) {
            let score = self.draw(&mut random);
            block.labels.push(random.random::<f64>() < score);
            match dtype {
                Dtype::F32 => block.narrow_scores.push(key::round_to_narrow(score)),
                Dtype::F64 => block.wide_scores.push(score),
            }
        }
        block
    }

    fn draw(self, random: &mut Xoshiro256PlusPlus) -> f64 {
        let (mean, deviation) = match self {
            Self::Ctr => (-4.0, 1.2),
            Self::Balanced => (0.0, 2.5),
            Self::Fraud => (-8.0, 1.5),
            Self::Saturated => (0.0, 8.0),
            Self::Ties => return TIED_SCORES[random.random_range(0..TIED_SCORES.len())],
        };
        let logit = mean + deviation * random.sample::<f64, _>(StandardNormal);
        1.0 / (1.0 + (-logit).exp())
    }
}

/// Loads every label and float32 score once, on all threads: the ceiling for any pass over them.
pub fn plain_read(batch: Batch) -> u32 {
    const STRIPE: usize = 1 << 18;
    let (Scores::F32(scores), isa) = (batch.scores, Isa::best()) else { return 0 };
    let read = |(labels, scores): (&[bool], &[f32])| {
        isa.run_widest(
            #[inline(always)]
            || {
                labels
                    .iter()
                    .zip(scores)
                    .fold(0, |bits, (&label, score)| bits ^ u32::from(label) ^ score.to_bits())
            },
        )
    };
    batch.labels.par_chunks(STRIPE).zip(scores.par_chunks(STRIPE)).map(read).reduce(|| 0, |a, b| a ^ b)
}

/// Copies every label and float32 score once, on all threads: the ceiling for staging them.
///
/// Each thread copies to a few megabytes of its own, over and over, as it would to staging.
pub fn plain_copy(sample: &Sample) {
    const STRIPE: usize = 1 << 20;
    let share = sample.labels.len().div_ceil(rayon::current_num_threads()).max(1);
    let copy = |(labels, scores): (&[bool], &[f32])| {
        let mut copies = (Vec::new(), Vec::new());
        for (labels, scores) in labels.chunks(STRIPE).zip(scores.chunks(STRIPE)) {
            labels.clone_into(&mut copies.0);
            scores.clone_into(&mut copies.1);
            std::hint::black_box(&copies);
        }
    };
    sample.labels.par_chunks(share).zip(sample.narrow_scores.par_chunks(share)).for_each(copy);
}

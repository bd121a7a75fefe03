//! Proptest strategies for rows and settings. Every run draws the same cases.

use bineval_oracle::Settings;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use proptest::{collection, option};

use super::data::Rows;
use super::shapes::{EDGE_NUMBERS, EDGE_PROBABILITIES, Shape, Weights};

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Stands for its rows, so that a failure prints one line and not thousands.
#[derive(Clone, Copy, Debug)]
pub struct Recipe {
    pub shape: Shape,
    pub rows: usize,
    pub float32: bool,
    pub weights: Option<Weights>,
    pub seed: u64,
}

impl Recipe {
    pub fn make(self) -> Rows {
        Rows::draw(self.shape, self.rows, self.seed).narrowed(self.float32).weighted(self.weights, self.seed)
    }
}

pub fn recipes(most_rows: usize) -> impl Strategy<Value = Recipe> {
    let rows = prop_oneof![1..=30usize, 1..=most_rows];
    (select(&Shape::ALL), rows, any::<bool>(), option::of(select(&Weights::ALL)), 0..1000u64)
        .prop_map(|(shape, rows, float32, weights, seed)| Recipe { shape, rows, float32, weights, seed })
}

/// A few rows that shrink one by one. Ties, lone classes and zero denominators are common here.
pub fn few_rows() -> impl Strategy<Value = Rows> {
    let eighths = (0..=8u8).prop_map(|eighths| f64::from(eighths) / 8.0);
    let score = prop_oneof![8 => eighths, 4 => select(&EDGE_PROBABILITIES), 1 => select(&EDGE_NUMBERS)];
    let weight = select(&[1.0, 0.0, 2.0, 0.1, 1e-20, 1e20]);
    let rows = collection::vec(((any::<bool>(), score), weight), 1..14);
    (rows, any::<bool>(), any::<bool>()).prop_map(|(rows, float32, weighted)| {
        let (rows, weights): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        Rows { weights: weighted.then_some(weights), ..Rows::new(rows).narrowed(float32) }
    })
}

pub fn settings() -> impl Strategy<Value = Settings> {
    let threshold = prop_oneof![0.0..1.0, select(&EDGE_PROBABILITIES), select(&EDGE_NUMBERS)];
    let thresholds = collection::vec(threshold, 0..5);
    let max_fpr = option::of(prop_oneof![select(&[1.0, 0.5, 0.25, 1e-6]), 0.001..1.0]);
    let eps = select(&[f64::EPSILON, 1e-300, 1e-15, 1e-7, 0.125]);
    let costs = option::of([select(&[1.0, 0.0, 0.25]), select(&[1.0, 0.0, 30.0])]);
    let bins = (select(&[20, 20, 1, 8, 15, 1000]), any::<bool>());
    (thresholds, option::of(0.1..10.0), max_fpr, eps, any::<[bool; 2]>(), costs, bins).prop_map(
        |(thresholds, beta, max_fpr, eps, [logits, equal_groups], costs, (ece_bins, ece_by_width))| {
            Settings {
                thresholds,
                beta,
                costs,
                max_fpr,
                eps,
                logits,
                ece_bins,
                ece_by_width,
                equal_groups,
                ..Settings::default()
            }
        },
    )
}

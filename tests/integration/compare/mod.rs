//! Intervals, paired comparisons and gates, against the oracle and against simulated truth.

mod cluster_column;
mod clusters;
mod coverage;
mod evidence;
mod gates;
mod intervals;
mod large;
mod paired;
mod simulated_users;

use bineval::{Comparison, Options};
use bineval_oracle::Settings;
use bineval_tests::data::Rows;
use bineval_tests::strategies::settings;
use proptest::prelude::*;
use proptest::sample::select;

fn settings_with_level() -> impl Strategy<Value = Settings> {
    (settings(), select(&[0.95, 0.5, 0.9, 0.999]), any::<bool>())
        .prop_map(|(settings, level, frequency)| Settings { confidence: Some(level), frequency, ..settings })
}

fn compare_in_memory(baseline: &Rows, candidate: &Rows, options: &Options) -> Comparison {
    let (labels, weights) = (&baseline.labels, baseline.weights.as_deref());
    let found = match baseline.narrow_scores.as_ref().zip(candidate.narrow_scores.as_ref()) {
        Some((baseline, candidate)) => bineval::compare(labels, baseline, candidate, weights, options),
        None => bineval::compare(labels, &baseline.scores, &candidate.scores, weights, options),
    };
    found.unwrap()
}

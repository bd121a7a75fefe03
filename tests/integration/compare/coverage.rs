//! 95% intervals cover the truth about 95% of the time.
//!
//! Samples are drawn with replacement from a fixed population, so the oracle's figures for that
//! population are the truth. `--nocapture` prints each coverage.

use std::collections::BTreeMap;
use std::ops::Range;

use bineval::{Interval, Options, WeightKind};
use bineval_oracle::Settings;
use bineval_tests::check::expected;
use bineval_tests::data::Rows;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use rayon::prelude::*;

use super::compare_in_memory;
use crate::dumps::Table;

const POPULATION: usize = 100_000;
/// A true coverage of 95% is then measured with a standard error of half a point.
const TRIALS: u64 = 2000;
/// Enough to tell a misuse from that.
const FEW_TRIALS: u64 = 300;
const NOMINAL: Range<f64> = 0.93..0.97;
const TOO_NARROW: Range<f64> = 0.0..0.9;

/// About a sixth of the rows are positive. Both models see the true logit, the baseline through more noise.
fn population() -> Table {
    let mut random = Random::seed_from_u64(1);
    let mut normal = || random.sample::<f64, _>(StandardNormal);
    let sigmoid = |logit: f64| 1.0 / (1.0 + (-logit).exp());
    let logits: Vec<f64> = (0..POPULATION).map(|_| -2.0 + 1.2 * normal()).collect();
    let [baseline, candidate] =
        [0.8, 0.4].map(|noise| Vec::from_iter(logits.iter().map(|logit| sigmoid(logit + noise * normal()))));
    let labels = logits.iter().map(|&logit| random.random_bool(sigmoid(logit)));
    Table::new(Rows::new(labels.zip(baseline))).with_model(candidate, false)
}

fn draw(population: &Table, rows: usize, random: &mut Random) -> Table {
    population.pick((0..rows).map(|_| random.random_range(0..POPULATION)))
}

/// Keeps each negative with a chance that depends on its baseline score, and weighs it by the inverse.
fn downsampled(population: &Table, chance: fn(f64) -> f64, random: &mut Random) -> Table {
    let full = draw(population, 6000, random);
    let chance_of = |rows: &Rows, row: usize| if rows.labels[row] { 1.0 } else { chance(rows.scores[row]) };
    let mut kept =
        full.pick((0..full.len()).filter(|&row| random.random_bool(chance_of(&full.models[0], row))));
    let weights = Vec::from_iter((0..kept.len()).map(|row| 1.0 / chance_of(&kept.models[0], row)));
    kept.models.iter_mut().for_each(|model| model.weights = Some(weights.clone()));
    kept
}

/// The share of samples in which each interval of the baseline, and of the difference, holds its truth.
fn coverages(
    kind: WeightKind,
    trials: u64,
    sample: impl Fn(&Table, &mut Random) -> Table + Sync,
) -> BTreeMap<String, f64> {
    let population = population();
    let [baseline, candidate] =
        [0, 1].map(|model| expected(&population.models[model..=model], &Settings::default()).result);
    let options = Options::new().confidence(0.95).weight_kind(kind);
    let trial = |seed| {
        let sample = sample(&population, &mut Random::seed_from_u64(seed));
        let paired = compare_in_memory(&sample.models[0], &sample.models[1], &options);
        let holds = |interval: Option<Interval>, truth| {
            interval.is_some_and(|ends| (ends.low..=ends.high).contains(&truth))
        };
        let mut covered = Vec::new();
        for (metric, interval) in paired.baseline.intervals() {
            let [before, after] =
                [&baseline, &candidate].map(|truth| truth["metrics"][metric.name()].as_f64().unwrap());
            covered.push((metric.name().to_owned(), holds(interval, before)));
            covered.push((
                format!("delta.{}", metric.name()),
                holds(paired.delta(metric).unwrap().interval, after - before),
            ));
        }
        for (metric, interval) in paired.baseline.thresholds[0].intervals() {
            let [before, after] =
                [&baseline, &candidate].map(|truth| truth["thresholds"][0][metric.name()].as_f64().unwrap());
            covered.push((metric.name().to_owned(), holds(interval, before)));
            covered.push((
                format!("delta.{}", metric.name()),
                holds(paired.rate_delta(metric).unwrap().interval, after - before),
            ));
        }
        covered
    };
    let mut shares = BTreeMap::new();
    for (name, covered) in (0..trials).into_par_iter().flat_map_iter(trial).collect::<Vec<_>>() {
        *shares.entry(name).or_default() += f64::from(covered) / trials as f64;
    }
    shares
}

#[track_caller]
fn assert_within(design: &str, shares: &BTreeMap<String, f64>, range: Range<f64>) {
    println!("{design}: {shares:.4?}");
    assert!(!shares.is_empty());
    assert!(shares.values().all(|share| range.contains(share)), "{design}: not all are in {range:?}");
}

#[test]
fn plain_and_paired() {
    let shares = coverages(WeightKind::Sampling, TRIALS, |population, random| draw(population, 2000, random));
    assert_eq!(shares.len(), 42, "six metrics and fifteen rates, and their differences");
    assert_within("plain", &shares, NOMINAL);
}

#[test]
fn with_a_tenth_of_the_negatives() {
    let mut shares = coverages(WeightKind::Sampling, TRIALS, |population, random| {
        downsampled(population, |_| 0.1, random)
    });
    // A few heavy negatives among the highest scores sway average precision, and many samples have none.
    let short = shares.extract_if(.., |name, _| name.ends_with("average_precision")).collect();
    assert_within("a tenth of the negatives", &shares, NOMINAL);
    assert_within("a tenth of the negatives, short of the level", &short, 0.91..NOMINAL.end);
}

/// Equal weights within a class cancel out of DeLong's variance. These do not.
#[test]
fn with_fewer_of_the_easy_negatives() {
    let chance = |score: f64| score.clamp(0.05, 1.0);
    let shares =
        coverages(WeightKind::Sampling, TRIALS, |population, random| downsampled(population, chance, random));
    assert_within("fewer of the easy negatives", &shares, NOMINAL);
}

#[test]
fn sampling_weights_that_are_taken_for_frequencies_give_too_narrow_intervals() {
    let mut shares = coverages(WeightKind::Frequency, FEW_TRIALS, |population, random| {
        downsampled(population, |_| 0.1, random)
    });
    // These hang mostly on the positives, whose weights are 1.
    let of_positives = ["recall", "fnr", "npv", "f1", "lr_negative", "youden", "balanced_accuracy"];
    shares.retain(|name, _| !of_positives.contains(&name.trim_start_matches("delta.")));
    assert_within("taken for frequencies", &shares, TOO_NARROW);
}

#[test]
fn rows_that_repeat_give_too_narrow_intervals() {
    let four_times = |population: &Table, random: &mut Random| {
        draw(population, 500, random).pick((0..2000).map(|row| row / 4))
    };
    assert_within(
        "each row four times",
        &coverages(WeightKind::Sampling, FEW_TRIALS, four_times),
        TOO_NARROW,
    );
}

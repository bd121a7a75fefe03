//! Any split, order, budget and merge tree gives one answer, with or without saving on the way.

use bineval::{Accumulator, Method, Options};
use bineval_oracle::{Row, Settings, compare};
use bineval_tests::check::{accumulate, assert_matches, everything, expected, options, reloaded, saved};
use bineval_tests::data::Rows;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::{few_rows, recipes, seeded, settings};
use proptest::prelude::*;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use serde_json::json;

/// Shuffled parts. Of float64 rows, some parts are at times rounded to float32.
fn parts(rows: &Rows, seed: u64) -> Vec<Rows> {
    let mut random = Random::seed_from_u64(seed);
    let is_mixed = random.random_bool(0.4);
    let parts = rows.shuffled(seed).split(random.random_range(1..=5), seed);
    parts.into_iter().map(|part| part.narrowed(is_mixed && random.random())).collect()
}

/// Merges in a random tree. Each accumulator has its own budget, and half pass through a state.
fn merged(parts: &[Rows], options: &Options, seed: u64) -> Accumulator {
    let mut random = Random::seed_from_u64(seed);
    let budgeted =
        |random: &mut Random| options.clone().memory(*[0, 20_000, 300_000, 1 << 30].choose(random).unwrap());
    let mut pending: Vec<_> = parts.chunks(1).map(|part| accumulate(part, &budgeted(&mut random))).collect();
    while pending.len() > 1 {
        let [mut first, mut second] = [(); 2].map(|()| {
            let mut taken = pending.swap_remove(random.random_range(0..pending.len()));
            if random.random() { reloaded(&mut taken, &budgeted(&mut random)) } else { taken }
        });
        first.merge(&mut second).unwrap();
        pending.push(first);
    }
    pending.remove(0)
}

fn assert_exact(rows: &Rows, settings: &Settings, seed: u64) {
    let (parts, options) = (parts(rows, seed), options(settings));
    let (mut whole, expected) = (merged(&parts, &options, seed), expected(&parts, settings));
    assert_matches(&whole.report().unwrap(), &expected, "merged");
    assert_matches(&reloaded(&mut whole, &options).report().unwrap(), &expected, "loaded");
}

fn assert_binned(rows: &Rows, settings: &Settings, seed: u64) {
    let (parts, options) = (parts(rows, seed), options(settings).method(Method::Binned));
    let mut unsplit = json!(accumulate(&parts, &options).report().unwrap());
    if rows.weights.is_some() {
        // A tie between weighted thresholds may fall either way.
        unsplit.as_object_mut().unwrap().remove("best");
    }
    let found = json!(reloaded(&mut merged(&parts, &options, seed), &options).report().unwrap());
    assert_eq!(compare(&unsplit, &found), Ok(()));
    assert_eq!(compare(&expected(&parts, settings).result["thresholds"], &found["thresholds"]), Ok(()));
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 50, ..seeded(60) })]

    #[test]
    fn exact_merges_match_the_oracle(recipe in recipes(3000), settings in settings()) {
        assert_exact(&recipe.make(), &settings, recipe.seed);
    }

    #[test]
    fn awkward_exact_merges_match_the_oracle(rows in few_rows(), settings in settings(), seed in 0..1000u64) {
        assert_exact(&rows, &settings, seed);
    }

    #[test]
    fn binned_merges_match_one_run(recipe in recipes(3000), settings in settings()) {
        assert_binned(&recipe.make(), &settings, recipe.seed);
    }

    #[test]
    fn saving_a_loaded_state_gives_the_same_bytes(recipe in recipes(3000), binned in any::<bool>()) {
        let options = Options::new().method(if binned { Method::Binned } else { Method::Exact });
        let bytes = saved(&mut accumulate(&[recipe.make()], &options));
        let mut loaded = Accumulator::load(bytes.as_slice(), &Options::new().memory(0)).unwrap();
        assert!(saved(&mut loaded) == bytes);
    }
}

#[test]
fn sums_of_squared_weights_add_up_across_states() {
    let day = |weights: &[f64]| {
        let rows = Rows { weights: Some(weights.to_vec()), ..Rows::new(weights.iter().map(|_| (true, 0.3))) };
        reloaded(&mut accumulate(&[rows], &Options::new()), &Options::new().memory(0))
    };
    let mut week = day(&[1.0, 3.0]);
    week.merge(&mut day(&[5.0])).unwrap();
    let weight_and_squares = [9f64.to_le_bytes(), 35f64.to_le_bytes()];
    assert!(saved(&mut week).windows(16).any(|bytes| bytes == weight_and_squares.as_flattened()));
}

#[test]
fn weights_whose_squares_overflow_or_vanish_can_be_saved() {
    for weights in [Weights::Huge, Weights::Tiny] {
        let rows = [Rows::draw(Shape::Ties(8), 100, 1).weighted(Some(weights), 1)];
        let options = options(&everything());
        let found = reloaded(&mut accumulate(&rows, &options), &options).report().unwrap();
        assert_matches(&found, &expected(&rows, &everything()), &format!("{weights:?}"));
    }
}

#[test]
fn a_page_with_more_scores_than_a_block_holds_is_saved_whole() {
    let rows = [Rows::draw(Shape::LastBits(30), 150_000, 1)];
    let options = options(&everything()).memory(1 << 20).threads(2);
    let found = reloaded(&mut accumulate(&rows, &options), &options).report().unwrap();
    assert_matches(&found, &expected(&rows, &everything()), "loaded");
}

#[test]
fn counts_pass_32_bits() {
    const DOUBLINGS: u32 = 34;
    for (float32, method) in [(true, Method::Exact), (false, Method::Exact), (true, Method::Binned)] {
        let rows = [Rows::draw(Shape::Ties(3), 20, 1).narrowed(float32)];
        let options = Options::new().method(method).memory(1 << 20).allow_repeats(true);
        let mut all = accumulate(&rows, &options);
        for _ in 0..DOUBLINGS {
            let mut copy = reloaded(&mut all, &options);
            all.merge(&mut copy).unwrap();
        }
        let copies: Vec<_> =
            rows[0].for_oracle().into_iter().map(|row| Row { copies: 1 << DOUBLINGS, ..row }).collect();
        let expected = bineval_oracle::evaluate(&copies, &Settings { float32, ..Settings::default() });
        let found = reloaded(&mut all, &options).report().unwrap();
        assert_eq!(found.rows, 20 << DOUBLINGS);
        assert_eq!(compare(&expected.result["thresholds"], &json!(found.thresholds)), Ok(()));
        if method == Method::Exact {
            assert_matches(&found, &expected, "doubled");
        }
    }
}

#[test]
fn a_merge_past_2_to_the_53_rows_is_refused_and_changes_nothing() {
    let options = Options::new().allow_repeats(true);
    let mut all = accumulate(&[Rows::new([(false, 0.1), (true, 0.7)])], &options);
    let refusal = (0..60).find_map(|_| {
        let mut copy = reloaded(&mut all, &options);
        all.merge(&mut copy).err()
    });
    assert!(refusal.unwrap().to_string().contains("2^53"));
    assert_eq!(all.report().unwrap().rows, 1 << 53);
}

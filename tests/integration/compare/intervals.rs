//! The intervals of one model.

use bineval::{Files, Method, Metric, Options, PointMetric, evaluate, evaluate_files};
use bineval_oracle::{Settings, compare};
use bineval_tests::check::{accumulate, assert_matches, expected, options};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::{few_rows, recipes, seeded};
use proptest::prelude::*;
use serde_json::json;

use super::settings_with_level;
use crate::dumps::{Dump, Kind, Table, formats, roomy_and_cramped};

#[track_caller]
fn assert_accumulated(batches: &[Rows], settings: &Settings, options: &Options) {
    assert_matches(
        &accumulate(batches, options).report().unwrap(),
        &expected(batches, settings),
        "intervals",
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn a_few_awkward_rows(rows in few_rows(), settings in settings_with_level()) {
        assert_accumulated(&[rows], &settings, &options(&settings));
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn any_shape_and_weights(recipe in recipes(3000), parts in 1..5usize, settings in settings_with_level()) {
        assert_accumulated(&recipe.make().split(parts, recipe.seed), &settings, &options(&settings));
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn by_slice_and_from_states_that_were_saved_without_a_level(
        recipe in recipes(3000),
        formats in formats(),
        settings in settings_with_level(),
        cramped in 0..2usize,
    ) {
        let dump = Dump::new(Table::new(recipe.make()).with_random_key("a", Kind::Text, 6), &formats).by(&["a"]);
        let (expected, options) = (dump.expected(&settings), &roomy_and_cramped(&options(&settings))[cramped]);
        expected.assert_evaluated(&dump.files(), options);
        expected.assert_evaluated(&Files::new(dump.states(&Options::new().logits(settings.logits))), options);
    }
}

#[test]
fn many_rows_on_any_threads_and_budget() {
    for (shape, float32, weights, frequency) in [
        (Shape::OnePage, true, None, false),
        (Shape::Skewed, true, None, false),
        (Shape::LastBits(20), false, None, false),
        (Shape::Ties(8), false, Some(Weights::Ordinary), false),
        (Shape::Saturated, true, Some(Weights::Whole), true),
    ] {
        let settings = Settings { confidence: Some(0.95), frequency, ..Settings::default() };
        let batches = Rows::draw(shape, 400_000, 1).narrowed(float32).weighted(weights, 1).split(5, 1);
        let expected = expected(&batches, &settings);
        for options in roomy_and_cramped(&options(&settings)) {
            assert_matches(
                &accumulate(&batches, &options).report().unwrap(),
                &expected,
                &format!("{shape:?}"),
            );
        }
    }
}

#[test]
fn frequency_weights_are_repeated_rows_and_equal_sampling_weights_are_none() {
    let intervals = |rows: Rows, frequency| {
        let settings = Settings { confidence: Some(0.95), frequency, ..Settings::default() };
        json!(accumulate(&[rows], &options(&settings)).report().unwrap())["intervals"].take()
    };
    let rows = Rows::draw(Shape::Ties(8), 200, 1);
    let counted = Rows { weights: Some((0..200).map(|row| f64::from(row % 4)).collect()), ..rows.clone() };
    let repeated = rows.pick(&Vec::from_iter((0..200).flat_map(|row| std::iter::repeat_n(row, row % 4))));
    assert_eq!(compare(&intervals(repeated, false), &intervals(counted, true)), Ok(()));

    let scaled = Rows { weights: Some(vec![7.0; 200]), ..rows.clone() };
    assert_eq!(compare(&intervals(rows, false), &intervals(scaled, false)), Ok(()));
}

#[test]
fn five_rows_give_what_arithmetic_gives() {
    // The placements are 1, 1/2 and 1/2, and 1/3 and 1: variances of 1/12 and 2/9.
    let (labels, scores) = ([true, false, true, true, false], [0.9, 0.8, 0.7, 0.6, 0.1]);
    let result = evaluate(&labels, &scores, &Options::new().confidence(0.95)).unwrap();
    let (auc, se) = (result.interval(Metric::RocAuc).unwrap(), (1.0 / 36.0 + 1.0 / 9.0f64).sqrt());
    assert_eq!(
        compare(&json!([0.0, 1.0, se]), &json!([auc.low, auc.high, auc.se])),
        Ok(()),
        "clipped at both ends"
    );

    // With no miss, Wilson's interval starts at n / (n + z^2).
    let recall = result.thresholds[0].interval(PointMetric::Recall).unwrap();
    let expected = json!([3.0 / (3.0 + 1.959963984540054f64.powi(2)), 1.0]);
    assert_eq!(compare(&expected, &json!([recall.low, recall.high])), Ok(()));
}

#[test]
fn intervals_appear_only_where_they_apply() {
    let rows = Rows::draw(Shape::Uniform, 100, 1);
    let plain = accumulate(std::slice::from_ref(&rows), &Options::new()).report().unwrap();
    assert_eq!((plain.intervals().count(), plain.thresholds[0].intervals().count()), (0, 0));

    let weighted = [rows.weighted(Some(Weights::Ordinary), 1)];
    let weighted = accumulate(&weighted, &Options::new().confidence(0.95)).report().unwrap();
    assert_eq!((weighted.intervals().count(), weighted.thresholds[0].intervals().count()), (6, 15));
}

#[test]
fn a_level_out_of_range_and_the_binned_method_are_refused() {
    let dump = Dump::of(Rows::draw(Shape::Uniform, 10, 1));
    for level in [0.0, 1.0, 95.0, -0.5, f64::NAN] {
        assert_error(evaluate_files(&dump.files(), &Options::new().confidence(level)), &["`confidence`"]);
    }
    let binned = Options::new().confidence(0.95).method(Method::Binned);
    assert_error(evaluate_files(&dump.files(), &binned), &["`confidence`", "binned"]);
    let states = Files::new(dump.states(&Options::new().method(Method::Binned)));
    assert_error(evaluate_files(&states, &Options::new().confidence(0.95)), &["`confidence`", "binned"]);
}

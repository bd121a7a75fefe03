//! The oracle agrees with a count of pairs, and its comparison notices wrong answers.

use bineval_oracle::{Settings, compare, pairwise_auc};
use bineval_tests::check::{accumulate, expected, options};
use bineval_tests::data::Rows;
use bineval_tests::strategies::{recipes, seeded};
use proptest::prelude::*;
use serde_json::{Value, json};

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn sorting_gives_the_auc_of_all_pairs(recipe in recipes(200)) {
        let rows = recipe.make();
        let by_pairs = json!(pairwise_auc(&rows.for_oracle()));
        let by_sorting = &expected(&[rows], &Settings::default()).result["metrics"]["roc_auc"];
        prop_assert_eq!(compare(&by_pairs, by_sorting), Ok(()));
    }
}

/// The thresholds 0.8 and 0.35 tie on Youden's J.
fn four_rows(weights: Option<Vec<f64>>) -> [Rows; 1] {
    [Rows { weights, ..Rows::new([(false, 0.1), (false, 0.4), (true, 0.35), (true, 0.8)]) }]
}

fn report(batches: &[Rows], settings: &Settings) -> Value {
    json!(accumulate(batches, &options(settings)).report().unwrap())
}

#[test]
fn the_comparison_notices_small_faults() {
    let (rows, settings) = (four_rows(None), Settings { thresholds: vec![0.9], ..Settings::default() });
    let (expected, right) = (expected(&rows, &settings), report(&rows, &settings));
    assert_eq!(expected.compare(&right), Ok(()));
    for (path, wrong) in [
        ("/metrics/roc_auc", json!(0.75f64.next_up())),
        ("/metrics/brier", json!(0.158125 + 2e-12)),
        ("/metrics/ks", Value::Null),
        ("/thresholds/0/precision", json!(0.0)),
        ("/thresholds/0/tn", json!(2.0)),
        ("/thresholds", json!([])),
        ("/best/f1/threshold", json!(0.35f64.next_up())),
        ("/undefined", json!({"ks": "for no reason"})),
    ] {
        let mut found = right.clone();
        *found.pointer_mut(path).unwrap() = wrong;
        assert!(expected.compare(&found).is_err(), "{path}");
    }
}

#[test]
fn only_a_weighted_tie_may_fall_either_way() {
    let settings = Settings { thresholds: vec![0.35, 0.4], ..Settings::default() };
    for (weighted, point, accepted) in [(true, 0, true), (true, 1, false), (false, 0, false)] {
        let rows = four_rows(weighted.then(|| vec![1.0; 4]));
        let mut found = report(&rows, &settings);
        found["best"]["youden"] = found["thresholds"][point].clone();
        assert_eq!(expected(&rows, &settings).compare(&found).is_ok(), accepted, "{weighted}, {point}");
    }
}

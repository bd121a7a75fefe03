//! The binned method on the CPU: its bounds hold, and its confusion counts are exact.

use bineval::{Accumulator, Method, Metric, Options};
use bineval_cpu::Isa;
use bineval_oracle::{Settings, compare};
use bineval_synthetic::{Dtype, Shape};
use bineval_tests::check::{accumulate, assert_bounded, binned_on_cpu, expected, options};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::strategies::{few_rows, recipes, seeded, settings};
use proptest::prelude::*;
use serde_json::json;

fn assert_every_isa_holds(batches: &[Rows], settings: &Settings) {
    let expected = expected(batches, settings);
    for isa in Isa::available() {
        assert_bounded(&json!(binned_on_cpu(batches, settings, isa)), &expected, isa.name());
    }
}

proptest! {
    #![proptest_config(seeded(120))]

    #[test]
    fn bounds_hold_on_every_shape(recipe in recipes(20_000), settings in settings()) {
        assert_every_isa_holds(&recipe.make().split(3, recipe.seed), &settings);
    }

    #[test]
    fn bounds_hold_on_a_few_awkward_rows(rows in few_rows(), settings in settings()) {
        assert_every_isa_holds(&[rows], &settings);
    }

    #[test]
    fn a_best_threshold_fed_back_selects_the_same_rows(recipe in recipes(3000)) {
        let rows = [recipe.make()];
        if let Some(best) = binned_on_cpu(&rows, &Settings::default(), Isa::best()).best.f1 {
            let exact = expected(&rows, &Settings { thresholds: vec![best.threshold], ..Settings::default() });
            assert_eq!(compare(&exact.result["thresholds"][0], &json!(best)), Ok(()));
        }
    }
}

#[test]
fn many_thresholds_stay_exact_when_float64_follows_float32() {
    let rows = Rows::new((0..1000).map(|row| (row % 3 == 0, f64::from(row % 100) / 100.0)));
    let settings = Settings {
        thresholds: (0..100).map(|step| f64::from(step) / 100.0).collect(),
        ..Settings::default()
    };
    assert_every_isa_holds(&[rows.clone().narrowed(true)], &settings);
    assert_every_isa_holds(&[rows.clone().narrowed(true), rows], &settings);
}

#[test]
fn bounds_are_tight_on_the_generated_shapes() {
    for (shape, most) in
        [(Shape::Ctr, 5e-5), (Shape::Balanced, 5e-5), (Shape::Fraud, 5e-5), (Shape::Saturated, 2e-4)]
    {
        let sample = shape.sample(2_000_000, 0, Dtype::F32);
        let evaluate =
            |method| bineval::evaluate(&sample.labels, &sample.narrow_scores, &Options::new().method(method));
        let bounds = evaluate(Method::Binned).unwrap().bounds(Metric::RocAuc).unwrap();
        assert!((bounds.high - bounds.low) / 2.0 <= most, "{shape:?}: {bounds:?}");
        assert!(
            (bounds.low..=bounds.high)
                .contains(&evaluate(Method::Exact).unwrap().metric(Metric::RocAuc).unwrap())
        );
    }
}

#[test]
fn wide_bounds_get_a_note_and_estimates_are_listed() {
    let found = binned_on_cpu(
        &[Rows::new([(false, 0.300_001), (true, 0.300_002)])],
        &Settings::default(),
        Isa::best(),
    );
    assert!(found.notes.iter().any(|note| note.contains("`Method::Exact`")), "{:?}", found.notes);
    let estimates =
        json!(["gini", "ks", "eer", "normalized_entropy", "brier", "calibration_ratio", "ece", "best"]);
    assert_eq!(json!(found)["approximate"], estimates);
}

#[test]
fn histograms_merge_only_with_their_own_kind() {
    let parts = [Rows::new([(false, 0.1), (true, 0.35)]), Rows::new([(false, 0.4), (true, 0.8)])];
    let binned = options(&Settings::default()).method(Method::Binned);
    let second = |options: &Options| -> Accumulator { accumulate(&parts[1..], options) };
    let mut first = accumulate(&parts[..1], &binned);
    assert_error(first.merge(&mut second(&Options::new())), &["Method::Exact", "Method::Binned"]);
    assert_error(first.merge(&mut second(&binned.clone().threshold(0.3))), &["thresholds"]);
    first.merge(&mut second(&binned)).unwrap();
    assert_bounded(&json!(first.report().unwrap()), &expected(&parts, &Settings::default()), "merged");
}

#[test]
fn a_nan_among_arrays_is_refused_wherever_it_is() {
    let options = Options::new().method(Method::Binned).threshold(0.3);
    let labels = Vec::from_iter((0..40_000).map(|row| row % 3 == 0));
    // With scores of 2, the quick way to a bin has already been given up.
    for (score, nan) in [(0.25, f32::NAN), (0.75, -f32::NAN), (2.0, f32::NAN)] {
        for row in [0, 513, 16_383, 39_999] {
            let mut scores = vec![score; labels.len()];
            scores[row] = nan;
            let wide = Vec::from_iter(scores.iter().map(|&score| f64::from(score)));
            for outcome in
                [bineval::evaluate(&labels, &scores, &options), bineval::evaluate(&labels, &wide, &options)]
            {
                assert_eq!(outcome.unwrap_err().to_string(), bineval_core::Error::NanScore(row).to_string());
            }
        }
    }
}

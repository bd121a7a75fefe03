//! The difference between two models on the same rows.

use bineval::{Comparison, Files, Method, Metric, Options, compare_files};
use bineval_oracle::Settings;
use bineval_tests::check::options;
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::{Recipe, few_rows, recipes, seeded};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::{compare_in_memory, settings_with_level};
use crate::dumps::{Dump, Format, Kind, Table, formats, kinds, roomy_and_cramped};

#[track_caller]
fn assert_in_memory(table: &Table, settings: &Settings) {
    let [baseline, candidate] = &table.models[..] else { panic!("there must be two models") };
    let settings = Settings { float32: baseline.narrow_scores.is_some(), ..settings.clone() };
    let both = [baseline, candidate].map(|rows| bineval_oracle::evaluate(&rows.for_oracle(), &settings));
    let expected = bineval_oracle::pair(both);
    assert_eq!(expected.compare(&json!(compare_in_memory(baseline, candidate, &options(&settings)))), Ok(()));
}

#[track_caller]
pub(super) fn assert_no_difference(found: &Comparison, metric: Metric) {
    let delta = found.delta(metric).unwrap();
    let interval = delta.interval.unwrap();
    assert_eq!([delta.value, interval.low, interval.high, interval.se], [0.0; 4], "{metric:?}");
    assert_eq!((delta.z, delta.p), (None, None), "{metric:?}");
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_few_awkward_rows(rows in few_rows(), seed in 0..100u64, settings in settings_with_level()) {
        let (scores, float32) = (rows.shuffled(seed).scores, rows.narrow_scores.is_some());
        assert_in_memory(&Table::new(rows).with_model(scores, float32), &settings);
    }
}

proptest! {
    #![proptest_config(seeded(80))]

    #[test]
    fn any_shape_and_weights(recipe in recipes(3000), settings in settings_with_level()) {
        assert_in_memory(&Table::of_two_models(recipe, recipe.float32), &settings);
    }

    #[test]
    fn by_slice_in_any_widths_threads_and_budget(
        recipe in recipes(5000),
        second_float32 in any::<bool>(),
        kind in kinds(),
        formats in formats(),
        settings in settings_with_level(),
    ) {
        let table = Table::of_two_models(recipe, second_float32);
        let table = table.with_random_key("a", kind, 5).with_random_key("b", Kind::Boolean, 2);
        let dump = Dump::new(table, &formats).by(&["a"]).by(&["b", "a"]);
        let expected = dump.expected_pairs(&settings);
        for options in roomy_and_cramped(&options(&settings)) {
            expected.assert_compared(&dump.files(), &options);
        }
    }

    #[test]
    fn the_same_scores_or_the_same_order_differ_by_nothing(
        shape in select(&[Shape::Uniform, Shape::Ties(8), Shape::Skewed, Shape::LastBits(10)]),
        float32 in any::<bool>(),
        weights in proptest::option::of(select(&[Weights::Ordinary, Weights::Whole, Weights::MostlyZero, Weights::Ranging])),
        seed in 0..1000u64,
    ) {
        let rows = Recipe { shape, rows: 6000, float32, weights, seed }.make();
        let mut distinct = rows.sorted().scores;
        distinct.dedup();
        let rank = |score: &f64| distinct.partition_point(|other| other < score) as f64;
        let (ranks, same) = (rows.scores.iter().map(rank).collect(), rows.scores.clone());
        for (scores, metrics) in [(same, &[Metric::RocAuc, Metric::LogLoss, Metric::Brier][..]), (ranks, &[Metric::RocAuc])] {
            let table = Table::new(rows.clone()).with_model(scores, float32 && seed % 2 == 0);
            let dump = Dump::new(table.with_key("a", Kind::Boolean, Some), &[Format::Parquet; 2]).by(&["a"]);
            for found in compare_files(&dump.files(), &Options::new().threads(3)).unwrap().results {
                metrics.iter().for_each(|&metric| assert_no_difference(&found, metric));
            }
        }
    }
}

fn two_models() -> Table {
    Table::of_two_models(
        Recipe { shape: Shape::Uniform, rows: 3000, float32: false, weights: None, seed: 1 },
        false,
    )
}

#[test]
fn a_model_is_compared_with_its_own_rounding_to_float32() {
    let rows = Rows::draw(Shape::LastBits(32), 3000, 1);
    let table = Table::new(rows.clone()).with_model(rows.scores, true);
    Dump::new(table, &[Format::Arrow]).assert_compared(&Settings::default());
}

#[test]
fn a_column_is_compared_with_itself() {
    let dump = Dump::of(Rows::draw(Shape::Uniform, 100, 1));
    let found = compare_files(&dump.files().score("s"), &Options::new()).unwrap();
    assert_no_difference(&found.results[0], Metric::RocAuc);
}

#[test]
fn both_models_get_their_gauc() {
    let table = two_models().with_random_key("user", Kind::Integer, 100).with_random_key("a", Kind::Text, 2);
    Dump::new(table, &[Format::Parquet]).gauc("user").by(&["a"]).assert_compared(&Settings::default());
}

#[test]
fn a_row_that_one_model_lacks_is_dropped_for_both() {
    let mut table = two_models();
    (table.models[0].scores[0], table.models[1].scores[1]) = (f64::NAN, f64::NAN);
    let mut dump = Dump::new(table, &[Format::Csv]);
    dump.table = dump.table.pick(2..3000);
    dump.expected_pairs(&Settings::default())
        .assert_compared(&dump.files().drop_missing(true), &Options::new());
}

#[test]
fn what_gives_no_pairs_is_refused() {
    let (dump, options) = (Dump::new(two_models(), &[Format::Csv]), Options::new());
    assert_error(compare_files(&dump.reading(&dump.states(&options)), &options), &["compare", "state"]);
    assert_error(
        compare_files(&dump.files(), &options.clone().method(Method::Binned)),
        &["compare", "binned"],
    );
    assert_error(compare_files(&Files::new(&dump.parts).label("y").score("s"), &options), &["two"]);
    assert_error(
        bineval::compare(&[true, false], &[0.1, 0.2], &[0.1], None, &options),
        &["2 labels but 1 scores"],
    );
    assert_error(bineval::compare(&[true, false], &[0.1, 0.2], &[0.1, f64::NAN], None, &options), &["NaN"]);
    assert_error(bineval::compare(&[true], &[0.1], &[0.1], Some(&[-1.0]), &options), &["weight"]);
}

//! By the binned method, each slice has exact confusion counts and bounds of its own.

use bineval::{Files, Method, Metric, Options, evaluate_files};
use bineval_oracle::Settings;
use bineval_tests::check::{everything, options};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::{few_rows, recipes, seeded, settings};
use proptest::prelude::*;

use crate::dumps::{Dump, Format, Kind, Table, formats, roomy_and_cramped};

fn binned(settings: &Settings) -> Options {
    options(settings).method(Method::Binned)
}

/// The cramped budget leaves threads no room for tables.
#[track_caller]
fn assert_bounded(dump: &Dump, settings: &Settings) {
    let expected = dump.expected(settings);
    for options in roomy_and_cramped(&binned(settings)) {
        expected.assert_bounded(&evaluate_files(&dump.files(), &options).unwrap());
    }
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn a_few_awkward_rows(rows in few_rows(), settings in settings()) {
        let table = Table::new(rows).with_random_key("a", Kind::Text, 3);
        assert_bounded(&Dump::new(table, &[Format::Parquet]).by(&["a"]), &settings);
    }

    #[test]
    fn two_scores_and_two_slicings(recipe in recipes(3000), formats in formats(), settings in settings()) {
        let table = Table::of_two_models(recipe, !recipe.float32);
        let table = table.with_random_key("a", Kind::Integer, 7).with_random_key("b", Kind::Text, 2);
        assert_bounded(&Dump::new(table, &formats).by(&["a"]).by(&["b", "a"]), &settings);
    }

    #[test]
    fn states_with_more_thresholds_merge_with_rows(recipe in recipes(2000), formats in formats(), settings in settings()) {
        let settings = Settings { thresholds: [&settings.thresholds[..], &[0.5]].concat(), ..settings };
        let dump = Dump::new(Table::new(recipe.make()).with_random_key("a", Kind::Text, 5), &formats).by(&["a"]);
        let mut inputs = dump.states(&binned(&settings).threshold(0.123));
        inputs[0] = dump.parts[0].clone();
        let total = dump.folder.path().join("total");
        let expected = dump.expected(&settings);
        expected.assert_bounded(&evaluate_files(&dump.reading(&inputs).save_state(&total), &binned(&settings)).unwrap());
        expected.assert_bounded(&evaluate_files(&Files::new([total]), &options(&settings)).unwrap());
    }
}

#[test]
fn a_cell_counts_past_16_bits_and_many_thresholds_stay_exact() {
    let settings =
        Settings { thresholds: (0..40).map(|step| f64::from(step) / 40.0).collect(), ..everything() };
    let rows = Rows::new(
        (0..150_000).map(|row| (row % 50 == 0, if row % 20 == 0 { f64::from(row % 99) / 99.0 } else { 0.3 })),
    );
    for weights in [None, Some(Weights::Whole)] {
        let table = Table::new(rows.clone().weighted(weights, 1))
            .with_key("a", Kind::Integer, |row| Some(u32::from(row % 9 == 0)));
        assert_bounded(&Dump::new(table, &[Format::Parquet]).by(&["a"]), &settings);
    }
}

#[test]
fn the_bounds_of_a_slice_are_narrow() {
    let table = Table::new(Rows::draw(Shape::Skewed, 40_000, 1)).with_random_key("a", Kind::Text, 2);
    let dump = Dump::new(table, &[Format::Parquet]).by(&["a"]);
    for result in evaluate_files(&dump.files(), &binned(&Settings::default())).unwrap().results {
        let bounds = result.bounds(Metric::RocAuc).unwrap();
        assert!(bounds.high - bounds.low < 5e-3, "{bounds:?}");
    }
}

#[test]
fn a_state_refuses_a_threshold_that_it_was_not_saved_with() {
    let table = Table::new(Rows::draw(Shape::Uniform, 100, 1)).with_random_key("a", Kind::Text, 2);
    let dump = Dump::new(table, &[Format::Csv]).by(&["a"]);
    let states = dump.states(&binned(&Settings::default()));
    assert_error(evaluate_files(&Files::new(states), &Options::new().threshold(0.3)), &["0.3"]);
}

//! Each slice gets the answer that its rows would get alone.

use bineval::{Metric, Options, evaluate_files};
use bineval_oracle::Settings;
use bineval_tests::check::{everything, options};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::{few_rows, recipes, seeded, settings};
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use crate::dumps::{Dump, Format, Kind, Table, formats, kinds, roomy_and_cramped};

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_few_awkward_rows(rows in few_rows(), kind in kinds(), formats in formats(), settings in settings()) {
        let table = Table::new(rows).with_random_key("a", kind, 3);
        Dump::new(table, &formats).by(&["a"]).assert_evaluated(&settings);
    }

    #[test]
    fn slicings_and_their_cross_for_two_scores(
        recipe in recipes(2000),
        second_float32 in any::<bool>(),
        (first, second) in (kinds(), kinds()),
        formats in formats(),
        settings in settings(),
    ) {
        let table = Table::of_two_models(recipe, second_float32);
        let table = table.with_random_key("a", first, 14).with_random_key("b", second, 3);
        Dump::new(table, &formats).by(&["b"]).by(&["a", "b"]).by(&["a"]).assert_evaluated(&settings);
    }
}

proptest! {
    #![proptest_config(seeded(30))]

    #[test]
    fn hive_folders_are_columns(recipe in recipes(1000), kind in kinds(), format in select(&Format::ALL)) {
        let table = Table::new(recipe.make()).with_random_key("dt", kind, 14).with_random_key("a", Kind::Text, 3);
        Dump::partitioned(table, format).by(&["dt"]).by(&["a", "dt"]).assert_evaluated(&everything());
    }

    #[test]
    fn threads_and_budget_change_nothing(recipe in recipes(20_000), formats in formats()) {
        let table = Table::of_two_models(recipe, recipe.float32).with_random_key("a", Kind::Text, 40);
        let dump = Dump::new(table, &formats).by(&["a"]);
        let expected = dump.expected(&everything());
        for options in roomy_and_cramped(&options(&everything())) {
            expected.assert_evaluated(&dump.files(), &options);
        }
    }
}

#[test]
fn rows_that_are_filtered_or_dropped_are_in_no_slice() {
    for format in Format::ALL {
        let rows = Rows::draw(Shape::Uniform, 600, 1).weighted(Some(Weights::Whole), 1);
        // Slice 0 loses all of its rows to a missing second score, and slice 1 to the filter.
        let is_missing = |row: usize| row.is_multiple_of(6) || row.is_multiple_of(7);
        let scores = (0..600).map(|row| if is_missing(row) { f64::NAN } else { 1.0 - rows.scores[row] });
        let table = Table::new(rows.clone())
            .with_model(scores.collect(), false)
            .with_key("a", Kind::Text, |row| Some(row % 6))
            .with_key("keep", Kind::Boolean, |row| Some((row % 6 != 1 && row % 5 != 0).into()));
        let mut dump = Dump::new(table, &[format; 2]).by(&["a"]);
        let filtered = (0..600).filter(|&row| dump.table.key("keep").codes[row] == Some(1));
        let (dropped, kept): (Vec<_>, Vec<_>) = filtered.partition(|&row| is_missing(row));
        dump.table = dump.table.pick(kept);

        let files = dump.files().filter("keep = true").drop_missing(true);
        dump.expected(&everything()).assert_evaluated(&files, &options(&everything()));
        assert_eq!(evaluate_files(&files, &Options::new()).unwrap().rows_dropped, dropped.len() as u64);
    }
}

#[test]
fn one_float64_part_stops_the_rounding_of_thresholds_in_every_slice() {
    let rows = Rows::new([(true, 0.7), (false, 0.1), (true, 0.9), (false, 0.2)]).narrowed(true);
    let table = Table::new(rows).with_key("a", Kind::Integer, |row| Some(row / 2));
    for (second, flagged) in [(Format::Parquet, 1.0), (Format::Csv, 0.0)] {
        let dump = Dump::new(table.clone(), &[Format::Parquet, second]).by(&["a"]);
        let report = evaluate_files(&dump.files(), &Options::new().threshold(0.7)).unwrap();
        assert_eq!(report.results[1].thresholds[0].true_positives, flagged, "beside {second:?}");
    }
}

#[test]
fn a_slice_of_one_class_or_of_no_weight_says_why_it_has_no_auc() {
    let rows = Rows::new([(true, 0.7), (true, 0.1), (true, 0.9), (false, 0.2), (true, 0.6), (false, 0.3)]);
    let rows = Rows { weights: Some(vec![1.0, 1.0, 0.0, 0.0, 1.0, 1.0]), ..rows };
    let table = Table::new(rows).with_key("a", Kind::Integer, |row| Some(row / 2));
    let dump = Dump::new(table, &[Format::Csv]).by(&["a"]);
    dump.assert_evaluated(&Settings::default());

    let results = evaluate_files(&dump.files(), &Options::new()).unwrap().results;
    assert!(json!(results[1])["undefined"]["roc_auc"].as_str().unwrap().contains("negative"));
    assert_eq!((results[2].rows, results[2].metric(Metric::RocAuc)), (2, None));
    assert!(results[0].slice.is_whole() && !results[3].slice.is_whole());
    assert_eq!(Vec::from_iter(results[3].slice.values()), [("a", Some("0"))]);
}

fn with_slices(slices: u32) -> Dump {
    let table = Table::new(Rows::draw(Shape::Uniform, slices as usize + 20, 1));
    Dump::new(table.with_key("a", Kind::Integer, |row| Some(row % slices)), &[Format::Parquet; 2]).by(&["a"])
}

#[test]
fn too_many_slices_are_refused() {
    assert_error(evaluate_files(&with_slices(100_001).files(), &Options::new()), &["`max_slices`"]);
    let dump = with_slices(10);
    assert_error(evaluate_files(&dump.files().max_slices(9), &Options::new()), &["`max_slices`", "9"]);
    assert_eq!(evaluate_files(&dump.files().max_slices(10), &Options::new()).unwrap().results.len(), 11);
}

#[test]
fn a_wrong_column_is_refused() {
    let dump = with_slices(2);
    assert_error(evaluate_files(&dump.files().by(["nowhere"]), &Options::new()), &["nowhere", "\"a\""]);
}

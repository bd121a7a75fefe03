//! One model on two samples.

use bineval::{Files, Metric, Options, compare_files};
use bineval_cpu::tuning::SORTED_PAIRS;
use bineval_oracle::{Condition, Settings};
use bineval_tests::check::options;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::{few_rows, seeded};
use proptest::prelude::*;
use serde_json::json;

use super::{tables, two_models, with_points};
use crate::dumps::{Dump, Format, Kind, Table, roomy_and_cramped};

/// The first of the dump's two files has the baseline.
fn against_first(dump: &Dump) -> Files {
    dump.reading(&dump.parts[1..]).against(&dump.parts[0])
}

#[track_caller]
fn assert_halves_compared(dump: &Dump, settings: &Settings) {
    let expected = dump.expected_samples(|row| row < dump.table.len() / 2, None, settings);
    for options in roomy_and_cramped(&dump.options(settings)) {
        expected.assert_compared(&against_first(dump), &options);
    }
}

/// With a column `b`: each half of the rows has one value to itself, and shares one with the other half.
fn with_own_slices(table: Table) -> Table {
    let half = u32::try_from(table.len() / 2).unwrap();
    table.with_key("b", Kind::Integer, |row| Some(if row % 4 == 0 { 2 * u32::from(row < half) } else { 1 }))
}

#[test]
fn two_files_or_two_states_with_slices_that_one_lacks() {
    for (index, table) in tables().into_iter().enumerate() {
        let dump = Dump::new(with_own_slices(table), &[Format::Parquet; 2]).by(&["b"]).by(&["a", "b"]);
        let settings = Settings { frequency: index == 2, ..with_points() };
        assert_halves_compared(&dump, &settings);

        let expected = dump.expected_samples(|row| row < dump.table.len() / 2, None, &settings);
        let (states, options) = (dump.states(&Options::new()), options(&settings));
        expected.assert_compared(&Files::new(&states[1..]).against(&states[0]), &options);
        expected.assert_compared(&dump.reading(&dump.parts[1..]).against(&states[0]), &options);
    }
}

#[test]
fn two_conditions_on_the_same_files() {
    for table in tables() {
        let table = table.with_key("week", Kind::Integer, |row| Some(2 + u32::from(row % 3 == 0)));
        let dump = Dump::new(table, &[Format::Parquet; 2]).by(&["a"]).by(&["week"]).reversed("t");
        let compared = |dump: &Dump| {
            let files = dump.files().filter("week=0").against_filter("week=1");
            let expected = dump.expected_samples(|row| row % 3 == 0, None, &with_points());
            expected.assert_compared(&files, &dump.options(&with_points()));
            compare_files(&files, &Options::new()).unwrap()
        };
        let report = compared(&dump);
        assert_eq!((report.rows, report.files), (dump.table.len() as u64, 2));
        compared(&dump.cluster("user"));
    }
}

#[test]
fn a_condition_holds_for_both_sides_unless_the_baseline_has_its_own() {
    let table =
        two_models(Shape::Uniform, 600, true, None).with_key("site", Kind::Integer, |row| Some(2 + row % 3));
    let dump = Dump::new(table, &[Format::Csv; 2]);
    for (files, expected) in [
        (against_first(&dump).filter("site=0"), [100, 100]),
        (against_first(&dump).filter("site=0").against_filter("site>0"), [200, 100]),
        (against_first(&dump).against_filter("site=0"), [100, 300]),
    ] {
        let result = compare_files(&files, &Options::new()).unwrap().results.remove(0);
        assert_eq!([result.baseline.rows, result.candidate.rows], expected);
    }
}

#[test]
fn clusters_are_summed_across_both_sides() {
    for (index, table) in tables().into_iter().enumerate() {
        let users = table.key("user").codes.clone();
        // A query is one user's, and some rows have none.
        let query =
            |row: u32| users[row as usize].map(|user| 2 * user + row % 2).filter(|_| !row.is_multiple_of(7));
        let table = with_own_slices(table).with_key("query", Kind::ALL[index], query);
        let dump = || Dump::new(table.clone(), &[Format::Parquet; 2]).by(&["b"]);
        let settings = Settings { equal_groups: index % 2 == 0, ..with_points() };
        assert_halves_compared(&dump().cluster("user"), &settings);
        assert_halves_compared(&dump().gauc("query"), &settings);
        assert_halves_compared(&dump().gauc("query").cluster("user"), &settings);
    }
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_few_awkward_rows(rows in few_rows().prop_filter("two samples", |rows| rows.len() > 1), unit in 0..3, logits in any::<bool>()) {
        let dump = Dump::new(Table::new(rows).with_random_ids("user", Kind::Text, 4), &[Format::Arrow; 2]);
        let dump = match unit {
            0 => dump,
            1 => dump.cluster("user"),
            _ => dump.gauc("user"),
        };
        let settings = Settings { at: Vec::new(), logits, ..with_points() };
        let expected = dump.expected_samples(|row| row < dump.table.len() / 2, None, &settings);
        expected.assert_compared(&against_first(&dump), &options(&settings));
    }
}

/// Under the small budget, their ranks are fetched a stretch of scores at a time.
#[test]
fn more_clustered_rows_than_are_sorted_on_the_spot() {
    let mut table = with_own_slices(two_models(Shape::Skewed, 2 * SORTED_PAIRS, true, None));
    table.models.truncate(1);
    let dump = Dump::new(table, &[Format::Parquet; 2]).by(&["b"]).gauc("user");
    assert_halves_compared(
        &dump,
        &Settings { at: vec![Condition("fpr", "<=", 0.01)], ..Settings::default() },
    );
}

#[test]
fn each_side_meets_a_threshold_in_its_own_width() {
    for weights in [None, Some(Weights::Ordinary)] {
        // Float32 0.7 is under the threshold 0.7, which only the baseline rounds. The candidate is text.
        let table = two_models(Shape::EdgeProbabilities, 600, true, weights);
        let dump = Dump::new(table, &[Format::Parquet, Format::Csv]).by(&["a"]);
        let assert_compared = |dump: &Dump| {
            let expected = dump.expected_samples(|row| row < 300, Some([true, false]), &with_points());
            expected.assert_compared(&against_first(dump), &options(&with_points()));
        };
        assert_compared(&dump);
        assert_compared(&dump.cluster("user"));
    }
}

#[test]
fn the_same_users_on_both_sides_cancel_what_they_share() {
    let table = two_models(Shape::Uniform, 400, false, None).pick((0..800).map(|row| row % 400));
    let dump = Dump::new(table, &[Format::Csv, Format::Parquet]).cluster("user");
    let result = compare_files(&against_first(&dump), &Options::new()).unwrap().results.remove(0);
    for metric in [Metric::RocAuc, Metric::LogLoss] {
        assert!(result.delta(metric).unwrap().interval.unwrap().se < 1e-12, "{metric:?}");
    }
}

#[test]
fn a_gate_fails_on_a_slice_that_one_side_lacks_unless_that_is_hidden() {
    let table = with_own_slices(two_models(Shape::Uniform, 400, false, None));
    let dump = Dump::new(table, &[Format::Csv; 2]).by(&["b"]);
    for gate in ["delta.recall>-2", "baseline.recall>=0", "candidate.at.0.fp>=0"] {
        let options = Options::new().at("fpr<=0.5").require_slices(gate).sort("candidate.precision");
        let report = |options: &Options| json!(compare_files(&against_first(&dump), options).unwrap());
        assert_eq!(report(&options)["passed"], false, "{gate}");
        assert_eq!(report(&options.clone().min_rows(1))["passed"], false, "{gate}");
        assert_eq!(report(&options.min_rows(400))["passed"], true, "{gate}");
    }
}

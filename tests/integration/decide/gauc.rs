//! The mean of each group's AUC, whatever the ids and the order of the rows.

use bineval::{Files, Method, Metric, Options, evaluate_files};
use bineval_oracle::Settings;
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::strategies::{few_rows, recipes, seeded};
use proptest::prelude::*;
use proptest::sample::select;

use crate::dumps::{Dump, Format, Kind, Table, formats, kinds, roomy_and_cramped};

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn a_few_awkward_rows(rows in few_rows(), kind in kinds(), formats in formats()) {
        let table = Table::new(rows).with_random_key("user", kind, 3);
        Dump::new(table, &formats).gauc("user").assert_evaluated(&Settings::default());
    }
}

proptest! {
    #![proptest_config(seeded(50))]

    #[test]
    fn any_ids_order_threads_and_budget(
        recipe in recipes(10_000),
        second_float32 in any::<bool>(),
        kind in kinds(),
        users in select(&[1, 12, 300, 5000]),
        formats in formats(),
    ) {
        let scattered = Table::of_two_models(recipe, second_float32).with_random_key("user", kind, users);
        for table in [scattered.sorted_by("user"), scattered] {
            let dump = Dump::new(table, &formats).gauc("user");
            let expected = dump.expected(&Settings::default());
            for options in roomy_and_cramped(&Options::new()) {
                expected.assert_evaluated(&dump.files(), &options);
            }
        }
    }

    #[test]
    fn a_slice_has_its_own_part_of_each_group(recipe in recipes(3000), kind in kinds(), formats in formats()) {
        let table = Table::of_two_models(recipe, recipe.float32)
            .with_random_key("user", kind, 30)
            .with_random_key("a", Kind::Text, 4)
            .with_random_key("b", Kind::Boolean, 2);
        let dump = Dump::new(table, &formats).gauc("user").by(&["a"]).by(&["a", "b"]).by(&["user"]);
        dump.assert_evaluated(&Settings::default());
    }

    #[test]
    fn a_hive_folder_may_name_the_group(recipe in recipes(500), kind in kinds()) {
        let table = Table::new(recipe.make()).with_random_key("query", kind, 5);
        Dump::partitioned(table, Format::Parquet).gauc("query").assert_evaluated(&Settings::default());
    }
}

/// A user of two rows with AUC 1, one of three with AUC 1/4, one of one class, and two rows of nobody's.
fn eight_rows() -> Dump {
    let labels = [true, false, true, false, false, true, true, false];
    let rows = Rows::new(labels.into_iter().zip([0.2, 0.1, 0.5, 0.5, 0.9, 0.3, 0.8, 0.4]));
    let users = [Some(0), Some(0), Some(1), Some(1), Some(1), Some(2), None, None];
    Dump::new(Table::new(rows).with_key("user", Kind::Text, |row| users[row as usize]), &[Format::Csv])
}

#[test]
fn groups_count_by_their_weight_and_rows_without_one_get_a_note() {
    let dump = eight_rows();
    let result = evaluate_files(&dump.files().gauc("user"), &Options::new()).unwrap().results.remove(0);
    assert_eq!(result.metric(Metric::Gauc), Some((2.0 + 3.0 / 4.0) / 5.0));
    assert_eq!(result.metric(Metric::GaucCoverage), Some(5.0 / 8.0));

    let without = evaluate_files(&dump.files(), &Options::new()).unwrap().results.remove(0);
    assert!(without.metrics().all(|(metric, _)| metric != Metric::Gauc));
    assert_eq!(result.notes.len(), without.notes.len() + 1, "{:?}", result.notes);
}

#[test]
fn states_and_the_binned_method_are_refused() {
    let dump = eight_rows();
    let states = Files::new(dump.states(&Options::new()));
    assert_error(evaluate_files(&states.gauc("user"), &Options::new()), &["`gauc`", "state"]);
    let binned = Options::new().method(Method::Binned);
    assert_error(evaluate_files(&dump.files().gauc("user"), &binned), &["`gauc`", "binned"]);
}

fn evaluate_csv(text: &str, configure: impl Fn(Files) -> Files) -> bineval::Evaluation {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("rows.csv");
    std::fs::write(&path, text).unwrap();
    let files = configure(Files::new([path]).label("y").score("s").gauc("user"));
    evaluate_files(&files, &Options::new()).unwrap().results.remove(0)
}

#[test]
fn small_ids_stay_apart_from_large_ones_with_the_same_low_bits() {
    let ids = [5_i64, 5 + (1 << 31), 5 + (1 << 32), 5 - (1 << 31)];
    // Each user ranks rightly, but has a negative above the positives of those before.
    let lines = ids.iter().zip(1..).map(|(id, step)| format!("0,0.{step},{id}\n1,0.{step}5,{id}\n"));
    let result = evaluate_csv(&format!("y,s,user\n{}", lines.collect::<String>()), |files| files);
    assert_eq!([Metric::Gauc, Metric::GaucCoverage].map(|metric| result.metric(metric)), [Some(1.0); 2]);
}

#[test]
fn an_id_that_pandas_wrote_as_a_float_is_the_same_user() {
    for (id, other) in [("7", "07"), ("0", "0.5"), ("9007199254740992", "9007199254740992.00")] {
        let result =
            evaluate_csv(&format!("y,s,user\n1,0.9,{id}\n0,0.1,{id}.0\n0,1,{other}\n"), |files| files);
        assert_eq!(result.metric(Metric::Gauc), Some(1.0));
    }
}

#[test]
fn subnormal_weights_keep_their_share() {
    let ties_with_light_rows = "1,0.5,1,a\n0,0.5,5e-324,a\n0,0.5,5e-324,a\n0,0.1,1,b\n";
    let one_light_group = "1,0.5,5e-324,a\n0,0.5,1e-323,a\n0,0.1,1,b\n1,0.1,1,c\n";
    for rows in [ties_with_light_rows, one_light_group] {
        assert_eq!(
            evaluate_csv(&format!("y,s,w,user\n{rows}"), |files| files.weight("w")).metric(Metric::Gauc),
            Some(0.5)
        );
    }
}

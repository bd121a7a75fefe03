//! Slices survive in saved states.

use bineval::{Accumulator, Files, Method, Options, evaluate_files};
use bineval_oracle::Settings;
use bineval_tests::check::options;
use bineval_tests::data::Rows;
use bineval_tests::paths::in_fixtures;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::Shape;
use bineval_tests::strategies::{recipes, seeded, settings};
use proptest::prelude::*;

use crate::dumps::{Dump, Format, Kind, Table, formats, kinds, roomy_and_cramped};

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn states_merge_with_each_other_and_with_rows(
        recipe in recipes(5000),
        kind in kinds(),
        formats in formats(),
        settings in settings(),
        cramped in 0..2usize,
    ) {
        let table = Table::of_two_models(recipe, recipe.float32);
        let table = table.with_random_key("a", kind, 14).with_random_key("b", Kind::Text, 2);
        let dump = Dump::new(table, &formats).by(&["a"]).by(&["b", "a"]);
        let (expected, options) = (dump.expected(&settings), &roomy_and_cramped(&options(&settings))[cramped]);

        // Thresholds and the like are chosen when a state is read.
        let mut inputs = dump.states(&Options::new().logits(settings.logits));
        inputs.reverse();
        expected.assert_evaluated(&Files::new(&inputs), options);

        let total = dump.folder.path().join("total");
        *inputs.last_mut().unwrap() = dump.parts[0].clone();
        expected.assert_evaluated(&dump.reading(&inputs).save_state(&total), options);
        expected.assert_evaluated(&Files::new([&total]), options);

        let summed = Dump::new(dump.table.clone(), &formats).by(&["b"]).expected(&settings);
        summed.assert_evaluated(&Files::new([total]).by(["b"]), options);
    }
}

fn unsliced() -> Dump {
    let table = Table::new(Rows::draw(Shape::Uniform, 100, 1));
    Dump::new(
        table.with_random_key("site", Kind::Text, 3).with_random_key("day", Kind::Date, 3),
        &[Format::Csv],
    )
}

#[test]
fn other_slicings_are_refused_by_name() {
    let sliced = unsliced().by(&["day"]).by(&["site"]);
    let state = sliced.states(&Options::new()).remove(0);
    for other in [unsliced(), unsliced().by(&["site"])] {
        let other_state = other.states(&Options::new()).remove(0);
        for files in [
            Files::new([&state, &other_state]),
            Files::new([&other_state, &state]),
            unsliced().reading(&[state.clone(), other.parts[0].clone()]),
            sliced.reading(&[sliced.parts[0].clone(), other_state.clone()]),
            Files::new([&other_state]).by(["day"]),
        ] {
            assert_error(evaluate_files(&files, &Options::new()), &["`by`", "day"]);
        }
    }
}

#[test]
fn the_limit_on_slices_holds_for_states() {
    let dump = unsliced().by(&["site"]);
    let files = Files::new(dump.states(&Options::new()));
    assert_error(evaluate_files(&files.max_slices(3), &Options::new()), &["`max_slices`"]);
}

#[test]
fn an_accumulator_takes_the_slices_of_a_state() {
    let dump = unsliced().by(&["site"]);
    let state = dump.states(&Options::new()).swap_remove(0);
    let mut loaded = Accumulator::load(std::fs::File::open(&state).unwrap(), &Options::new()).unwrap();
    assert_error(loaded.update(&[true], &[0.5]), &["site"]);
    let expected = evaluate_files(&Files::new([state]), &Options::new()).unwrap().results;
    assert!(expected.len() > 3);
    assert_eq!(loaded.evaluate(&Options::new()).unwrap().results, expected);
}

/// `copies` times the rows of the frozen sliced states, which must therefore stay as they are.
fn frozen(copies: usize) -> Dump {
    let rows = Rows::new((0..40).map(|row| (row % 3 == 0, f64::from(row * 7 % 20) / 20.0)));
    let rows = Rows { weights: Some((0..40).map(|row| f64::from(row % 7) / 2.0).collect()), ..rows };
    let table = Table::new(rows)
        .with_model((0..40).map(|row| f64::from(row) / 41.0).collect(), true)
        .with_key("site", Kind::Text, |row| (row % 4 != 0).then_some(row % 4 + 1))
        .with_key("day", Kind::Date, |row| (row < 35).then_some(row / 20));
    let table = table.pick((0..40 * copies).map(|row| row % 40));
    Dump::new(table, &vec![Format::Parquet; copies]).by(&["site"]).by(&["day", "site"])
}

#[test]
fn the_frozen_state_gives_the_slices_of_its_rows_and_merges_with_them() {
    let settings = Settings { confidence: Some(0.95), ..Settings::default() };
    for state in ["states/sliced.state", "states/format-2/sliced.state"].map(in_fixtures) {
        frozen(1).expected(&settings).assert_evaluated(&Files::new([&state]), &options(&settings));

        let twice = frozen(2);
        let files = twice.reading(&[state, twice.parts[0].clone()]);
        twice.expected(&settings).assert_evaluated(&files, &options(&settings));
    }
}

#[test]
fn the_frozen_binned_state_gives_the_slices_of_its_rows_and_merges_with_them() {
    let state = in_fixtures("states/format-2/binned-sliced.state");
    let settings = Settings { thresholds: vec![0.5, 0.35], ..Settings::default() };
    let options = options(&settings).method(Method::Binned);
    let report = evaluate_files(&Files::new([&state]), &Options::new()).unwrap();
    frozen(1).expected(&settings).assert_bounded(&report);
    assert_eq!(report.results, evaluate_files(&frozen(1).files(), &options).unwrap().results);

    let twice = frozen(2);
    let files = twice.reading(&[state, twice.parts[0].clone()]);
    twice.expected(&settings).assert_bounded(&evaluate_files(&files, &options).unwrap());
}

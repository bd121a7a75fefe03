//! Large slices and groups, which the engine treats apart from small ones.

use bineval::{Files, Options};
use bineval_core::tuning::PAIRED_ROWS;
use bineval_oracle::Settings;
use bineval_tests::check::{everything, options};
use bineval_tests::data::Rows;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::Recipe;

use crate::dumps::{Dump, Format, Kind, Table, in_memory_and_spilled};

/// A twentieth of the rows are spread over 50 values of the key `a`. The rest share one.
fn lopsided(shape: Shape, rows: usize, float32: bool, weights: Option<Weights>) -> Table {
    let rows = Recipe { shape, rows, float32, weights, seed: 1 }.make();
    Table::new(rows).with_key("a", Kind::Integer, |row| Some(if row % 20 == 0 { row / 20 % 50 } else { 7 }))
}

#[track_caller]
fn assert_large_slice(table: Table) {
    let settings = Settings { confidence: Some(0.95), ..everything() };
    let dump = Dump::new(table, &[Format::Parquet; 3]).by(&["a"]);
    let (expected, state) = (dump.expected(&settings), dump.folder.path().join("state"));
    let [roomy, cramped] = in_memory_and_spilled(&options(&settings));
    expected.assert_evaluated(&dump.files(), &roomy);
    expected.assert_evaluated(&dump.files().save_state(&state), &cramped);
    expected.assert_evaluated(&Files::new([state]), &cramped);
}

#[test]
fn a_slice_of_skewed_float32_scores() {
    assert_large_slice(lopsided(Shape::Skewed, 2_400_000, true, None));
}

#[test]
fn a_slice_too_large_for_one_thread_even_when_packed() {
    assert_large_slice(lopsided(Shape::Ties(1000), 4_500_000, true, None));
}

/// Only the last file has a negative score or a slice with a high number, so the rows before it must be unpacked.
#[test]
fn slices_that_stop_fitting_the_packed_form() {
    for (last_score, slices) in [(-1.0, 5), (0.5, 300)] {
        let mut rows = Rows::draw(Shape::Skewed, 3000, 1);
        rows.scores[2999] = last_score;
        let key = |row| Some(if row < 2500 { row % 5 } else { row % slices });
        let table = Table::new(rows.narrowed(true)).with_key("a", Kind::Integer, key);
        Dump::new(table, &[Format::Parquet; 3]).by(&["a"]).assert_evaluated(&everything());
    }
}

#[test]
fn a_slice_of_float64_scores_that_differ_in_their_last_bits() {
    assert_large_slice(lopsided(Shape::LastBits(16), 1_600_000, false, None));
}

#[test]
fn a_slice_of_weighted_ties() {
    assert_large_slice(lopsided(Shape::Ties(8), 1_200_000, false, Some(Weights::Ordinary)));
}

#[track_caller]
fn assert_gauc(dump: &Dump) {
    let expected = dump.expected(&Settings::default());
    for options in in_memory_and_spilled(&Options::new()) {
        expected.assert_evaluated(&dump.files(), &options);
    }
}

#[test]
fn a_group_of_skewed_float32_scores() {
    assert_gauc(&Dump::new(lopsided(Shape::Skewed, 2_400_000, true, None), &[Format::Parquet; 3]).gauc("a"));
}

#[test]
fn a_group_of_weighted_ties_in_a_slice() {
    let table = lopsided(Shape::Ties(8), 900_000, false, Some(Weights::Ordinary));
    let table = table.with_key("b", Kind::Boolean, |row| Some((row % 13 == 0).into()));
    assert_gauc(&Dump::new(table, &[Format::Parquet; 3]).gauc("a").by(&["b"]));
}

/// The large group makes its hash bucket large, and the small ones in that bucket must part from it.
#[test]
fn small_groups_in_the_bucket_of_a_large_one() {
    let rows =
        Recipe { shape: Shape::Ties(1000), rows: 1_400_000, float32: true, weights: None, seed: 1 }.make();
    let user = |row| Some(if row % 5 == 0 { row / 5 % 40_000 } else { 7 });
    assert_gauc(
        &Dump::new(Table::new(rows).with_key("user", Kind::Text, user), &[Format::Parquet; 3]).gauc("user"),
    );
}

/// Eight busy users make their parts of the shuffle large enough to sift, and the rarer class may be either.
#[test]
fn many_users_of_whom_few_have_the_rare_class() {
    for (rare_class, weights) in [(true, None), (false, Some(Weights::Whole))] {
        let mut rows =
            Recipe { shape: Shape::Ties(50), rows: 400_000, float32: true, weights, seed: 1 }.make();
        rows.labels = (0..rows.len()).map(|row| (row % 23 == 0) == rare_class).collect();
        let user = |row| (row % 101 != 0).then_some(if row % 2 == 0 { row % 16 } else { row / 2 % 30_011 });
        let table = Table::new(rows).with_key("user", Kind::Integer, user);
        let dump = Dump::new(table.with_random_key("b", Kind::Boolean, 2), &[Format::Parquet; 2]);
        assert_gauc(&dump.gauc("user").by(&["b"]));
    }
}

#[test]
fn groups_of_every_size_up_to_twice_what_is_compared_in_pairs() {
    for (shape, float32) in [(Shape::Ties(8), true), (Shape::Edges, false), (Shape::Uniform, true)] {
        let rows =
            Recipe { shape, rows: 2 * PAIRED_ROWS * PAIRED_ROWS, float32, weights: None, seed: 1 }.make();
        let table = Table::new(rows).with_key("user", Kind::Integer, |row| Some((2 * row).isqrt()));
        assert_gauc(&Dump::new(table, &[Format::Parquet]).gauc("user"));
    }
}

/// These fit one thread, but not its cache. Those without a negative score are packed.
#[test]
fn middling_slices_and_groups_of_float32_scores() {
    for shape in [
        Shape::Skewed,
        Shape::OnePage,
        Shape::Ties(8),
        Shape::EdgeProbabilities,
        Shape::Edges,
        Shape::AnyBits,
    ] {
        let rows = Recipe { shape, rows: 2 * (1 << 16) + 1, float32: true, weights: None, seed: 1 }.make();
        let table = Table::new(rows).with_key("a", Kind::Integer, |row| Some(2 + row % 2));
        Dump::new(table, &[Format::Parquet]).by(&["a"]).gauc("a").assert_evaluated(&everything());
    }
}

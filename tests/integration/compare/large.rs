//! Comparisons of many rows, which the engine partitions by score.

use bineval::{Metric, Options, compare_files};
use bineval_cpu::tuning::SORTED_PAIRS;
use bineval_oracle::Settings;
use bineval_tests::check::options;
use bineval_tests::data::Rows;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::Recipe;

use super::paired::assert_no_difference;
use crate::dumps::{Dump, Format, Kind, Table, in_memory_and_spilled};

fn recipe(shape: Shape, rows: usize, float32: bool, weights: Option<Weights>) -> Recipe {
    Recipe { shape, rows, float32, weights, seed: 1 }
}

#[track_caller]
fn assert_compared(dump: &Dump, frequency: bool) {
    let settings = Settings { frequency, ..Settings::default() };
    let expected = dump.expected_pairs(&settings);
    for options in in_memory_and_spilled(&options(&settings)) {
        expected.assert_compared(&dump.files(), &options);
    }
}

fn dump(table: Table) -> Dump {
    Dump::new(table, &[Format::Parquet; 3])
}

#[test]
fn skewed_float32_scores() {
    assert_compared(&dump(Table::of_two_models(recipe(Shape::Skewed, 1_500_000, true, None), true)), false);
}

#[test]
fn one_score_for_every_row_against_one_page_of_scores() {
    let rows = recipe(Shape::OnePage, 1_500_000, true, None).make();
    let mut table = Table::new(rows).with_model(vec![0.25; 1_500_000], true);
    assert_compared(&dump(table.clone()), false);
    table.models.reverse();
    assert_compared(&dump(table), false);
}

#[test]
fn float32_against_float64_scores_that_differ_in_their_last_bits() {
    let scores = Rows::draw(Shape::LastBits(16), 1_200_000, 1).scores;
    let table = Table::new(recipe(Shape::Saturated, 1_200_000, true, None).make()).with_model(scores, false);
    assert_compared(&dump(table), false);
}

#[test]
fn weighted_ties_in_a_large_slice_and_a_small_one() {
    let table =
        Table::of_two_models(recipe(Shape::Ties(2), 1_200_000, false, Some(Weights::Ordinary)), false);
    let table = table.with_key("a", Kind::Boolean, |row| Some((row % 50 == 0).into()));
    assert_compared(&dump(table).by(&["a"]), false);
}

#[test]
fn as_many_rows_as_one_thread_sorts_and_one_more() {
    for rows in [SORTED_PAIRS, SORTED_PAIRS + 1] {
        for (shape, float32, weights) in [
            (Shape::Edges, true, Some(Weights::MostlyZero)),
            (Shape::AnyBits, true, None),
            (Shape::Skewed, false, None),
        ] {
            assert_compared(
                &dump(Table::of_two_models(recipe(shape, rows, float32, weights), float32)),
                false,
            );
        }
    }
}

#[test]
fn frequency_weights() {
    let table = Table::of_two_models(recipe(Shape::Uniform, 900_000, true, Some(Weights::Whole)), true);
    assert_compared(&dump(table), true);
}

#[test]
fn one_cluster_that_holds_most_of_the_rows() {
    let table = Table::of_two_models(recipe(Shape::Skewed, 1_200_000, true, None), true);
    let user = |row| Some(if row % 8 == 0 { row / 8 % 40_000 } else { 7 });
    assert_compared(&dump(table.with_key("user", Kind::Integer, user)).cluster("user"), false);
}

#[test]
fn one_group_of_weighted_ties_that_holds_most_of_a_slice_and_many_rows_without_one() {
    let table = Table::of_two_models(recipe(Shape::Ties(8), 500_000, false, Some(Weights::Ordinary)), false)
        .with_key("user", Kind::Text, |row| {
            (row % 11 != 0).then_some(if row % 5 == 0 { row / 5 % 500 } else { 7 })
        })
        .with_key("a", Kind::Boolean, |row| Some((row % 13 == 0).into()));
    assert_compared(&dump(table).gauc("user").by(&["a"]), false);
}

#[test]
fn one_model_with_many_groups_in_one_cluster_that_holds_most_of_the_rows() {
    let table = Table::new(recipe(Shape::Ties(1000), 1_100_000, true, None).make())
        .with_key("query", Kind::HugeInteger, |row| Some(row % 50_000))
        .with_key("user", Kind::Integer, |row| Some(if row % 5 == 0 { row % 1000 } else { 7 }));
    let dump = dump(table).gauc("query").cluster("user");
    let expected = dump.expected(&Settings::default());
    for options in in_memory_and_spilled(&Options::new()) {
        expected.assert_evaluated(&dump.files(), &options);
    }
}

#[test]
fn the_same_order_differs_by_nothing() {
    for (rows, weights) in [(1_300_000, None), (700_000, Some(Weights::Ordinary))] {
        let rows = recipe(Shape::Uniform, rows, true, weights).make();
        // Squares of float32 values are exact in float64, and fall on other pages.
        let squares = rows.scores.iter().map(|score| score * score).collect();
        let dump = dump(Table::new(rows).with_model(squares, false));
        for options in in_memory_and_spilled(&Options::new()) {
            assert_no_difference(&compare_files(&dump.files(), &options).unwrap().results[0], Metric::RocAuc);
        }
    }
}

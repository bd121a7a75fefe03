//! Operating points, reversed scores, several candidates, two samples and the choice of slices, against the oracle.

mod calibration;
mod candidates;
mod chosen_slices;
mod names;
mod operating_points;
mod refusals;
mod reversed;
mod samples;
mod shared_rows;

use bineval_oracle::{Condition, Settings};
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::Recipe;

use crate::dumps::{Kind, Table};

/// Two models, with a column `a` to slice by and users who repeat.
fn two_models(shape: Shape, rows: usize, float32: bool, weights: Option<Weights>) -> Table {
    let table = Table::of_two_models(Recipe { shape, rows, float32, weights, seed: 1 }, float32);
    table.with_random_key("a", Kind::Text, 3).with_random_ids("user", Kind::Integer, 40)
}

/// Small tables that differ in their ties, width and weights.
fn tables() -> [Table; 4] {
    [
        two_models(Shape::Uniform, 600, true, None),
        two_models(Shape::Ties(8), 600, false, Some(Weights::Ordinary)),
        two_models(Shape::Edges, 300, true, Some(Weights::Whole)),
        two_models(Shape::Saturated, 900, false, Some(Weights::MostlyZero)),
    ]
}

/// It has every figure of a point, and an operating point that no score meets between two that flag most and least.
fn with_points() -> Settings {
    Settings {
        thresholds: vec![0.7, 0.25],
        at: vec![
            Condition("fpr", "<=", 0.3),
            Condition("precision", ">", 1.0),
            Condition("recall", ">=", 0.8),
        ],
        beta: Some(2.0),
        costs: Some([1.0, 20.0]),
        ..Settings::default()
    }
}

fn with_points_and_intervals() -> Settings {
    Settings { confidence: Some(0.9), ..with_points() }
}

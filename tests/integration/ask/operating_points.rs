//! An operating point is chosen on the whole population, and is then a threshold like any other.

use bineval::{Files, Options, compare_files, evaluate, evaluate_files};
use bineval_cpu::tuning::SORTED_PAIRS;
use bineval_oracle::{CELLS, Condition, OPERATORS, RATES, Settings, compare};
use bineval_tests::check::{accumulate, assert_matches, expected, options, reloaded, update};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::{Shape, Weights};
use serde_json::json;

use super::{tables, two_models, with_points, with_points_and_intervals};
use crate::dumps::{Dump, Format, roomy_and_cramped};

/// Each name with each operator. Counts are held against 20, and the ratios against 1.25.
fn every_condition() -> Vec<Condition> {
    let rates = RATES.map(|name| (name, if name == "lift" || name == "lr_positive" { 1.25 } else { 0.3 }));
    let bounded = rates.into_iter().chain(CELLS.map(|name| (name, 20.0))).chain([("cost", 300.0)]);
    bounded.flat_map(|(name, bound)| OPERATORS.map(|operator| Condition(name, operator, bound))).collect()
}

#[track_caller]
fn assert_accumulated(rows: Rows, at: Vec<Condition>) {
    let (rows, settings) = ([rows], Settings { at, ..with_points() });
    let found = accumulate(&rows, &options(&settings)).report().unwrap();
    assert_matches(&found, &expected(&rows, &settings), "operating points");
}

#[test]
fn every_name_and_operator_picks_the_right_end() {
    for seed in 0..4 {
        for (shape, weights) in [
            (Shape::Uniform, None),
            (Shape::Ties(8), None),
            (Shape::Edges, None),
            (Shape::Ties(16), Some(Weights::Whole)),
            (Shape::Uniform, Some(Weights::Ordinary)),
            (Shape::Uniform, Some(Weights::MostlyZero)),
            (Shape::Uniform, Some(Weights::Tiny)),
        ] {
            let mut rows = Rows::draw(shape, 80, seed).narrowed(seed == 0).weighted(weights, seed);
            if seed == 1 {
                // Rates are then fortieths, and meet their bounds exactly.
                rows.labels = (0..80).map(|row| row % 2 == 0).collect();
            }
            assert_accumulated(rows, every_condition());
        }
    }
}

#[test]
fn a_rate_of_all_or_none_is_met_whatever_the_weights_round_to() {
    let floors = ["recall", "fpr", "share", "specificity"].map(|name| Condition(name, ">=", 1.0));
    let ceilings = ["fnr", "fpr", "specificity", "fn"].map(|name| Condition(name, "<=", 0.0));
    for (rows, seed) in [(50, 1), (3000, 2), (100_000, 3)] {
        let rows = Rows::draw(Shape::Uniform, rows, seed).weighted(Some(Weights::Ordinary), seed);
        assert_accumulated(rows, [floors, ceilings].concat());
    }
}

#[test]
fn a_row_too_light_to_change_the_flagged_weight_is_still_flagged() {
    let rows = Rows::new([(false, 0.9), (true, 0.8), (true, 0.7), (false, 0.6)]);
    let rows = Rows { weights: Some(vec![1e20, 1.0, 1.0, 1e21]), ..rows };
    assert_accumulated(rows, vec![Condition("fpr", "<=", 0.5)]);
}

#[test]
fn six_rows_give_what_counting_gives() {
    let (labels, scores) = ([true, false, true, true, false, false], [6.0, 5.0, 4.0, 4.0, 2.0, 1.0]);
    for (condition, threshold) in [
        ("fpr<=0.4", Some(4.0)),
        ("fpr>=0.3", Some(5.0)),
        ("recall>=0.5", Some(4.0)),
        ("recall=1", Some(1.0)),
        ("precision>=0.7", Some(4.0)),
        ("predicted_positive<=3", Some(5.0)),
        ("specificity>=0.5", Some(4.0)),
        ("specificity<=0.7", Some(5.0)),
        ("predicted_positive<1", None),
    ] {
        let result = evaluate(&labels, &scores, &Options::new().at(condition)).unwrap();
        assert_eq!(result.at[0].map(|point| point.threshold), threshold, "{condition}");
        assert_eq!(result.thresholds.len(), 1);
    }
}

#[test]
fn deciles_are_ten_floors_on_the_share() {
    let (labels, scores) =
        (Vec::from_iter((0..30).map(|row| row % 3 == 0)), Vec::from_iter((0..30).map(f64::from)));
    let result = evaluate(&labels, &scores, &Options::new().at("deciles").require("at.9.recall=1")).unwrap();
    let thresholds = Vec::from_iter(result.at.iter().map(|point| point.unwrap().threshold));
    assert_eq!(thresholds, [27.0, 24.0, 21.0, 18.0, 15.0, 12.0, 9.0, 6.0, 3.0, 0.0]);
    assert!(result.gates[0].passed);
}

#[test]
fn slices_keep_to_the_points_of_the_whole_from_rows_and_from_states() {
    let settings = with_points_and_intervals();
    for table in tables() {
        let dump = Dump::new(table, &[Format::Parquet; 2]).by(&["a"]).by(&["user"]);
        let (expected, states) = (dump.expected(&settings), Files::new(dump.states(&Options::new())));
        for options in roomy_and_cramped(&options(&settings)) {
            expected.assert_evaluated(&dump.files(), &options);
            expected.assert_evaluated(&states, &options);
        }
    }
}

#[test]
fn each_model_has_its_own_points_with_and_without_clusters() {
    for table in tables() {
        let dump = Dump::new(table, &[Format::Arrow]).by(&["a"]);
        dump.assert_compared(&with_points());
        let dump = dump.cluster("user");
        dump.assert_compared(&with_points());
        dump.assert_evaluated(&with_points());
    }
}

#[test]
fn a_point_that_one_model_lacks_has_no_difference() {
    let mut table = two_models(Shape::Uniform, 200, false, None);
    table.models[1].scores.fill(0.5);
    let settings = Settings { at: vec![Condition("fpr", "<=", 0.1)], ..Settings::default() };
    let dump = Dump::new(table, &[Format::Csv]).by(&["a"]);
    dump.assert_compared(&settings);
    let report = compare_files(&dump.files(), &options(&settings).require("delta.at.0.recall>-2")).unwrap();
    assert_eq!((&json!(report)["results"][0]["delta"]["at"], report.passed), (&json!([null]), Some(false)));
    dump.cluster("user").assert_compared(&settings);
}

#[test]
fn more_rows_than_are_sorted_on_the_spot() {
    let table = two_models(Shape::Uniform, SORTED_PAIRS + 1, true, None);
    let settings =
        Settings { thresholds: Vec::new(), at: with_points().at[..1].into(), ..Settings::default() };
    let dump = Dump::new(table, &[Format::Parquet; 2]).by(&["a"]);
    dump.assert_evaluated(&settings);
    let [roomy, cramped] = roomy_and_cramped(&options(&settings));
    let assert_compared = |dump: &Dump| {
        let expected = dump.expected_pairs(&settings);
        expected.assert_compared(&dump.files(), &roomy);
        expected.assert_compared(&dump.files(), &cramped);
    };
    assert_compared(&dump);
    assert_compared(&dump.cluster("user"));
}

#[test]
fn an_accumulator_chooses_anew_for_each_report() {
    let settings = with_points_and_intervals();
    let (batches, options) = (Rows::draw(Shape::Uniform, 900, 1).split(3, 5), options(&settings));
    let mut accumulator = accumulate(&batches[..1], &options);
    assert_matches(&accumulator.report().unwrap(), &expected(&batches[..1], &settings), "the first batch");
    update(&mut accumulator, &batches[1]).unwrap();
    let mut merged = accumulate(&batches[2..], &Options::new());
    merged.merge(&mut reloaded(&mut accumulator, &options)).unwrap();
    assert_matches(&merged.report().unwrap(), &expected(&batches, &settings), "all batches");
    assert_error(
        merged.merge(&mut accumulate(&[], &Options::new().at("fpr<=0.5"))),
        &["cannot merge", "`at`"],
    );
}

#[test]
fn gates_name_the_figures_of_each_point() {
    let dump = Dump::new(two_models(Shape::Uniform, 600, false, None), &[Format::Parquet]);
    let figures = [
        ("candidate.at.0.recall", "/candidate/at/0/recall"),
        ("baseline.at.2.threshold", "/baseline/at/2/threshold"),
        ("candidate.at.2.fp", "/candidate/at/2/fp"),
        ("baseline.at.2.cost.high", "/baseline/at/2/intervals/cost/high"),
        ("delta.at.0.recall", "/delta/at/0/recall/value"),
        ("delta.at.2.lift.low", "/delta/at/2/lift/low"),
        ("delta.at.2.cost.relative", "/delta/at/2/cost/relative"),
    ];
    let gates = figures.iter().map(|(name, _)| format!("{name}>-1e9"));
    let options = gates.fold(options(&with_points()), Options::require).require("candidate.at.1.recall>=0");
    let result = compare_files(&dump.files(), &options).unwrap().results.remove(0);
    for ((name, path), verdict) in figures.iter().zip(&result.gates) {
        let shown = json!(json!(result).pointer(path).unwrap().as_f64().unwrap());
        assert_eq!((compare(&shown, &json!(verdict.value)), verdict.passed), (Ok(()), true), "{name}");
    }
    let unmet = &result.gates[figures.len()];
    assert_eq!((unmet.value, unmet.passed, unmet.reason.is_some()), (None, false, true));

    let options = Options::new().at("fpr<=0.3").require("at.0.fpr<=0.3");
    assert_eq!(evaluate_files(&dump.files(), &options).unwrap().passed, Some(true));
}

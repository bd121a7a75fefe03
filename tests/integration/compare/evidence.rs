//! What counts as evidence where there are clusters, in cases whose answers need no oracle.

use bineval::{Metric, Options, PointMetric, WeightKind, compare_files, evaluate_files};
use bineval_oracle::compare;
use bineval_tests::data::Rows;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::Recipe;
use serde_json::{Value, json};

use crate::dumps::{Dump, Format, Kind, Table, roomy_and_cramped};

fn two_models(rows: usize, weights: Option<Weights>) -> Table {
    Table::of_two_models(Recipe { shape: Shape::Ties(1000), rows, float32: false, weights, seed: 1 }, false)
}

fn compared(dump: &Dump, options: &Options) -> Value {
    json!(compare_files(&dump.files(), options).unwrap().results[0])
}

/// The intervals of the baseline's metrics and rates, and the differences.
fn estimates(result: &Value) -> Vec<(&String, &Value)> {
    let baseline = &result["baseline"];
    let owners = [&baseline["intervals"], &baseline["thresholds"][0]["intervals"], &result["delta"]];
    owners.into_iter().flat_map(|owner| owner.as_object().unwrap()).collect()
}

#[test]
fn copies_of_a_row_within_its_cluster_add_none() {
    let table = two_models(200, None).with_key("user", Kind::Text, |row| Some(row / 2));
    let once = compared(&Dump::new(table.clone(), &[Format::Parquet]).cluster("user"), &Options::new());
    let mut counted = table.clone();
    counted.models.iter_mut().for_each(|model| model.weights = Some(vec![5.0; 200]));
    for table in [table.pick((0..1000).map(|row| row % 200)), counted] {
        let dump = Dump::new(table, &[Format::Parquet; 2]).cluster("user");
        let found = compared(&dump, &Options::new().weight_kind(WeightKind::Frequency));
        assert_eq!(compare(&json!(estimates(&once)), &json!(estimates(&found))), Ok(()));
        assert_eq!(found["baseline"]["clusters"], 100);
    }
}

#[test]
fn clusters_of_one_row_have_the_standard_errors_of_rows() {
    let table = two_models(300, Some(Weights::Ordinary)).with_key("row", Kind::HugeInteger, Some);
    let errors = |dump: &Dump| {
        let result = compared(dump, &Options::new());
        Vec::from_iter(estimates(&result).into_iter().map(|(_, estimate)| estimate["se"].as_f64().unwrap()))
    };
    let dump = Dump::new(table, &[Format::Parquet]);
    let of_rows = errors(&dump);
    assert_eq!(compare(&json!(of_rows), &json!(errors(&dump.cluster("row")))), Ok(()));
}

#[test]
fn the_same_scores_differ_by_nothing() {
    let nothing = json!({"value": 0.0, "relative": 0.0, "low": 0.0, "high": 0.0, "se": 0.0, "z": null, "p": null, "q": null});
    for (shape, float32, weights) in [
        (Shape::Uniform, true, None),
        (Shape::Ties(8), false, Some(Weights::Ordinary)),
        (Shape::Saturated, true, Some(Weights::MostlyZero)),
    ] {
        let rows = Recipe { shape, rows: 6000, float32, weights, seed: 1 }.make();
        let table = Table::new(rows.clone()).with_model(rows.scores, false);
        let table = table.with_random_key("user", Kind::Text, 100).with_key("a", Kind::Boolean, Some);
        let of_rows = || Dump::new(table.clone(), &[Format::Parquet; 2]).by(&["a"]);
        for (dump, deltas) in [(of_rows(), 21), (of_rows().gauc("user"), 22)] {
            for options in roomy_and_cramped(&Options::new()) {
                for result in compare_files(&dump.files(), &options).unwrap().results {
                    let found = json!(result)["delta"].as_object().unwrap().clone();
                    assert_eq!(found.len(), deltas);
                    found.iter().for_each(|(name, delta)| assert_eq!(delta, &nothing, "{name}, {shape:?}"));
                }
            }
        }
    }
}

#[test]
fn one_cluster_gives_values_without_intervals_and_says_why() {
    // The second user's rows have no weight, so they make no cluster.
    let mut table = two_models(100, None).with_key("user", Kind::Integer, |row| Some(row / 90));
    let weights = Vec::from_iter((0..100).map(|row| f64::from(row < 90)));
    table.models.iter_mut().for_each(|model| model.weights = Some(weights.clone()));
    let result = compared(&Dump::new(table, &[Format::Csv]).gauc("user"), &Options::new());
    assert_eq!(result["baseline"]["clusters"], 1);
    assert_eq!(estimates(&result).len(), 44);
    for (name, estimate) in estimates(&result) {
        assert!(["low", "high", "se", "p"].iter().all(|part| estimate[part].is_null()), "{name}: {estimate}");
    }
    assert!(result["delta"]["roc_auc"]["value"].is_f64());
    assert!(result["baseline"]["notes"].to_string().contains("cluster"), "{}", result["baseline"]["notes"]);
}

/// Three users, each with two positives that are caught. Their Brier scores are 1/16, 1/16 and 1/8.
fn three_users() -> Dump {
    let negatives = [[0.25, 0.25], [0.25, 0.25], [0.5, 0.5]];
    let positives = [[0.75, 0.75], [0.75, 0.75], [1.0, 1.0]];
    let rows = (0..12).map(|row| (row >= 6, if row >= 6 { positives } else { negatives }[row % 3][row % 2]));
    let table = Table::new(Rows::new(rows)).with_key("user", Kind::Text, |row| Some(row % 3));
    Dump::new(table, &[Format::Csv]).cluster("user")
}

#[test]
fn three_users_give_what_arithmetic_gives() {
    let result = evaluate_files(&three_users().files(), &Options::new()).unwrap().results.remove(0);
    // With two degrees of freedom, Student's t holds a share t / sqrt(2 + t^2).
    let t = (2.0 * 0.95_f64.powi(2) / (1.0 - 0.95_f64.powi(2))).sqrt();

    // That of a mean of three values.
    let (brier, se) = (result.interval(Metric::Brier).unwrap(), 1.0 / 48.0);
    assert_eq!(compare(&json!([se, 1.0 / 12.0 + t * se]), &json!([brier.se, brier.high])), Ok(()));

    // Six hits are three trials, and do not prove a recall of 1.
    let recall = result.thresholds[0].interval(PointMetric::Recall).unwrap();
    let expected = json!([3.0 / (3.0 + t * t), 1.0, 0.0]);
    assert_eq!(compare(&expected, &json!([recall.low, recall.high, recall.se])), Ok(()));
}

#[test]
fn users_who_agree_on_a_rate_do_not_prove_it() {
    // Each of seven users has a recall of 1/3, so `se` is 0 but for rounding.
    let rows = Rows::new((0..42).map(|row| (row % 6 < 3, if row % 6 == 0 { 0.9 } else { 0.1 })));
    let weights = Some(Vec::from_iter((0..42).map(|row| 0.1 * f64::from(1 + row / 6))));
    let table = Table::new(Rows { weights, ..rows }).with_key("user", Kind::Integer, |row| Some(row / 6));
    let files = Dump::new(table, &[Format::Parquet]).cluster("user");
    let result = evaluate_files(&files.files(), &Options::new()).unwrap().results.remove(0);
    for rate in [PointMetric::Recall, PointMetric::Accuracy, PointMetric::F1, PointMetric::Mcc] {
        let interval = result.thresholds[0].interval(rate).unwrap();
        assert!(interval.se == 0.0 && interval.high - interval.low > 0.5, "{rate:?}: {interval:?}");
    }
}

#[test]
fn a_group_that_spans_clusters_leaves_only_gauc_without_an_interval() {
    for (stray_weight, has_interval) in [(0.0, true), (1.0, false)] {
        let mut table = two_models(400, None)
            .with_key("query", Kind::Integer, |row| Some(row / 20))
            .with_key("user", Kind::Integer, |row| Some(if row == 0 { 9 } else { row / 40 }));
        let weights = Vec::from_iter((0..400).map(|row| if row == 0 { stray_weight } else { 1.0 }));
        table.models.iter_mut().for_each(|model| model.weights = Some(weights.clone()));
        let result =
            compared(&Dump::new(table, &[Format::Csv]).gauc("query").cluster("user"), &Options::new());
        for (name, estimate) in estimates(&result) {
            assert_eq!(estimate["se"].is_f64(), has_interval || name != "gauc", "{name}");
        }
    }
}

//! Slices are hidden, gated, sorted and cut, in that order.

use bineval::{CurveKind, Goal, Options, compare_files, evaluate_files, find_thresholds, trace_curves};
use bineval_oracle::compare_adjusted;
use bineval_tests::data::Rows;
use bineval_tests::shapes::Shape;
use serde_json::{Value, json};

use super::two_models;
use crate::dumps::{Dump, Format, Kind, Table};

/// The slices of `a`, from 0 to 4, have 2, 3, 2, 3 and 1 rows. Their AUCs under `s` are 1, 1/2, 0, 1/2 and undefined.
fn five_slices() -> Dump {
    let (labels, codes) =
        ("10100101001".chars().map(|label| label == '1'), [2, 2, 3, 3, 3, 4, 4, 5, 5, 5, 6]);
    let rows = Rows::new(labels.zip([0.9, 0.1, 0.5, 0.6, 0.4, 0.2, 0.3, 0.5, 0.6, 0.4, 0.8]));
    let table = Table::new(rows).with_key("a", Kind::Integer, |row| Some(codes[row as usize]));
    Dump::new(table.with_key("b", Kind::Boolean, |row| Some((row < 2).into())), &[Format::Csv]).by(&["a"])
}

/// Each slice by its value, and a whole population as `*`.
fn order(report: &Value) -> String {
    let name = |result: &Value| {
        result["slice"]
            .as_object()
            .unwrap()
            .values()
            .next()
            .map_or("*", |value| value.as_str().unwrap())
            .to_owned()
    };
    Vec::from_iter(report["results"].as_array().unwrap().iter().map(name)).join(" ")
}

fn evaluated(dump: &Dump, options: Options) -> Value {
    json!(evaluate_files(&dump.files(), &options).unwrap())
}

#[test]
fn slices_are_sorted_and_cut_within_each_slicing_with_undefined_ones_last() {
    let dump = five_slices().by(&["b"]);
    for (options, expected) in [
        (Options::new().sort("roc_auc"), "* 2 1 3 0 4 false true"),
        (Options::new().sort("roc_auc:desc"), "* 0 1 3 2 4 true false"),
        (Options::new().sort("rows:desc").top(2), "* 1 3 false true"),
        (Options::new().sort("roc_auc").top(1), "* 2 false"),
        (Options::new().top(3), "* 0 1 2 false true"),
        (Options::new().sort("roc_auc").top(1).min_rows(3), "* 1 false"),
        (Options::new().at("fpr<=0").sort("at.0.recall:desc"), "* 0 4 1 2 3 true false"),
    ] {
        assert_eq!(order(&evaluated(&dump, options)), expected);
    }
}

#[test]
fn small_slices_are_counted_and_left_out_by_every_command() {
    let dump = five_slices();
    assert_eq!(evaluated(&dump, Options::new()).get("slices_hidden"), None);
    for (rows, expected, hidden) in
        [(1, "* 0 1 2 3 4", 0), (2, "* 0 1 2 3", 1), (3, "* 1 3", 3), (99, "*", 5)]
    {
        let (files, options) = (dump.files(), Options::new().min_rows(rows));
        for report in [
            evaluated(&dump, options.clone()),
            json!(compare_files(&dump.files().score("s"), &options).unwrap()),
            json!(find_thresholds(&files, &options, &Goal::maximize("f1")).unwrap()),
            json!(trace_curves(&files, &options, CurveKind::Roc, None).unwrap()),
        ] {
            assert_eq!((order(&report).as_str(), &report["slices_hidden"]), (expected, &json!(hidden)));
        }
    }
    // The slice of one positive has no false positive rate.
    let goal = Goal::maximize("recall").subject_to("fpr<=1");
    let passed = [1, 2]
        .map(|rows| find_thresholds(&dump.files(), &Options::new().min_rows(rows), &goal).unwrap().passed);
    assert_eq!(passed, [Some(false), Some(true)]);
}

#[test]
fn gates_judge_slices_past_the_top_but_not_hidden_ones() {
    let dump = five_slices();
    let lenient = || Options::new().require("roc_auc>0.6").require_slices("roc_auc>=0.5");
    let report = evaluate_files(&dump.files(), &lenient().min_rows(2).sort("roc_auc:desc").top(1)).unwrap();
    let verdicts = |result: &bineval::Evaluation| {
        Vec::from_iter(result.gates.iter().map(|verdict| format!("{} {}", verdict.gate, verdict.passed)))
            .join(",")
    };
    assert_eq!(
        Vec::from_iter(report.results.iter().map(verdicts)),
        ["roc_auc>0.6 true", "roc_auc>=0.5 true"]
    );
    assert_eq!((report.past_top.len(), verdicts(&report.past_top[2]).as_str()), (3, "roc_auc>=0.5 false"));
    assert_eq!(report.passed, Some(false));

    assert_eq!(evaluated(&dump, lenient().min_rows(3))["passed"], true);
    let both = evaluate_files(&dump.files(), &lenient().min_rows(3).require_each_slice(true)).unwrap();
    assert_eq!(verdicts(&both.results[1]), "roc_auc>0.6 false,roc_auc>=0.5 true");
    let alone = evaluated(&dump, Options::new().require_slices("rows<=3"));
    assert_eq!((&alone["passed"], alone["results"][0].get("gates")), (&json!(true), None));
}

#[test]
fn each_score_is_sorted_by_itself_and_a_hidden_slice_counts_once() {
    let table = five_slices().table;
    let opposite = table.models[0].scores.iter().map(|score| 1.0 - score).collect();
    let dump = Dump::new(table.with_model(opposite, false), &[Format::Csv]).by(&["a"]);
    let report = evaluated(&dump, Options::new().sort("roc_auc").top(2).min_rows(2));
    assert_eq!((order(&report).as_str(), &report["slices_hidden"]), ("* 2 1 * 0 1", &json!(1)));
}

#[test]
fn q_leaves_out_hidden_slices_but_not_those_past_the_top() {
    let dump = Dump::new(two_models(Shape::Uniform, 1500, false, None), &[Format::Parquet]).by(&["user"]);
    let options = Options::new().min_rows(30).sort("delta.roc_auc.q").require_slices("delta.roc_auc.q>=0");
    let results = |options: &Options| json!(compare_files(&dump.files(), options).unwrap().results);
    let (all, top) = (results(&options), results(&options.top(3)));
    let all = all.as_array().unwrap();
    assert!((10..35).contains(&all.len()), "some of the 40 slices must be hidden");
    assert_eq!(compare_adjusted(all), Ok(()));
    let q = |result: &Value| result["delta"]["roc_auc"]["q"].as_f64();
    assert!(all[1..].is_sorted_by_key(q));
    assert_eq!(
        bineval_oracle::compare(&json!([q(&all[1]), q(&all[3])]), &json!([q(&top[1]), q(&top[3])])),
        Ok(())
    );
}

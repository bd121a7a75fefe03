//! A gate judges the figure that it names, and passes only on what is known.

use bineval::{Files, Method, Metric, Options, Verdict, compare_files, evaluate, evaluate_files};
use bineval_oracle::{CELLS, Condition, OPERATORS, RATES, compare};
use bineval_tests::check::{everything, options};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::Shape;
use bineval_tests::strategies::Recipe;
use serde_json::{Value, json};

use crate::dumps::{Dump, Format, Kind, Table};

fn two_models() -> Dump {
    let recipe = Recipe { shape: Shape::Uniform, rows: 500, float32: false, weights: None, seed: 1 };
    let table = Table::of_two_models(recipe, false).with_random_key("user", Kind::Integer, 20);
    Dump::new(table, &[Format::Parquet]).gauc("user")
}

/// Each name that a gate may have for a result, with the figure that the result shows for it.
fn figures(result: &Value) -> Vec<(String, f64)> {
    let point = &result["thresholds"][0];
    let metrics = result["metrics"].as_object().unwrap().iter().map(|(name, value)| (name.clone(), value));
    let of_point = RATES.into_iter().chain(CELLS).chain(["cost"]).map(|name| (name.to_owned(), &point[name]));
    let intervals = [result, point].into_iter().flat_map(|owner| owner["intervals"].as_object().unwrap());
    let ends = intervals
        .flat_map(|(name, ends)| ["low", "high", "se"].map(|end| (format!("{name}.{end}"), &ends[end])));
    metrics.chain(of_point).chain(ends).map(|(name, value)| (name, value.as_f64().unwrap())).collect()
}

/// Puts a bound just under and just over each figure, with each operator.
#[track_caller]
fn assert_judged(figures: &[(String, f64)], options: Options, judge: impl Fn(&Options) -> Vec<Verdict>) {
    let mut gates = Vec::new();
    for (name, value) in figures {
        for (operator, bound) in
            OPERATORS.into_iter().flat_map(|sign| [(sign, value - 1e-9), (sign, value + 1e-9)])
        {
            let passes = Condition("", operator, bound).allows(value.total_cmp(&bound));
            gates.push((format!("{name} {operator} {bound}"), *value, passes));
        }
    }
    let verdicts = judge(&gates.iter().map(|(gate, ..)| gate).fold(options, Options::require));
    assert_eq!(verdicts.len(), gates.len());
    for ((gate, value, passes), verdict) in gates.iter().zip(verdicts) {
        assert_eq!(verdict.gate.replace(' ', ""), gate.replace(' ', ""));
        // The figure is from another run, whose sums may differ in their last bits.
        assert_eq!(compare(&json!(value), &json!(verdict.value)), Ok(()), "{gate}");
        assert_eq!((verdict.passed, verdict.reason), (*passes, None), "{gate}");
    }
}

#[test]
fn every_figure_of_a_result_can_be_gated() {
    let (dump, options) = (two_models(), options(&everything()).confidence(0.9));
    let first = |options: &Options| evaluate_files(&dump.files(), options).unwrap().results.remove(0);
    assert_judged(&figures(&json!(first(&options))), options, |options| first(options).gates);
}

#[test]
fn every_figure_of_a_comparison_can_be_gated() {
    let (dump, options) = (two_models(), options(&everything()));
    let first = |options: &Options| compare_files(&dump.files(), options).unwrap().results.remove(0);
    let (result, mut all) = (json!(first(&options)), Vec::new());
    for model in ["baseline", "candidate"] {
        all.extend(
            figures(&result[model]).into_iter().map(|(name, value)| (format!("{model}.{name}"), value)),
        );
    }
    for (name, delta) in result["delta"].as_object().unwrap() {
        all.push((format!("delta.{name}"), delta["value"].as_f64().unwrap()));
        all.extend(
            ["value", "relative", "low", "high", "se", "z", "p"]
                .map(|key| (format!("delta.{name}.{key}"), delta[key].as_f64().unwrap())),
        );
    }
    assert_judged(&all, options, |options| first(options).gates);
}

#[test]
fn a_gate_that_rows_would_pass_fails_when_they_are_a_few_users() {
    let table = two_models()
        .table
        .pick((0..4000).map(|row| row % 40))
        .with_key("copy", Kind::Text, |row| Some(row % 40));
    let dump = Dump::new(table, &[Format::Parquet]);
    for name in ["roc_auc", "average_precision", "calibration_ratio", "f1"] {
        let options = Options::new().confidence(0.95).require(format!("{name}>0"));
        let value = evaluate_files(&dump.files(), &options).unwrap().results[0].gates[0].value.unwrap();
        let options = options.require(format!("{name}.low>{}", 0.9 * value));
        let passed = [dump.files(), dump.files().cluster("copy")]
            .map(|files| evaluate_files(&files, &options).unwrap().results[0].gates[1].passed);
        assert_eq!(passed, [true, false], "{name}");
    }
}

#[test]
fn a_figure_on_its_bound_meets_it() {
    // Recall is 0.7 and FPR 0.4, which differ by less than 0.3 as floats.
    let labels = Vec::from_iter("00001111111000000111".chars().map(|label| label == '1'));
    let scores = Vec::from_iter((0..20).map(|row| if row < 11 { 0.9 } else { 0.1 }));
    for (name, bound) in [("recall", 0.7), ("youden", 0.3), ("roc_auc", 0.65), ("tp", 7.0)] {
        for gate in OPERATORS.map(|operator| Condition(name, operator, bound)) {
            let result = evaluate(&labels, &scores, &Options::new().require(gate.to_string())).unwrap();
            assert_eq!(result.gates[0].passed, gate.allows(std::cmp::Ordering::Equal), "{gate}");
        }
    }
}

#[test]
fn an_undefined_figure_fails_every_gate() {
    for name in ["roc_auc", "roc_auc.low", "specificity", "log_loss"] {
        for gate in OPERATORS.map(|operator| Condition(name, operator, 0.5)) {
            let options = Options::new().confidence(0.95).require(gate.to_string());
            let verdict = evaluate(&[true, true], &[0.2, 3.0], &options).unwrap().gates.remove(0);
            assert_eq!(
                (verdict.value, verdict.passed, verdict.reason.is_some()),
                (None, false, true),
                "{gate}"
            );
        }
    }
}

/// `s` has an AUC of 1 in the first slice, 0 in the second and 3/4 in all. `t` has 1 everywhere.
fn sliced() -> Dump {
    let rows = Rows::new([(true, 0.9), (false, 0.1), (true, 0.4), (false, 0.6)]);
    let table = Table::new(rows).with_model(vec![0.9, 0.1, 0.8, 0.2], false);
    Dump::new(table.with_key("a", Kind::Integer, |row| Some(row / 2)), &[Format::Csv]).by(&["a"])
}

fn marks(gates: &[Verdict]) -> String {
    gates.iter().map(|verdict| if verdict.passed { '+' } else { '-' }).collect()
}

#[test]
fn gates_judge_every_score_and_each_slice_only_when_asked() {
    let dump = sliced();
    for (gates, each_slice, expected, passed) in [
        (&[][..], false, ["", "", "", "", "", ""], None),
        (&["roc_auc>0.7"], false, ["+", "", "", "+", "", ""], Some(true)),
        (&["roc_auc>0.7", "roc_auc>0.8"], false, ["+-", "", "", "++", "", ""], Some(false)),
        (&["roc_auc<0.8"], false, ["+", "", "", "-", "", ""], Some(false)),
        (&["roc_auc>0.7"], true, ["+", "+", "-", "+", "+", "+"], Some(false)),
        (&["roc_auc>=0"], true, ["+"; 6], Some(true)),
    ] {
        let options =
            gates.iter().copied().fold(Options::new(), Options::require).require_each_slice(each_slice);
        let report = evaluate_files(&dump.files(), &options).unwrap();
        assert_eq!(Vec::from_iter(report.results.iter().map(|result| marks(&result.gates))), expected);
        assert_eq!(report.passed, passed, "{gates:?}");
    }
    for (each_slice, expected) in [(false, ["+", "", ""]), (true, ["+", "-", "+"])] {
        let options = Options::new().require("delta.roc_auc>0").require_each_slice(each_slice);
        let report = compare_files(&dump.files(), &options).unwrap();
        assert_eq!(Vec::from_iter(report.results.iter().map(|result| marks(&result.gates))), expected);
        assert_eq!(report.passed, Some(!each_slice));
    }
}

#[test]
fn a_binned_gate_must_hold_over_the_whole_bound() {
    let dump = Dump::of(Rows::draw(Shape::OnePage, 5000, 1));
    let binned = Options::new().method(Method::Binned);
    let result = |options: &Options| evaluate_files(&dump.files(), options).unwrap().results.remove(0);
    let verdict = |gate: String| result(&binned.clone().require(gate)).gates.remove(0);
    for metric in [Metric::RocAuc, Metric::AveragePrecision, Metric::LogLoss] {
        let (name, bounds) = (metric.name(), result(&binned).bounds(metric).unwrap());
        let nudge = (bounds.high - bounds.low) / 100.0;
        let (above_low, below_high) = (bounds.low + nudge, bounds.high - nudge);
        assert!(verdict(format!("{name}>={}", bounds.low - nudge)).passed);
        assert!(verdict(format!("{name}<={}", bounds.high + nudge)).passed);
        for gate in [format!(">={above_low}"), format!("<={below_high}"), format!("!={above_low}")] {
            let verdict = verdict(format!("{name}{gate}"));
            assert!(!verdict.passed && verdict.reason.is_some(), "{verdict:?}");
        }
    }
    assert!(verdict("recall>=1".into()).passed, "confusion counts are exact");
    let estimate = verdict("ks>=0".into());
    assert!(!estimate.passed && estimate.reason.is_some(), "{estimate:?}");
}

#[test]
fn a_gate_that_means_nothing_is_refused_before_any_read() {
    let files = Files::new(["no-such-file"]).label("y").score("s").score("t");
    for (gate, words) in [
        ("rocauc>=0.5", ["rocauc", "roc_auc"]),
        ("delta.roc_auc>0", ["delta.roc_auc", "nearest are roc_auc"]),
        ("roc_auc", ["roc_auc", ">="]),
        ("roc_auc>=high", ["roc_auc", "high"]),
        ("roc_auc>=NaN", ["roc_auc", "NaN"]),
        ("roc_auc.low>0.5", ["roc_auc.low", "`confidence`"]),
        ("gauc>0.5", ["gauc", "`gauc`"]),
        ("average_precision.low>0.5", ["average_precision.low", "`confidence`"]),
        ("fbeta>0.5", ["fbeta", "`beta`"]),
        ("partial_auc>0", ["partial_auc", "`max_fpr`"]),
    ] {
        assert_error(evaluate_files(&files, &Options::new().require(gate)), &words);
    }
    for (gate, words) in [
        ("roc_auc>0.5", ["roc_auc", "delta.roc_auc"]),
        ("delta.ks>0", ["delta.ks", "nearest"]),
        ("delta.gauc.low>0", ["delta.gauc.low", "`gauc`"]),
        ("delta.fbeta>0", ["delta.fbeta", "`beta`"]),
        ("delta.roc_auc.q<0.05", ["delta.roc_auc.q", "`require_slices`"]),
    ] {
        assert_error(compare_files(&files, &Options::new().require(gate)), &words);
    }
}

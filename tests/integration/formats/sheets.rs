//! CSV holds the numbers of the JSON, to the last bit.

use serde_json::Value;

use super::{COMPARE, CURVE, EVAL, Row, THRESHOLD, column, on_rows, sheet};
use crate::command::{complaints, json, printed, run_on_text};

fn both_formats(command: &str, flags: &str) -> (Vec<Row>, Vec<Value>) {
    let rows = sheet(printed(&on_rows(command, &format!("{flags} --format csv")), 0));
    let report = json(&on_rows(command, &format!("{flags} --format json")));
    (rows, report["results"].as_array().unwrap().clone())
}

#[track_caller]
fn assert_holds(row: &Row, name: &str, value: &Value) {
    let cell = row.get(name).unwrap_or_else(|| panic!("there is no column {name}"));
    match value {
        Value::Null => assert_eq!(cell, "", "{name}"),
        Value::String(text) => assert_eq!(cell, text, "{name}"),
        Value::Number(number) if number.is_u64() => assert_eq!(*cell, number.to_string(), "{name}"),
        _ => assert_eq!(cell.parse().ok(), Some(value.as_f64().unwrap()), "{name}"),
    }
}

#[track_caller]
fn assert_holds_all(row: &Row, prefix: &str, object: &Value) {
    for (key, value) in object.as_object().unwrap() {
        match key.as_str() {
            "value" => assert_holds(row, prefix.trim_end_matches('.'), value),
            "intervals" => assert_holds_intervals(row, prefix, value),
            _ => assert_holds(row, &format!("{prefix}{key}"), value),
        }
    }
}

#[track_caller]
fn assert_holds_intervals(row: &Row, prefix: &str, intervals: &Value) {
    for (metric, interval) in intervals.as_object().unwrap() {
        for end in ["low", "high", "se"] {
            assert_holds(row, &format!("{prefix}{metric}.{end}"), &interval[end]);
        }
    }
}

#[track_caller]
fn assert_holds_result(row: &Row, prefix: &str, result: &Value, threshold: usize) {
    assert_holds_all(row, "slice.", &result["slice"]);
    assert_holds(row, "rows", &result["rows"]);
    assert_holds_all(row, prefix, &result["metrics"]);
    assert_holds_intervals(row, prefix, &result["intervals"]);
    assert_holds_all(row, prefix, &result["thresholds"][threshold]);
    assert_holds(row, &format!("{prefix}best.f1.threshold"), &result["best"]["f1"]["threshold"]);
}

#[test]
fn eval_has_a_row_for_each_result_and_threshold() {
    let flags = "--score new --by country --by country,device --gauc user --ci 0.9 --beta 2 --max-fpr 0.5 \
                 --threshold 0.5 --threshold -inf";
    let (rows, results) = both_formats(EVAL, flags);
    assert_eq!((results.len(), rows.len()), (22, 44));
    for (index, row) in rows.iter().enumerate() {
        assert_holds(row, "score", &results[index / 2]["score"]);
        assert_holds_result(row, "", &results[index / 2], index % 2);
    }
}

#[test]
fn operating_points_have_their_conditions_costs_and_differences() {
    let flags = "--at fpr<=0.2 --at precision>2 --cost-fp 1 --cost-fn 2.5 --ci 0.9 --by device";
    let (rows, results) = both_formats(EVAL, flags);
    for (row, result) in rows.iter().zip(&results) {
        assert_holds_all(row, "at.0.", &result["at"][0]);
        assert_eq!([&row["at.0"], &row["at.1"], &row["at.1.recall"]], ["fpr<=0.2", "precision>2", ""]);
    }
    let (rows, results) = both_formats(COMPARE, flags);
    for (row, result) in rows.iter().zip(&results) {
        assert_holds_all(row, "delta.at.0.recall.", &result["delta"]["at"][0]["recall"]);
        assert_holds_all(row, "candidate.at.0.", &result["candidate"]["at"][0]);
    }
}

#[test]
fn a_gate_keeps_its_number_where_others_do_not_judge() {
    let (rows, _) = both_formats(EVAL, "--by device --require rows>10 --require-slices rows>1");
    assert_eq!(column(&rows, "gate1.value"), ["11.0", "", ""]);
    assert_eq!(column(&rows, "gate2.value"), ["", "5.0", "6.0"]);
}

#[test]
fn the_slicing_tells_null_from_the_whole() {
    let output = on_rows(EVAL, "--by country --by device --format csv");
    let text = printed(&output, 0);
    assert!(text.starts_with("score,slice,slice.country,slice.device,rows,"), "{text}");
    let rows = sheet(text);
    assert_eq!(column(&rows, "slice"), ["", "country", "country", "country", "country", "device", "device"]);
    assert_eq!(column(&rows, "slice.country"), ["", "de", "jp", "us", "", "", ""]);
    assert!(rows[2]["roc_auc"].is_empty() && !rows[2]["undefined"].is_empty(), "{text}");
}

#[test]
fn the_binned_method_adds_bounds_and_names_its_estimates() {
    let (rows, results) = both_formats(EVAL, "--method binned");
    assert_holds(&rows[0], "roc_auc.at_least", &results[0]["bounds"]["roc_auc"]["low"]);
    assert_holds(&rows[0], "log_loss.at_most", &results[0]["bounds"]["log_loss"]["high"]);
    assert_eq!(Value::from_iter(rows[0]["approximate"].split(' ')), results[0]["approximate"]);
}

#[test]
fn compare_has_the_differences_and_both_models() {
    let (rows, results) = both_formats(COMPARE, "--by device");
    assert_eq!((rows.len(), results.len()), (3, 3));
    for (row, result) in rows.iter().zip(&results) {
        assert_eq!(result["delta"].as_object().unwrap().len(), 6 + 15);
        for (metric, delta) in result["delta"].as_object().unwrap() {
            match delta {
                Value::Null => assert_holds(row, &format!("delta.{metric}"), delta),
                _ => assert_holds_all(row, &format!("delta.{metric}."), delta),
            }
        }
        for model in ["baseline", "candidate"] {
            assert_holds(row, model, &result[model]["score"]);
            assert_holds_result(row, &format!("{model}."), &result[model], 0);
        }
    }
    assert!(rows[0]["delta.log_loss"].starts_with("-0."), "a negative number is not text");
}

#[test]
fn the_differences_of_rates_are_only_in_the_row_of_their_threshold() {
    let (rows, results) = both_formats(COMPARE, "--threshold 0.5 --threshold 0.3");
    assert_holds_all(&rows[0], "delta.recall.", &results[0]["delta"]["recall"]);
    assert_eq!([&rows[1]["delta.recall"], &rows[1]["delta.recall.low"]], ["", ""]);
    assert_holds_all(&rows[1], "delta.roc_auc.", &results[0]["delta"]["roc_auc"]);
}

#[test]
fn threshold_has_the_point_and_its_cost() {
    let (rows, results) = both_formats(THRESHOLD, "--minimize cost --cost-fp 1.5 --cost-fn 4 --by country");
    assert_eq!((rows.len(), results.len()), (5, 5));
    for (row, result) in rows.iter().zip(&results) {
        assert_holds_all(row, "", &result["point"]);
    }
}

#[test]
fn the_nearest_point_cannot_be_taken_for_a_feasible_one() {
    let flags = "--maximize recall --subject-to precision>=0.9 --subject-to recall>=0.9 --format csv";
    let rows = sheet(printed(&on_rows(THRESHOLD, flags), 1));
    assert_eq!([&rows[0]["threshold"], &rows[0]["precision"]], ["", ""]);
    assert!(rows[0]["nearest.threshold"].parse::<f64>().is_ok() && !rows[0]["notes"].is_empty());
}

#[test]
fn each_curve_has_a_row_for_each_point() {
    for kind in ["roc", "pr", "det", "gains", "calibration"] {
        let (rows, results) = both_formats(&CURVE.replace("roc", kind), "--score new --by device");
        let points = results
            .iter()
            .flat_map(|result| result["points"].as_array().unwrap().iter().map(move |point| (result, point)));
        assert!(rows.len() > 20 && rows.len() == points.clone().count(), "{kind}");
        for (row, (result, point)) in rows.iter().zip(points) {
            assert_holds(row, "score", &result["score"]);
            assert_holds_all(row, "slice.", &result["slice"]);
            assert_holds_all(row, "", point);
        }
    }
}

#[test]
fn the_notes_of_a_curve_go_to_standard_error() {
    let output = on_rows(CURVE, "--by country");
    assert!(
        printed(&output, 0).starts_with("score,slice,slice.country,threshold,fpr,tpr\nold,,,inf,0.0,0.0\n")
    );
    assert!(complaints(&output).starts_with("note: old where country=jp: "), "{}", complaints(&output));
    assert_eq!(complaints(&on_rows(CURVE, "--by country --format json")), "");
}

#[test]
fn bench_has_a_row_for_each_run() {
    let bench = |format: &str| {
        run_on_text(&format!("bench --rows 1e3 --shape ties --repeats 1 --format {format}"), "")
    };
    let rows = sheet(printed(&bench("csv"), 0));
    assert_eq!(column(&rows, "method")[..2], ["exact", "binned"]);
    assert!(rows.iter().all(|row| row["rows_per_second"].parse::<f64>().unwrap() > 0.0));
    assert!(printed(&bench("markdown"), 0).contains("\n| ties | cpu | binned | "));
}

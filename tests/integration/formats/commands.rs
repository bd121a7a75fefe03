//! Flags reach the library from each command that takes them, and bad ones are refused.

use std::fs;

use tempfile::tempdir;

use super::{COMPARE, CURVE, EVAL, ROWS, THRESHOLD, on_rows, sheet};
use crate::command::{assert_refused, complaints, json, printed, run_line, run_on_text};

#[test]
fn points_limits_a_curve_to_a_thousand_unless_told_otherwise() {
    let input: String = (0..3000).map(|row| format!("{},{row}\n", row * row / 7 % 2)).collect();
    let count = |flags: &str| {
        let line = format!("curve roc - --no-header --label 1 --score 2 {flags}");
        sheet(printed(&run_on_text(&line, &input), 0)).len()
    };
    assert_eq!([count("--points 2"), count("--points all"), count("--points 1e4")], [2, 3001, 3001]);
    assert!((100..=1000).contains(&count("")));
}

#[test]
fn curve_and_threshold_save_states_that_answer_as_the_rows_do() {
    for command in [CURVE, &format!("{THRESHOLD} --maximize f1")] {
        let folder = tempdir().unwrap();
        let report = |line: String| {
            json(&run_line(folder.path(), &format!("{line} --by device --format json"), ROWS.as_bytes()))
        };
        let from_rows = report(format!("{command} --save-state saved"));
        assert_eq!(from_rows["results"].as_array().unwrap().len(), 3);
        assert_eq!(report(command.replace(" - ", " saved "))["results"], from_rows["results"]);
    }
}

#[test]
fn general_flags_work_on_each_command() {
    let first =
        |command, flags| json(&on_rows(command, &format!("{flags} --format json")))["results"][0].take();
    assert_eq!(first(THRESHOLD, "--maximize fbeta --beta 10")["point"]["threshold"], 0.2);
    let compared = first(COMPARE, "--threshold 0.3 --gauc user --where country=de");
    assert_eq!(compared["baseline"]["thresholds"][0]["threshold"], 0.3);
    assert_eq!(compared["candidate"]["metrics"]["gauc"], 1.0);
    let calibration = first("curve calibration - --label y --score old", "--logits");
    let bins = calibration["points"].as_array().unwrap();
    assert!(!bins.is_empty() && bins.iter().all(|bin| bin["predicted"].as_f64().unwrap() > 0.5));
}

#[test]
fn frequency_weights_give_the_intervals_of_repeated_rows() {
    let standard_error = |flags: &str, input: String| {
        let line = format!("eval - --no-header --label 1 --score 2 --ci 0.95 --format json {flags}");
        let report = json(&run_on_text(&line, &input));
        report["results"][0]["intervals"]["roc_auc"]["se"].as_f64().unwrap()
    };
    let rows = "1,0.9,3\n1,0.4,3\n0,0.6,3\n0,0.1,3\n";
    let repeated = standard_error("", rows.repeat(3));
    assert!((standard_error("--weight 3 --weight-kind frequency", rows.into()) - repeated).abs() < 1e-12);
    assert!(standard_error("--weight 3", rows.into()) > 1.5 * repeated);
}

#[test]
fn csv_says_on_standard_error_that_rows_were_dropped() {
    let output =
        run_on_text("eval - --label y --score s --missing drop --format csv", "y,s\n1,0.9\n0,NA\n0,0.1\n");
    assert_eq!(complaints(&output), "note: 1 row dropped for missing values\n");
}

#[test]
fn mistakes_are_usage_errors_that_name_the_way_out() {
    for (command, flags, word) in [
        (EVAL, "--by nation", "country"),
        (EVAL, "--by=", "--by"),
        (EVAL, "--by user --max-slices 3", "--max-slices"),
        (EVAL, "--ci 95", "--ci"),
        (EVAL, "--weight-kind exact", "frequency"),
        (EVAL, "--require auc>0.5", "roc_auc"),
        (EVAL, "--require-each-slice", "--require"),
        (CURVE, "--points many", "all"),
        (CURVE, "--points 1", "--points"),
        ("curve lift -", "", "gains"),
        (THRESHOLD, "", "--maximize"),
        (THRESHOLD, "--maximize f1 --minimize fpr", "--minimize"),
        (THRESHOLD, "--maximize recal", "recall"),
        (THRESHOLD, "--minimize cost", "--cost-fp"),
        ("compare - --label y --baseline old", "", "--candidate"),
        (COMPARE, "--method binned", "binned"),
    ] {
        assert_refused(&on_rows(command, flags), &[word]);
    }
}

#[test]
fn a_failed_gate_still_saves_the_state() {
    let folder = tempdir().unwrap();
    let line = format!("{EVAL} --require roc_auc>1 --save-state saved");
    printed(&run_line(folder.path(), &line, ROWS.as_bytes()), 1);
    assert!(fs::exists(folder.path().join("saved")).unwrap());
}

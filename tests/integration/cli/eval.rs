//! What `eval` says of its rows.

use std::fs;
use std::path::Path;

use bineval_oracle::Settings;
use bineval_tests::data::Rows;
use bineval_tests::paths::in_repository;
use serde_json::json;
use tempfile::tempdir;

use super::{generated_report, quietly_printed};
use crate::command::{json, run, run_line, squeezed};

/// The table for rows written as `label,score` words, with each run of spaces cut to one.
fn table(rows: &str) -> String {
    let text = quietly_printed(
        Path::new("."),
        "eval - --label y --score s",
        &format!("y,s {rows} ").replace(' ', "\n"),
    );
    squeezed(&text).join("\n") + "\n"
}

#[test]
fn the_table_labels_its_matrix() {
    let text = table("1,0.9 1,0.8 1,0.7 1,0.3 0,0.6 0,0.6 0,0.2 0,0.2 0,0.1 0,0.1");
    let matrix = "predicted positive predicted negative\nactual positive 3 1\nactual negative 2 4\n";
    assert!(text.contains(matrix) && text.contains("ROC AUC 0.916667"), "{text}");
    assert!(!text.contains("Note:"), "{text}");
}

#[test]
fn each_note_appears_only_where_a_number_misleads() {
    let notes =
        ["majority class", "under 0.5", "Nothing is predicted positive", "2 rows were sure and wrong"];
    for (rows, wanted) in [
        ("1,0.9 0,0.6 0,0.2 0,0.1", [true, false, false, false]),
        ("1,0.1 1,0.2 0,0.8 0,0.9", [true, true, false, false]),
        ("1,0.4 0,0.3 0,0.2", [true, false, true, false]),
        ("1,0 0,1 1,1 1,0.9 1,0.8 0,0 0,0.1 0,0.2", [false, false, false, true]),
    ] {
        let text = table(rows);
        assert_eq!(notes.map(|note| text.contains(note)), wanted, "{text}");
    }
}

#[test]
fn json_holds_the_oracles_result_for_each_score_of_the_sample() {
    let folder = in_repository("datasets");
    let line = "eval breast_cancer.csv --label malignant --score logistic --score forest --format json \
                --threshold 0.3 --threshold inf --beta 2 --max-fpr 0.1 --eps 1e-7";
    let report = json(&run_line(&folder, line, b""));
    let head = json!({
        "schema": 1, "backend": "cpu", "method": "exact", "rows": 569, "rows_dropped": 0,
        "results": [{"score": "logistic", "positives": 212}, {"score": "forest", "positives": 212}],
    });
    assert_eq!(bineval_oracle::compare(&head, &report), Ok(()));

    let text = fs::read_to_string(folder.join("breast_cancer.csv")).unwrap();
    let thresholds = vec![0.3, f64::INFINITY];
    let settings =
        Settings { thresholds, beta: Some(2.0), max_fpr: Some(0.1), eps: 1e-7, ..Settings::default() };
    for (result, score) in report["results"].as_array().unwrap().iter().zip(["logistic", "forest"]) {
        let rows = Rows::from_csv(&text, score, None).for_oracle();
        assert_eq!(bineval_oracle::evaluate(&rows, &settings).compare(result), Ok(()));
        assert!(result["slice"] == json!({}) && result["notes"].is_array(), "{result}");
    }
}

#[test]
fn a_printed_best_threshold_selects_the_same_rows() {
    let folder = tempdir().unwrap();
    let folder = folder.path();
    for dtype in ["f32", "f64"] {
        quietly_printed(folder, &format!("generate rows.parquet --rows 5000 --dtype {dtype}"), "");
        let table = quietly_printed(folder, "eval rows.parquet --label label --score score", "");
        let report = generated_report(folder, "rows.parquet", "");
        for (key, title) in [("f1", "F1"), ("youden", "Youden's J"), ("top_left", "Top left")] {
            let best = &report["results"][0]["best"][key];
            let mut lines = table.lines().skip_while(|line| !line.starts_with("Best by"));
            let line = lines.find_map(|line| line.trim().strip_prefix(title)).unwrap();
            let flags = format!(
                "--threshold {} --threshold {}",
                best["threshold"],
                line.split_whitespace().next().unwrap()
            );
            let again = generated_report(folder, "rows.parquet", &flags);
            for point in [0, 1].map(|index| &again["results"][0]["thresholds"][index]) {
                assert_eq!([&point["tp"], &point["fp"]], [&best["tp"], &best["fp"]], "{dtype} {flags}");
            }
        }
    }
}

#[test]
fn control_codes_in_a_column_name_do_not_reach_the_terminal() {
    let name = "loud\u{1b}[31m\u{7}\u{9b}";
    let input = format!("y,{name}\n0,0.1\n1,0.9\n");
    // The name is shown as a title, and then in the list that follows a wrong name.
    for (score, status) in [(name, 0), ("absent", 2)] {
        let output = run(Path::new("."), &["eval", "-", "--label", "y", "--score", score], input.as_bytes());
        assert_eq!(output.status.code(), Some(status));
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("loud") && text.chars().all(|c| c == '\n' || !c.is_control()), "{text:?}");
    }
}

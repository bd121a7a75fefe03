//! The binary as people and scripts meet it: what it writes, what it prints and how it exits.

use std::collections::HashSet;
use std::fs;
use std::path::Path;

use bineval_tests::Settings;
use serde_json::{Value, json};
use tempfile::tempdir;

use crate::command::{
    assert_refused, complaints, json, printed, run, run_into_closed_pipe, run_line, run_on_text, squeezed,
};
use crate::paths::in_repository;

/// Standard output of a run that succeeds without a complaint.
#[track_caller]
fn quietly_printed(folder: &Path, line: &str, input: &str) -> String {
    let output = run_line(folder, line, input.as_bytes());
    assert_eq!(complaints(&output), "", "{line}");
    printed(&output, 0).to_owned()
}

fn generated_report(folder: &Path, file: &str, flags: &str) -> Value {
    json(&run_line(folder, &format!("eval {file} --label label --score score --format json {flags}"), b""))
}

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
fn the_seed_decides_the_generated_bytes() {
    let folder = tempdir().unwrap();
    for file in ["rows.csv", "rows.parquet"] {
        let [first, again, other] = [7, 7, 8].map(|seed| {
            quietly_printed(folder.path(), &format!("generate {file} --rows 1e3 --seed {seed}"), "");
            fs::read(folder.path().join(file)).unwrap()
        });
        assert!(first == again && first != other, "{file}");
    }
}

#[test]
fn each_shape_has_its_prevalence_and_its_ties() {
    for (shape, positives, distinct) in [
        ("ctr", 3000..3700, 90_000..=100_000),
        ("balanced", 49_000..51_000, 90_000..=100_000),
        ("fraud", 60..150, 90_000..=100_000),
        ("saturated", 49_000..51_000, 50_000..=90_000),
        ("ties", 49_000..51_000, 7..=7),
    ] {
        let text = quietly_printed(Path::new("."), &format!("generate - --rows 1e5 --shape {shape}"), "");
        let rows: Vec<_> = text.lines().map(|line| line.split_once(',').unwrap()).collect();
        assert_eq!((rows[0], rows.len()), (("label", "score"), 100_001));
        let found = rows.iter().filter(|row| row.0 == "1").count();
        assert!(positives.contains(&found), "{shape} has {found} positives");
        let found = rows[1..].iter().map(|row| row.1).collect::<HashSet<_>>().len();
        assert!(distinct.contains(&found), "{shape} has {found} distinct scores");
    }
}

#[test]
fn parquet_and_csv_hold_the_same_float64_rows() {
    let folder = tempdir().unwrap();
    let [parquet, csv] = ["rows.parquet", "rows.csv"].map(|file| {
        quietly_printed(folder.path(), &format!("generate {file} --rows 5000 --dtype f64"), "");
        generated_report(folder.path(), file, "")
    });
    assert_eq!(csv["rows"], 5000);
    assert_eq!(bineval_tests::compare(&csv, &parquet), Ok(()));
}

#[test]
fn a_failed_write_leaves_no_file() {
    let folder = tempdir().unwrap();
    // A folder in the way fails only at the end, when all the rows have been written.
    fs::create_dir(folder.path().join("taken.csv")).unwrap();
    for file in ["taken.csv", "absent/rows.parquet", "rows.xlsx"] {
        assert_refused(&run_line(folder.path(), &format!("generate {file} --rows 100"), b""), &[file]);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1, "{file}");
    }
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
    assert_eq!(bineval_tests::compare(&head, &report), Ok(()));

    let text = fs::read_to_string(folder.join("breast_cancer.csv")).unwrap();
    let column = |index| -> Vec<f64> {
        text.lines().skip(1).map(|line| line.split(',').nth(index).unwrap().parse().unwrap()).collect()
    };
    let labels: Vec<_> = column(0).iter().map(|&label| label == 1.0).collect();
    let thresholds = vec![0.3, f64::INFINITY];
    let settings =
        Settings { thresholds, beta: Some(2.0), max_fpr: Some(0.1), eps: 1e-7, ..Settings::default() };
    for (index, result) in report["results"].as_array().unwrap().iter().enumerate() {
        let rows = bineval_tests::rows(&labels, &column(index + 1), None);
        assert_eq!(bineval_tests::evaluate(&rows, &settings).compare(result), Ok(()));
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

#[test]
fn a_closed_pipe_is_no_error() {
    for line in ["generate - --rows 1e5", "eval breast_cancer.csv --label malignant --score forest"] {
        let output = run_into_closed_pipe(&in_repository("datasets"), line);
        assert_eq!((output.status.code(), complaints(&output)), (Some(0), ""), "{line}");
    }
}

#[test]
fn bad_flag_values_are_usage_errors() {
    let refuse = |command: &str, flags: &[&str]| {
        for flag in flags {
            let output = run_on_text(&format!("{command} --{flag}"), "y,s\n0,0.1\n1,0.9\n");
            assert_refused(&output, &[flag.split(' ').next().unwrap()]);
        }
    };
    let eval = "eval - --label y --score s";
    refuse(eval, &["threshold nan", "threshold half", "beta 0", "beta -1", "max-fpr 0", "max-fpr 1.5"]);
    refuse(eval, &["eps 0", "eps 0.5", "threads 0", "format xml", "missing guess", "separator ab"]);
    refuse("generate -", &["rows 1.5", "rows many"]);
    refuse("generate - --rows 5", &["shape round", "dtype f16", "seed 0.5"]);
}

#[test]
fn every_command_has_examples_and_completions() {
    let stdout = |line: String| printed(&run_on_text(&line, ""), 0).to_owned();
    let scripts = ["bash", "zsh", "fish"].map(|shell| stdout(format!("completions {shell}")));
    assert!(scripts.iter().all(|script| script.contains("subject-to")));
    for command in ["eval", "curve", "threshold", "compare", "generate", "bench", "completions"] {
        assert!(stdout(format!("{command} --help")).contains("Example"), "{command}");
        assert!(scripts.iter().all(|script| script.contains(command)), "{command}");
    }
}

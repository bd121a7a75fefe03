//! `--require` and constraints: the verdict in every format, on standard error and in the exit status.

use bineval_tests::paths::in_repository;
use serde_json::{Value, json};

use super::{COMPARE, EVAL, FORMATS, THRESHOLD, assert_line_starts, column, on_rows, sheet};
use crate::command::{complaints, printed, run_into_closed_pipe};

#[test]
fn every_format_has_each_value_and_verdict() {
    let gated =
        |format| on_rows(EVAL, &format!("--require roc_auc>0.7 --require recall>=0.9 --format {format}"));
    let [table, report, csv, markdown] = FORMATS.map(gated).map(|output| {
        assert_eq!(complaints(&output), "failed: recall>=0.9 for old: the value is 0.6\n");
        printed(&output, 1).to_owned()
    });
    assert_line_starts(&table, "roc_auc>0.7 0.8 pass");
    assert_line_starts(&table, "recall>=0.9 0.6 FAIL");
    assert!(markdown.contains("| roc_auc>0.7 | 0.8 | pass |\n| recall>=0.9 | 0.6 | FAIL |\n"), "{markdown}");

    let row = &sheet(&csv)[0];
    let cells = ["gate1", "gate1.value", "gate1.passed", "gate2", "gate2.value", "gate2.passed"];
    assert_eq!(cells.map(|name| &row[name]), ["roc_auc>0.7", "0.8", "true", "recall>=0.9", "0.6", "false"]);

    let gates = json!([{"value": 0.8, "passed": true}, {"value": 0.6, "passed": false}]);
    let wanted = json!({"passed": false, "results": [{"gates": gates}]});
    assert_eq!(bineval_oracle::compare(&wanted, &serde_json::from_str(&report).unwrap()), Ok(()));
}

#[test]
fn slices_are_judged_only_when_asked() {
    let flags = "--by country --require roc_auc>0.7";
    assert_line_starts(printed(&on_rows(EVAL, flags), 0), "roc_auc>0.7 0.8 pass");

    let output = on_rows(EVAL, &format!("{flags} --require-each-slice"));
    let table = printed(&output, 1);
    assert!(["0.75 pass", "undefined FAIL", "0.25 FAIL"].iter().all(|cell| table.contains(cell)), "{table}");
    let line = complaints(&output);
    assert!(line.contains("country=jp: the value is undefined") && line.contains("country=us"), "{line}");
    assert!(!line.contains("country=de"), "{line}");

    let rows = sheet(printed(&on_rows(EVAL, &format!("{flags} --require-each-slice --format csv")), 1));
    assert_eq!(column(&rows, "gate1.passed"), ["true", "true", "false", "false", "true"]);
    assert!(!rows[2]["gate1.reason"].is_empty());
}

#[test]
fn many_failures_are_counted_on_one_line() {
    let output = on_rows(EVAL, "--by old --require prevalence>2 --require-each-slice");
    printed(&output, 1);
    let line = complaints(&output);
    assert!(line.ends_with("; and 7 more\n") && line.lines().count() == 1, "{line}");
}

#[test]
fn compare_follows_its_gates() {
    for format in FORMATS {
        for (gate, status) in [("delta.roc_auc>0", 0), ("delta.roc_auc.low>0", 1)] {
            let output = on_rows(COMPARE, &format!("--require {gate} --format {format}"));
            assert!(printed(&output, status).contains(gate), "{format}");
            assert_eq!(complaints(&output).starts_with(&format!("failed: {gate} ")), status == 1);
        }
    }
}

#[test]
fn no_feasible_threshold_is_a_failure_that_names_the_nearest() {
    let flags = "--maximize f1 --subject-to precision>=0.9 --subject-to recall>=0.9";
    let report: Value =
        serde_json::from_str(printed(&on_rows(THRESHOLD, &format!("{flags} --format json")), 1)).unwrap();
    assert!(report["results"][0]["point"].is_null());
    let note = report["results"][0]["notes"][0].as_str().unwrap().trim_end_matches('.');
    let output = on_rows(THRESHOLD, flags);
    assert!(printed(&output, 1).contains(note) && complaints(&output).contains(note), "{note}");
}

#[test]
fn a_closed_pipe_leaves_the_status_as_it_is() {
    // Each of these prints more than a buffer holds, so the pipe fails in the midst of the report.
    let sample = "breast_cancer.csv --label malignant --score logistic --by logistic";
    for format in FORMATS {
        for (command, flags, status) in
            [("eval", "--require roc_auc>1", 1), ("curve roc", "--score forest", 0)]
        {
            let line = format!("{command} {sample} {flags} --format {format}");
            printed(&run_into_closed_pipe(&in_repository("datasets"), &line), status);
        }
    }
}

#[test]
fn a_report_opens_with_one_verdict_and_the_failed_slices_worst_first() {
    let folder = tempfile::tempdir().unwrap();
    let page = folder.path().join("page.html");
    for (command, name) in [(EVAL, "roc_auc"), (COMPARE, "baseline.roc_auc")] {
        let flags = format!("--by country --require {name}>=0.8 --html {}", page.display());
        for format in ["table", "markdown"] {
            let passing = on_rows(command, &format!("{flags} --format {format}"));
            assert!(printed(&passing, 0).lines().next().unwrap().contains("PASSED"));

            let failing = on_rows(command, &format!("{flags} --require-each-slice --format {format}"));
            let text = printed(&failing, 1);
            assert!(text.lines().next().unwrap().contains("FAILED"), "{text}");
            assert!(text.contains("FAIL on 3 of 4 slices"), "{text}");
            for text in [text, &std::fs::read_to_string(&page).unwrap()] {
                let marks = ["FAILED: ", "country=us", "country=de", "country=jp", "11 rows"];
                assert!(marks.map(|mark| text.find(mark).unwrap()).is_sorted(), "{text}");
            }
        }
    }
}

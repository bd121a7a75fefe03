//! Tables show what was asked, and say how their numbers are to be read.

use super::{COMPARE, EVAL, THRESHOLD, assert_line_starts, column, line_of, on_rows, sheet};
use crate::command::{complaints, printed, run_on_text, squeezed};

/// A hundred rows whose scores go from 0 to 990. The top fifth is positive.
fn on_risk_scores(flags: &str) -> String {
    let rows = (0..100).map(|row| format!("{},{},{}\n", u8::from(row >= 80), 10 * row, ["a", "b"][row % 2]));
    let input = format!("y,risk,part\n{}", String::from_iter(rows));
    printed(&run_on_text(&format!("eval - --label y --score risk {flags}"), &input), 0).to_owned()
}

fn table(command: &str, flags: &str) -> String {
    printed(&on_rows(command, flags), 0).to_owned()
}

#[test]
fn the_default_threshold_is_shown_only_where_it_means_something() {
    let has_it = |text: String| text.contains("threshold 0.5");
    let of_risk = on_risk_scores("--by part");
    assert!(!of_risk.contains("logits") && !of_risk.contains("undefined") && !has_it(of_risk));
    assert!(has_it(on_risk_scores("--threshold 0.5")) && has_it(on_risk_scores("--require sensitivity>0")));
    assert!(on_risk_scores("--eps 1e-6").contains("--logits"));
    for command in [EVAL, COMPARE] {
        assert!(
            has_it(table(command, "")) && !has_it(table(command, "--at fpr<=0.2 --at fpr<=0.4 --by device"))
        );
    }
    assert!(!has_it(table(EVAL, "--at fpr<=0.2 --require at.0.recall>0 --require roc_auc>0")));
    assert!(has_it(table(COMPARE, "--at fpr<=0.2 --require delta.recall>0")));
}

#[test]
fn operating_points_have_their_conditions_intervals_and_slices() {
    let text = on_risk_scores(
        "--at fpr<=0.25 --at specificity>=1 --at precision>2 --cost-fp 2 --cost-fn 9 --by part",
    );
    assert_line_starts(
        &text,
        "Operating point Threshold Precision Recall Specificity FPR NPV LR+ LR- Cost TP FP FN TN",
    );
    assert_eq!(
        line_of(&text, "at.0"),
        "at.0: fpr<=0.25 600.0 0.500000 1.000000 0.750000 0.250000 1.000000 4.000000 0.000000 40 20 20 0 60"
    );
    assert_line_starts(&text, "No threshold meets precision>2.");
    assert_line_starts(
        &text,
        "part Rows Positives ROC AUC Prevalence at.0.precision at.0.recall at.0.cost at.1.",
    );
    assert_line_starts(&text, "a 50 10 1.000000 0.200000 0.500000 1.000000 20 1.000000");
    assert_line_starts(&on_risk_scores("--at fpr<=0.25 --at fpr<=0.5 --ci 0.9"), "90% low 0.3");
    assert_line_starts(
        &on_risk_scores("--at fpr<=0.25"),
        "At threshold 600.0, for fpr<=0.25 predicted positive",
    );
}

#[test]
fn deciles_are_a_gains_table() {
    let text = on_risk_scores("--at deciles");
    assert_line_starts(&text, "Deciles Threshold Share flagged Precision Recall Lift");
    assert_line_starts(&text, "top 10% 900.0 0.100000 1.000000 0.500000 5.000000");
    assert_line_starts(&text, "top 100% 0.0 1.000000 0.200000 1.000000 1.000000");
}

#[test]
fn several_scores_stand_side_by_side_before_any_slice() {
    let text = table(EVAL, "--score new --by device");
    let marks = [
        "Metric old new",
        "ROC AUC 0.800000 1.000000",
        "At threshold 0.5 old new",
        "TP 3 5",
        "old by device",
    ];
    let places =
        marks.map(|mark| squeezed(&text).iter().position(|line| line.starts_with(mark)).expect(mark));
    assert!(places.is_sorted(), "{text}");
    let text = table(THRESHOLD, "--score new --maximize f1");
    assert_line_starts(&text, "Score Threshold Precision Recall");
    assert_line_starts(&text, "new 0.7 1.000000 1.000000");
}

#[test]
fn slices_past_the_top_are_counted_and_their_failures_named() {
    let flags = "--score new --by country --min-rows 2 --sort ks:desc --top 1 --require-slices roc_auc>0.5 --title Weekly";
    let output = on_rows(EVAL, flags);
    let text = printed(&output, 1);
    let failure = "roc_auc>0.5 for old where country=us: the value is 0.25";
    assert!(text.starts_with(&format!("Weekly\n\nFAILED: 1 of 1 gate not met\n\n{failure}\n")), "{text}");
    assert_eq!(complaints(&output), format!("failed: {failure}\n"));
    assert_line_starts(text, "Hidden, and not judged: 1 slice with fewer than 2 rows.");
    assert_line_starts(text, "roc_auc>0.5 old FAIL on 1 of 3 slices");
    assert_line_starts(text, "roc_auc>0.5 new pass on 3 slices");
    assert_line_starts(text, "old by country: the first 1 of 3 slices; highest ks first");
    assert_line_starts(
        text,
        "country Rows Positives ks ROC AUC Avg prec. Log loss Norm. entropy Cal. ratio Prevalence",
    );
    assert_line_starts(&table(EVAL, "--by device --sort tn"), "desk 5 2 3 ");
}

#[test]
fn every_output_says_what_a_cell_counts() {
    for command in [EVAL, COMPARE, &format!("{THRESHOLD} --maximize f1")] {
        for (flags, sentence, word) in
            [("", "cells count rows", "rows"), ("--weight new", "cells are sums of the weight new", "weight")]
        {
            for format in ["table", "markdown"] {
                assert!(
                    table(command, &format!("{flags} --format {format}")).contains(sentence),
                    "{command}"
                );
            }
            assert_eq!(column(&sheet(&table(command, &format!("{flags} --format csv"))), "cells"), [word]);
        }
    }
    for (command, flags) in [(THRESHOLD, "--maximize recall --subject-to"), (EVAL, "--at")] {
        let text = table(command, &format!("--weight new {flags} predicted_positive<=3"));
        assert!(text.contains("predicted_positive<=3\", a cell is a sum of the weight new"), "{text}");
    }
}

#[test]
fn a_score_that_is_read_the_other_way_says_so() {
    assert_line_starts(&table(COMPARE, "--lower-is-positive old"), "Lower is positive for old: ");
    let rows = sheet(&table(EVAL, "--score new --lower-is-positive old --format csv"));
    assert_eq!(column(&rows, "lower_is_positive"), ["true", "false"]);
}

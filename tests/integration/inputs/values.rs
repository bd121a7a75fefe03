//! What names, labels, scores and missing values mean.

use super::{ROWS, assert_rows, csv, eval, text_of};
use crate::command::{assert_refused, complaints, json};

fn labelled(negative: &str, positive: &str) -> String {
    csv().replace("\n0,", &format!("\n{negative},")).replace("\n1,", &format!("\n{positive},"))
}

#[test]
fn an_exact_name_wins_and_a_wrong_one_lists_the_columns() {
    assert_rows(&eval(text_of("y,S,s\n", "Y,1,S\n"), &[]), &ROWS);
    assert_refused(&eval("y,Score,SCORE\n1,1,1\n", &["--score", "score"]), &["more than one column"]);
    assert_refused(&eval(csv(), &["--score", "p"]), &["no column \"p\"", "\"y\", \"s\""]);
}

#[test]
fn usual_labels_need_no_positive() {
    for (negative, positive) in [("0.0", "1.0"), ("-1", "1"), ("False", "TRUE"), ("f", "t"), ("No", "yes")] {
        assert_rows(&eval(labelled(negative, positive), &[]), &ROWS);
    }
}

#[test]
fn other_labels_need_one() {
    assert_refused(&eval(labelled("ham", "spam"), &[]), &["line 2", "--positive", "\"ham\", \"spam\""]);
    assert_rows(&eval(labelled("ham", "spam"), &["--positive", "spam"]), &ROWS);
    assert_rows(&eval(labelled("3", "2.0"), &["--positive", "2"]), &ROWS);
    let unseen = eval(labelled("ham", "spam"), &["--positive", "Spam"]);
    assert!(complaints(&unseen).contains("never occurs"));
}

#[test]
fn a_third_label_needs_one_vs_rest() {
    let text = csv() + "2,0.25\n";
    assert_refused(&eval(&text, &[]), &["line 8", "\"2\"", "--one-vs-rest"]);
    assert_rows(&eval(&text, &["--positive", "1", "--one-vs-rest"]), &[&ROWS[..], &[(0, 0.25)]].concat());
}

#[test]
fn missing_values_are_refused_or_dropped() {
    let words = ["", "NA", "N/A", "null", "None", "?", "\\N", "NaN"];
    let text = csv() + &words.map(|word| format!("{word},0.5\n1,{word}\n")).concat();
    assert_refused(&eval(&text, &[]), &["line 8, column \"y\"", "--missing drop"]);
    assert_eq!(assert_rows(&eval(&text, &["--missing", "drop"]), &ROWS)["rows_dropped"], 16);
}

#[test]
fn bad_numbers_are_never_dropped() {
    for (value, cause) in [("12%", "not a number"), ("9007199254740993", "2^53")] {
        let output = eval(format!("{}1,{value}\n", csv()), &["--missing", "drop"]);
        assert_refused(&output, &["dump, line 8, column \"s\"", value, cause]);
    }
}

#[test]
fn weights_are_finite_and_not_negative() {
    let text = text_of("y,s,w\n", "Y,S,2.5\n");
    assert_eq!(json(&eval(&text, &["--weight", "w"]))["results"][0]["thresholds"][0]["tp"], 5.0);
    for weight in ["-1", "inf"] {
        assert_refused(
            &eval(format!("{text}1,0.5,{weight}\n"), &["--weight", "w"]),
            &["line 8, column \"w\"", weight],
        );
    }
}

#[test]
fn lists_in_text() {
    for (head, line) in [
        ("y,s\n", "Y,\"[1, S]\"\n"),
        ("y,s\n", "Y,\"[nan, S]\"\n"),
        ("y,s\n", "Y,[1.   S ]\n"),
        ("", "{\"y\": Y, \"s\": [1, S]}\n"),
        ("", "{\"y\": Y, \"s\": {\"type\": 0, \"size\": 2, \"indices\": [1], \"values\": [S]}}\n"),
    ] {
        assert_rows(&eval(text_of(head, line), &["--score", "s[1]"]), &ROWS);
        assert_refused(&eval(text_of(head, line), &[]), &["'s[1]'"]);
    }
    assert_refused(&eval("y,s\n1,[0.1 ... 0.9]\n", &["--score", "s[2]"]), &["line 2", "no element 2"]);
}

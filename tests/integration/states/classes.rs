//! States merge only if they agree on which class is positive.

use super::eval;
use crate::command::{assert_refused, json};

/// Each side is its labels and its flags. The second is tried as a state, and as rows.
fn merged_positives(first: (&str, &str), second: (&str, &str)) -> [std::process::Output; 2] {
    let folder = tempfile::tempdir().unwrap();
    let text = |labels: &str| {
        format!("y,s\n{}", labels.split(' ').map(|label| format!("{label},0.5\n")).collect::<String>())
    };
    let on_rows = |(labels, flags): (&str, &str), more: &str| {
        eval(folder.path(), &format!("- --label y --score s {flags} {more}"), text(labels).as_bytes())
    };
    json(&on_rows(first, "--save-state first"));
    json(&on_rows(second, "--save-state second"));
    [eval(folder.path(), "second first", b""), on_rows(second, "first")]
}

#[test]
fn opposite_or_different_positive_classes_are_refused() {
    for (first, second) in [
        (("0 1", ""), ("0 1", "--positive 0")),
        (("true", "--positive false"), ("1.0", "")),
        (("yes no", "--positive no"), ("Yes No", "")),
        (("cat dog", "--positive cat"), ("fox hen", "--positive fox")),
        (("2 3 4 5 6 7 8 9 10 11 12 1", "--positive 12 --one-vs-rest"), ("1 0", "")),
    ] {
        for output in merged_positives(first, second) {
            assert_refused(&output, &["first", "positive"]);
        }
    }
}

#[test]
fn a_third_label_is_refused_across_states() {
    for (first, second) in [
        (("fraud ok", "--positive fraud"), ("fraud FRAUD", "--positive fraud")),
        (("fraud ok", "--positive fraud"), ("0 1", "")),
        (("0 1", ""), ("-1 0", "")),
    ] {
        for output in merged_positives(first, second) {
            assert_refused(&output, &["third class"]);
        }
    }
}

#[test]
fn other_spellings_of_the_same_classes_merge() {
    for (first, second) in [
        (("0 1", ""), ("false TRUE", "--positive 1.0")),
        (("0 1", ""), ("no yes", "")),
        (("legit", "--positive fraud"), ("fraud fraud", "--positive fraud")),
    ] {
        for output in merged_positives(first, second) {
            assert_eq!(json(&output)["results"][0]["positives"], 2);
        }
    }
}

#[test]
fn a_state_says_its_positive_class_and_refuses_another() {
    let folder = tempfile::tempdir().unwrap();
    json(&eval(folder.path(), "- --label y --score s --positive cat --save-state pets", b"y,s\ncat,0.5\n"));
    assert_eq!(json(&eval(folder.path(), "pets", b""))["run"]["positive"], "cat");
    assert_refused(&eval(folder.path(), "pets --positive dog", b""), &["pets", "\"cat\"", "\"dog\""]);
}

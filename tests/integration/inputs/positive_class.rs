//! A `--positive` that never occurs: an error where it must be mistyped, and else a warning.

use super::{assert_rows, eval, eval_in, folder_of};
use crate::command::{assert_refused, complaints};

#[test]
fn it_is_refused_beside_two_other_labels_even_in_two_files() {
    let folder = folder_of(&[("a", b"y,s\nfraud,0.5\n".into()), ("b", b"y,s\nlegit,0.5\n".into())]);
    let output = eval_in(folder.path(), &["a", "b", "--positive", "fruad"], b"");
    assert_refused(&output, &["fruad", "\"fraud\"", "\"legit\""]);
}

#[test]
fn it_is_refused_beside_itself_in_another_letter_case() {
    assert_refused(&eval("y,s\nFraud,0.5\n", &["--positive", "fraud"]), &["\"Fraud\"", "letter case"]);
    let many: String = (0..20).map(|class| format!("class{class},0.5\n")).collect();
    let output = eval(format!("y,s\n{many}Cat,0.5\n"), &["--positive", "cat", "--one-vs-rest"]);
    assert_refused(&output, &["\"Cat\"", "letter case"]);
}

#[test]
fn a_day_without_it_gets_a_warning() {
    for (rows, flags) in [("legit,0.5\nlegit,0.25", &[][..]), ("a,0.5\nb,0.25", &["--one-vs-rest"])] {
        let output = eval(format!("y,s\n{rows}\n"), &[&["--positive", "fraud"], flags].concat());
        assert_rows(&output, &[(0, 0.5), (0, 0.25)]);
        assert!(complaints(&output).contains("\"fraud\" never occurs"));
    }
}

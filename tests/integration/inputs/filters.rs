//! `--where`.

use std::process::Output;

use super::{ROWS, assert_rows, eval};
use crate::command::assert_refused;
use crate::paths::input_fixture;

/// The first two rows get the value `first` in a column `x`, and the others `rest`.
fn filtered(first: &str, rest: &str, condition: &str) -> Output {
    let lines = ROWS
        .iter()
        .enumerate()
        .map(|(row, (label, score))| format!("{label}\t{score}\t{}\n", if row < 2 { first } else { rest }));
    eval(format!("y\ts\tx\n{}", lines.collect::<String>()), &["--where", condition])
}

#[test]
fn values_compare_by_meaning_not_by_spelling() {
    for (first, rest, condition) in [
        ("9", "10", "x > 9"),
        ("2", "1.0", "x=1"),
        ("9007199254740992", "9007199254740993", "x = 9007199254740993"),
        ("", "b", "x != a"),
        ("NA", "3", "x != 2"),
        ("DE", "NA", "x = NA"),
        ("a", "a and b=c", "x = 'a and b=c'"),
        ("False", "True", "x != 0"),
        ("0", "1", "x = true"),
        ("2024-01-01T12:00:00.000", "2024-01-01 13:00:00", "x > 2024-01-01 12:00"),
        ("2024-01-02 08:00:00+09:00", "2024-01-01 23:00:00-02", "x >= 2024-01-02"),
        ("2024/01/09", "2024/01/10", "x >= 2024-01-10"),
    ] {
        assert_rows(&filtered(first, rest, condition), &ROWS[2..]);
    }
}

#[test]
fn typed_columns() {
    for file in ["types.parquet", "types.arrow"].map(input_fixture) {
        for condition in ["day >= 2024-01-03", "time > 2024-01-02T09:00:00+09:00"] {
            assert_rows(&eval(&file, &["--where", condition, "--where", "day > 2023-12"]), &ROWS[2..]);
        }
        assert_rows(&eval(&file, &["--where", "category = no", "--where", "holed > 0"]), &[ROWS[0], ROWS[2]]);
        assert_refused(&eval(&file, &["--where", "day > 01/02/2024"]), &["01/02/2024", "year first"]);
    }
}

#[test]
fn int96_times_beyond_the_reach_of_nanoseconds() {
    let file = input_fixture("int96.parquet");
    assert_rows(&eval(&file, &["--where", "time >= 2024-01-01"]), &ROWS[2..]);
    assert_rows(&eval(&file, &["--where", "time > 2299-01-01"]), &ROWS[4..]);
    assert_rows(&eval(&file, &["--where", "time < 1601-01-01"]), &ROWS[..2]);
}

#[test]
fn doubtful_comparisons_are_refused() {
    assert_refused(&filtered("01/02/2024", "", "x > 2024-01-10"), &["line 2, column \"x\"", "01/02/2024"]);
    assert_refused(&filtered("20240102", "", "x > 2024-01-10"), &["20240102", "year first"]);
    assert_refused(&filtered("900", "1,200", "x > 5"), &["line 4", "thousands"]);
    assert_refused(&filtered("1", "2", "x < 1,000"), &["thousands"]);
    assert_refused(&filtered("1", "2", "x > 1 AND y = 1"), &["its own --where"]);
    assert_refused(&filtered("1", "2", "x => 1"), &["COLUMN OP VALUE"]);
    assert_refused(&filtered("1", "2", "x = 3"), &["none meets"]);
}

#[test]
fn rows_left_out_are_not_checked() {
    assert_rows(&eval("y,s,x\n7,high,a\n1,0.5,b\n", &["--where", "x=b"]), &[(1, 0.5)]);
}

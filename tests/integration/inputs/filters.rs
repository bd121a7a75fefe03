//! `--where`.

use std::process::Output;

use bineval_tests::paths::input_fixture;

use super::{ROWS, assert_rows, eval};
use crate::command::assert_refused;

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
        ("999", "1001", "x > 1_000"),
        ("1_23", "12_3", "x = 12_3"),
        ("seven", "7.0", "x = 7"),
        ("2024-01-02", "2024-01-01", "x <= 2024-01-01"),
        ("2024-01-01 23:59:59", "2024-01-02 00:00:01", "x >= 2024-01-02"),
        ("2024-01-01 09:00:00", "2024-01-01 00:00:00", "x <= 2024-01-01T00:00:00"),
        ("2023-12", "2024-01", "x >= 2024-01-01"),
        ("2011-12", "2012-13", "x > 2011-12"),
        ("NA", "2026-02-05", "x >= 2026-02"),
        ("2026-02-07 10:00 AM", "2026-02-08 10:00 AM", "x >= 2026-02-08"),
        ("b", "a,b", "x = a,b"),
        ("a,b", "b", "x != a,b"),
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
    for (cell, condition) in [
        ("unknown", "x >= 2026-02"),
        ("15/01/2026", "x < 2026-01"),
        ("2026-1", "x >= 2026-09"),
        ("2026-02-08 10:00 AM", "x != 2026-02-08"),
        ("2026-02-08 10:00 AM", "x < 2026-02-08T09:00:00"),
    ] {
        assert_refused(&filtered(cell, "", condition), &[cell, "year first"]);
    }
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

#[test]
fn lists_and_nulls() {
    for (first, rest, condition) in [
        ("US", "FR", "x in DE,FR"),
        ("FR", "US", "x not in DE, FR"),
        ("", "US", "x NOT IN DE,FR"),
        ("NA", "3", "x not in 1,2"),
        ("3", "2.0", "x in 1,2"),
        ("Paris", "Paris, TX", "x in \"Paris, TX\",Rome"),
        ("a", "say \"a=b\"", "x in \"say \"\"a=b\"\"\""),
        ("US", "DE", "x in ('DE', 'FR')"),
        ("2024-01-03", "2024/01/02", "x in [2024-01-01, 2024-01-02]"),
        ("DE", "", "x is null"),
        ("", "DE", "x is not null"),
        ("3", "NA", "x is null"),
    ] {
        assert_rows(&filtered(first, rest, condition), &ROWS[2..]);
    }
    assert_rows(&filtered("NA", "DE", "x is not null"), &ROWS);
    assert_rows(&filtered("a", "b", "x != 'a,b'"), &ROWS);
    assert_rows(&eval("y,s,time in queue\n0,0.5,1\n1,0.5,7\n", &["--where", "time in queue>5"]), &[(1, 0.5)]);
    assert_rows(
        &eval("y,s,time in queue\n0,0.5,1\n1,0.5,7\n", &["--where", "time in queue in 7"]),
        &[(1, 0.5)],
    );
    for malformed in ["x in", "x in a,,b", "x in \"a", "x in \"a\"b", "x in (0,10]", "x is", "is null"] {
        assert_refused(&filtered("a", "b", malformed), &["--where"]);
    }
}

#[test]
fn a_number_is_never_compared_with_text() {
    for (first, condition, words) in [
        ("5", "x > 1k", ["\"5\"", "\"1k\""]),
        ("0.5", "x < s", ["line 2", "another column"]),
        ("$5", "x >= 1", ["\"$5\"", "number"]),
        ("unknown", "x >= 2024-01-01", ["unknown", "year first"]),
        ("2024-01-01", "x > yesterday", ["yesterday", "year first"]),
        ("2024-01-01", "x > 2023", ["2023", "year first"]),
    ] {
        assert_refused(&filtered(first, "", condition), &[&["column \"x\""], &words[..]].concat());
    }
    for file in ["types.parquet", "types.arrow"].map(input_fixture) {
        for condition in ["s != 1k", "s in 0.5,high", "y != yes"] {
            assert_refused(&eval(&file, &["--where", condition]), &["cannot compare", "number"]);
        }
        assert_refused(&eval(&file, &["--where", "holed != null"]), &["is not null"]);
    }
}

#[test]
fn a_bare_date_or_month_is_not_set_against_a_later_time_in_it() {
    for operator in ["=", "!=", "<=", ">", "in"] {
        let output =
            filtered("2026-02-07 12:00:00", "2026-02-08 09:30:00", &format!("x {operator} 2026-02-08"));
        assert_refused(&output, &["line 4", "<2026-02-09", "2026-02-08T00:00:00"]);
    }
    assert_refused(&filtered("2026-01-31", "2026-02-08", "x <= 2026-02"), &["<2026-03-01"]);
    assert_rows(&filtered("2026-02-08 09:30:00", "2026-02-07 12:00:00", "x < 2026-02-08"), &ROWS[2..]);
}

#[test]
fn a_comma_that_no_row_has_is_taken_for_a_list() {
    assert_refused(&filtered("DE", "US", "x != DE,FR"), &["x not in DE,FR"]);
    assert_refused(&filtered("DE", "US", "x != 'DE','FR'"), &["not in"]);
    assert_refused(&filtered("1", "2", "x = 1,2"), &["x in 1,2"]);
    assert_refused(&eval(input_fixture("types.parquet"), &["--where", "y != 1,2,3"]), &["y not in 1,2,3"]);
    // The row that has it counts, even though another condition leaves it out.
    let rows = "y,s,x\n0,0.5,\"a,b\"\n1,0.5,c\n";
    assert_rows(&eval(rows, &["--where", "y = 1", "--where", "x != a,b"]), &[(1, 0.5)]);
}

#[test]
fn the_order_of_conditions_does_not_matter() {
    let rows = "y,s,kind,x\n0,0.5,word,high\n1,0.5,number,7\n";
    for [first, second] in [["kind = number", "x > 5"], ["x > 5", "kind = number"]] {
        assert_rows(&eval(rows, &["--where", first, "--where", second]), &[(1, 0.5)]);
    }
}

#[test]
fn a_word_that_may_be_null_or_a_value_is_refused() {
    let rows = format!("y,s,x\n{}1,0.5,DE\n", "0,0.5,NA\n".repeat(20_000));
    assert_refused(&eval(rows, &["--where", "x is not null"]), &["a value or null"]);
}

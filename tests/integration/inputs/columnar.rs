//! Parquet and Arrow, as other tools write them.

use bineval_tests::paths::input_fixture;

use super::{ROWS, assert_rows, eval};
use crate::command::assert_refused;

const TYPED: [&str; 2] = ["types.parquet", "types.arrow"];

#[test]
fn parquet_in_every_codec_and_from_every_writer() {
    for name in ["gzip", "brotli", "lz4", "zstd", "checksums", "polars", "fastparquet"] {
        assert_rows(&eval(input_fixture(&format!("{name}.parquet")), &[]), &ROWS);
    }
}

#[test]
fn parquet_delta_and_split_encodings() {
    let file = input_fixture("encodings.parquet");
    for label in ["y", "word", "plain_word"] {
        assert_rows(&eval(&file, &["--label", label]), &ROWS);
    }
    assert_refused(&eval(&file, &["--score", "decimal"]), &["column \"decimal\"", "encoding"]);
}

#[test]
fn arrow_compression_and_changing_dictionaries() {
    for name in ["lz4.arrow", "zstd.arrows", "dictionaries.arrows"] {
        assert_rows(&eval(input_fixture(name), &[]), &ROWS);
    }
}

#[test]
fn labels_and_scores_of_every_type() {
    for file in TYPED.map(input_fixture) {
        for label in ["y", "flag", "word", "category"] {
            assert_rows(&eval(&file, &["--label", label]), &ROWS);
        }
        for score in ["half", "decimal", "list[1]", "array[1]", "vector[1]"] {
            assert_rows(&eval(&file, &["--score", score]), &ROWS);
        }
    }
    assert_rows(&eval(input_fixture("types.parquet"), &["--score", "wide"]), &ROWS);
}

#[test]
fn unused_columns_may_be_of_any_type() {
    for name in ["duckdb.parquet", "odd.arrow", "odd-v4.arrow", "odd-v4.arrows"] {
        assert_rows(&eval(input_fixture(name), &[]), &ROWS);
    }
}

#[test]
fn a_column_that_cannot_be_used_is_named() {
    for file in TYPED.map(input_fixture) {
        assert_refused(&eval(&file, &["--score", "vector"]), &["'vector[1]'"]);
        assert_refused(&eval(&file, &["--score", "list[2]"]), &["row 1", "no element 2"]);
        assert_refused(&eval(&file, &["--score", "s[1]"]), &["takes no index"]);
        assert_refused(&eval(&file, &["--score", "day"]), &["2024-01-01 is not a number"]);
    }
    assert_refused(&eval(input_fixture("types.arrow"), &["--score", "wide"]), &["\"wide\"", "decimal256"]);
    assert_refused(&eval(input_fixture("odd.arrow"), &["--score", "view[1]"]), &["list view"]);
    assert_refused(&eval(input_fixture("odd.arrow"), &["--score", "unused"]), &["more than one column"]);
}

#[test]
fn a_null_is_refused_with_its_row_or_dropped() {
    for file in TYPED.map(input_fixture) {
        assert_refused(&eval(&file, &["--score", "holed"]), &["dump, row 5, column \"holed\"", "null"]);
        assert_rows(
            &eval(&file, &["--score", "holed", "--missing", "drop"]),
            &[&ROWS[..4], &ROWS[5..]].concat(),
        );
    }
}

#[test]
fn a_row_group_is_split_without_shifting_its_columns() {
    assert_rows(&eval(input_fixture("long.parquet"), &["--score", "vector[1]"]), &ROWS.repeat(300_000));
}

#[test]
fn an_empty_table_has_no_rows() {
    assert_refused(&eval(input_fixture("empty.parquet"), &[]), &["no rows"]);
}

//! Delimited text in its dialects, NDJSON, and compression.

use super::{ROWS, assert_rows, csv, eval, gzip, ndjson, text_of, zstd};
use crate::command::assert_refused;

#[test]
fn dialects() {
    for (head, line) in [
        ("y\ts\n", "Y\tS\n"),
        ("y|s\r\n", "Y|S\r\n"),
        ("y;s\r", "Y;S\r"),
        ("  y   s\n", "  Y   S \n"),
        ("\u{feff} Y , S \n", " Y , S \n"),
        ("y,s,\n", "Y,S,\n"),
        ("\"\",\"y\",\"s\"\n", "\"a,\n\"\"b\"\"\",\"Y\",\"S\"\n"),
        ("Scores, by model\n# y and s\n\ny,s\n", "Y,S\n,\n  \n"),
        ("# y s\n", "Y S\n"),
        ("size,y,s\n", "5\" disk,Y,S\n"),
    ] {
        assert_rows(&eval(text_of(head, line), &[]), &ROWS);
    }
}

#[test]
fn no_header() {
    let flags = ["--no-header", "--label", "2", "--score", "1"];
    assert_rows(&eval(text_of("", "S,Y\n"), &flags), &ROWS);
    assert_rows(&eval(text_of("", "S:Y\n"), &[&flags[..], &["--separator", ":"]].concat()), &ROWS);
}

#[test]
fn decimal_commas_are_read_unless_they_may_mark_thousands() {
    for (head, line) in [("y;s\n", "Y;S\n"), ("y,s\n", "Y,\"S\"\n")] {
        assert_rows(&eval(text_of(head, line).replace('.', ","), &[]), &ROWS);
    }
    assert_refused(&eval("y,s\n0,0.5\n1,\"1,200\"\n", &[]), &["line 3", "\"1,200\"", "thousands"]);
}

#[test]
fn utf16_and_foreign_bytes() {
    let marked = format!("\u{feff}{}", csv());
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_rows(&eval(marked.encode_utf16().flat_map(order).collect::<Vec<_>>(), &[]), &ROWS);
    }
    let latin: Vec<_> =
        text_of("y,s,city\n", "Y,S,Köln\n").chars().map(|letter| u8::try_from(letter).unwrap()).collect();
    assert_rows(&eval(latin, &[]), &ROWS);
}

#[test]
fn a_malformed_row_is_refused_with_its_line() {
    assert_refused(&eval("y,s\n0,0.5\n1,0,73\n", &[]), &["dump, line 3", "3 fields, not 2"]);
    assert_refused(&eval("y,s,unused\n0,0.5,a\n1,0.7\n", &[]), &["line 3", "2 fields, not 3"]);
    assert_refused(&eval("y,s,t\n0,0.5,\"a\n1,0.7,\"b\n", &[]), &["line 2", "quote"]);
    assert_refused(&eval(csv().repeat(2), &[]), &["line 8", "header is repeated"]);
    assert_refused(&eval(format!("1,0.5\n{}", csv()), &[]), &["line 1", "above the header"]);
}

#[test]
fn ndjson_in_any_key_order() {
    assert_rows(&eval(ndjson(), &[]), &ROWS);
    assert_rows(
        &eval(text_of("\n", "{\"other\": [NaN, {\"y\": 7}], \"s\": \"S\", \"y\": Y}\r\n"), &[]),
        &ROWS,
    );
    assert_rows(&eval(format!("{{\"y\": 1}}\n{}", ndjson()), &["--missing", "drop"]), &ROWS);
}

#[test]
fn faulty_ndjson_is_refused() {
    assert_refused(&eval(ndjson() + "{\"y\": 1}\n", &[]), &["line 7, column \"s\"", "missing"]);
    assert_refused(&eval(ndjson() + "{\"y\": 1, \"s\": 0, \"s\": 1}\n", &[]), &["line 7", "twice"]);
    assert_refused(&eval(ndjson(), &["--score", "p", "--missing", "drop"]), &["no column \"p\""]);
}

#[test]
fn compressed_text_in_one_member_or_several() {
    for compress in [gzip, zstd] {
        assert_rows(&eval(compress(&csv()), &[]), &ROWS);
        assert_rows(&eval(compress(&ndjson()).repeat(2), &[]), &ROWS.repeat(2));
    }
}

#[test]
fn other_formats_are_named() {
    for (content, name) in
        [(&b""[..], "empty"), (b"\x80\x04\x95", "pickle"), (b"FEA1\0\0\0\0", "Feather version 1")]
    {
        assert_refused(&eval(content, &[]), &["dump", name]);
    }
}

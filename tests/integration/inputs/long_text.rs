//! Text that spans several of the blocks that threads parse apart.

use super::{ROWS, assert_rows, csv, eval, gzip, text_of};
use crate::command::assert_refused;

const BLOCK: usize = bineval_loader::TEXT_BLOCK_BYTES;

#[test]
fn a_block_may_end_at_any_byte_of_a_record() {
    for line_break in ["\n", "\r\n", "\r"] {
        let record = "0,0.5,\"a\n\"\",\"\n".replace('\n', line_break);
        let rest = text_of("", "Y,S,\"\n\"\n").replace('\n', line_break);
        let rows = [&[(0, 0.5); 2][..], &ROWS].concat();
        for shift in 0..=record.len() {
            let head = format!("y,s,t{line_break}0,0.5,");
            let padding = "x".repeat(BLOCK - head.len() - line_break.len() - shift);
            let text = [&head, &padding, line_break, &record, &rest].concat();
            assert_rows(&eval(&text, &[]), &rows);
            assert_refused(&eval(text + "1,high,", &[]), &["line 17,", "\"high\""]);
        }
    }
}

#[test]
fn the_first_of_many_faults_is_reported() {
    for (head, line, first) in [("y,s\n", "Y,S\n", 300_002), ("", "{\"y\":Y,\"s\":S}\n", 300_001)] {
        let good = head.to_owned() + &text_of("", line).repeat(50_000);
        assert_rows(&eval(&good, &[]), &ROWS.repeat(50_000));
        let bad = good + &line.replace('Y', "1").replace('S', "null").repeat(300_000);
        assert_refused(&eval(bad, &["--threads", "4"]), &[&format!("line {first},")]);
    }
}

#[test]
fn an_endless_line_or_quote_is_refused_at_the_limit() {
    for (start, filler) in [("1,", "0"), ("1,\"0.5\n", "0,0.5\n")] {
        let endless = gzip(&filler.repeat(BLOCK / filler.len())).repeat(1000);
        assert_refused(&eval([gzip(&(csv() + start)), endless].concat(), &[]), &["line 8", "64 MiB"]);
    }
}

#[test]
fn a_million_columns_are_refused() {
    assert_refused(&eval("y,s".to_owned() + &",".repeat(1_000_000), &[]), &["line 1", "million fields"]);
}

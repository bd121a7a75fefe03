//! What each command prints in each format. The numbers themselves are tested against the oracle elsewhere.

mod commands;
mod differences;
mod files;
mod gates;
mod library;
mod long_markdown;
mod questions;
mod run;
mod sheets;
mod tables;
mod threads;
mod trackers;
mod unit;
mod users_text;

use std::collections::HashMap;
use std::process::Output;

use crate::command::{run_on_text, squeezed};

/// `old` has a ROC AUC of 0.75 in `de` and 0.25 in `us`, and `new` is perfect. `jp` has one class.
const ROWS: &str = "y,old,new,country,device,user
1,0.9,0.9,de,phone,a
0,0.6,0.2,de,phone,a
1,0.4,0.8,de,desk,b
0,0.1,0.1,de,desk,b
1,0.2,0.7,us,phone,c
0,0.8,0.3,us,phone,c
1,0.7,0.95,us,desk,d
0,0.3,0.15,us,desk,d
0,0.05,0.05,jp,desk,e
1,0.85,0.85,,phone,f
0,0.15,0.25,,phone,f
";
const EVAL: &str = "eval - --label y --score old";
const COMPARE: &str = "compare - --label y --baseline old --candidate new";
const THRESHOLD: &str = "threshold - --label y --score old";
const CURVE: &str = "curve roc - --label y --score old";
const FORMATS: [&str; 4] = ["table", "json", "csv", "markdown"];

fn on_rows(command: &str, flags: &str) -> Output {
    run_on_text(&format!("{command} {flags}"), ROWS)
}

#[track_caller]
fn assert_line_starts(text: &str, start: &str) {
    assert!(
        squeezed(text).iter().any(|line| line.starts_with(start)),
        "no line starts {start:?} in:\n{text}"
    );
}

#[track_caller]
fn line_of(text: &str, start: &str) -> String {
    let line = squeezed(text).into_iter().find(|line| line.starts_with(start));
    line.unwrap_or_else(|| panic!("no line starts {start:?} in:\n{text}"))
}

type Row = HashMap<String, String>;

/// The reader refuses rows of unequal length.
fn sheet(text: &str) -> Vec<Row> {
    csv::Reader::from_reader(text.as_bytes()).deserialize().map(Result::unwrap).collect()
}

fn column<'a>(rows: &'a [Row], name: &str) -> Vec<&'a str> {
    rows.iter().map(|row| row[name].as_str()).collect()
}

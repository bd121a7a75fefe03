//! Reading files: each kind gives the right rows, or a message that names the cause.

mod bands;
mod changing_files;
mod columnar;
mod corrupt;
mod derived;
mod discovery;
mod error_kinds;
mod filters;
mod long_text;
mod many_files;
mod periods;
mod positive_class;
mod simple_records;
mod table_logs;
mod text;
mod values;

use std::io::Write;
use std::path::Path;
use std::process::Output;

use serde_json::Value;

use crate::command::{json, run};

/// The rows of every fixture, and of most text here. Any sum of their squared errors is exact.
const ROWS: [(u8, f64); 6] = [(0, 0.125), (1, 0.875), (0, 0.5), (1, 0.375), (1, 0.75), (0, 0.0)];

/// `head`, then `line` for each row with its label and score in place of `Y` and `S`.
fn text_of(head: &str, line: &str) -> String {
    let lines =
        ROWS.map(|(label, score)| line.replace('Y', &label.to_string()).replace('S', &score.to_string()));
    head.to_owned() + &lines.concat()
}

fn csv() -> String {
    text_of("y,s\n", "Y,S\n")
}

fn ndjson() -> String {
    text_of("", "{\"y\": Y, \"s\": S}\n")
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

fn zstd(text: &str) -> Vec<u8> {
    zstd::encode_all(text.as_bytes(), 1).unwrap()
}

/// The label is `y` and the score `s`, unless `arguments` name others.
fn eval_in(folder: &Path, arguments: &[&str], input: &[u8]) -> Output {
    let defaults =
        [["--label", "y"], ["--score", "s"]].into_iter().filter(|[flag, _]| !arguments.contains(flag));
    let all: Vec<_> = ["eval", "--format", "json"]
        .into_iter()
        .chain(arguments.iter().copied())
        .chain(defaults.flatten())
        .collect();
    run(folder, &all, input)
}

/// Evaluates a file called `dump`, whose name says nothing of its format.
fn eval(content: impl AsRef<[u8]>, flags: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("dump"), content).unwrap();
    eval_in(folder.path(), &[&["dump"], flags].concat(), b"")
}

/// The Brier score shows that each label met its own score.
#[track_caller]
fn assert_rows(output: &Output, rows: &[(u8, f64)]) -> Value {
    let report = json(output);
    let result = &report["results"][0];
    assert_eq!(result["rows"], rows.len());
    assert_eq!(result["positives"], rows.iter().filter(|(label, _)| *label == 1).count());
    let errors: f64 = rows.iter().map(|&(label, score)| (f64::from(label) - score).powi(2)).sum();
    let brier = result["metrics"]["brier"].as_f64().unwrap();
    assert!((brier - errors / rows.len() as f64).abs() < 1e-12, "the Brier score is {brier}");
    report
}

fn folder_of(files: &[(&str, Vec<u8>)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, content) in files {
        let path = folder.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, content).unwrap();
    }
    folder
}

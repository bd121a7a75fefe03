//! The binary as people and scripts meet it: what it writes, what it prints and how it exits.

mod config;
mod eval;
mod generate;
#[cfg(target_os = "linux")]
mod machine;
mod usage;

use std::path::Path;

use serde_json::Value;

use crate::command::{complaints, json, printed, run_line};

/// Standard output of a run that succeeds without a complaint.
#[track_caller]
fn quietly_printed(folder: &Path, line: &str, input: &str) -> String {
    let output = run_line(folder, line, input.as_bytes());
    assert_eq!(complaints(&output), "", "{line}");
    printed(&output, 0).to_owned()
}

fn generated_report(folder: &Path, file: &str, flags: &str) -> Value {
    json(&run_line(folder, &format!("eval {file} --label label --score score --format json {flags}"), b""))
}

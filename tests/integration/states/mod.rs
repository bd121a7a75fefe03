//! Saved states and spilling: neither changes the answer, and neither leaves anything behind.

mod classes;
mod commands;
mod corrupt;
mod fixtures;
mod many_scores;
mod merged_options;
mod mismatches;
mod repeats;
#[cfg(unix)]
mod replacing;
mod slicings;
#[cfg(unix)]
mod spill_folder;

use std::path::Path;
use std::process::Output;

use bineval_oracle::Settings;
use bineval_tests::check::{expected, reloaded, saved};
use bineval_tests::data::Rows;

use crate::command::{json, run_line};

/// The label is `y`, the score `s` and the weight `w`. A second score `t` is `1 - s`.
fn csv(rows: &Rows) -> String {
    let lines = rows.for_oracle().into_iter().map(|row| {
        format!("{},{:?},{:?},{:?}\n", row.label, row.score, 1.0 - row.score, row.weight.unwrap_or(1.0))
    });
    std::iter::once("y,s,t,w\n".to_owned()).chain(lines).collect()
}

/// The rows as column `t` of [`csv`] scores them.
fn flipped(rows: &Rows) -> Rows {
    Rows { scores: rows.scores.iter().map(|score| 1.0 - score).collect(), ..rows.clone() }
}

fn eval(folder: &Path, arguments: &str, input: &[u8]) -> Output {
    run_line(folder, &format!("eval --format json {arguments}"), input)
}

/// Holds each score's result against the oracle's for its rows.
#[track_caller]
fn assert_results(output: &Output, scores: &[&[Rows]]) {
    let report = json(output);
    assert_eq!(report["results"].as_array().unwrap().len(), scores.len());
    for (index, batches) in scores.iter().enumerate() {
        assert_eq!(expected(batches, &Settings::default()).compare(&report["results"][index]), Ok(()));
    }
}

/// Hidden files too, in order.
fn names_in(folder: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

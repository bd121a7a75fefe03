//! The page of `--html` and the picture of `curve --plot`.

mod browser;
mod content;
mod controls;
mod differences;
mod figure;
mod files;
mod layout;
mod opening;
mod periods;
mod pictures;
mod points;

use std::fmt::Write;
use std::fs;
use std::process::Output;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::command::{complaints, run, words};

/// Markup, a template, a terminal code and a character that XML forbids.
const HOSTILE: &str = "</script><img src=x onerror=boom()>'&amp;{{7*7}}\u{1b}\u{ffff}";
const HOSTILE_SHOWN: &str = "</script><img src=x onerror=boom()>'&amp;{{7*7}}\\u{1b}\u{fffd}";

struct Row {
    label: bool,
    /// A weaker score and a stronger one.
    scores: [f64; 2],
}

fn rows(count: usize) -> Vec<Row> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(6);
    let row = |_| {
        let (chance, noise): (f64, f64) = (random.random(), random.random());
        Row { label: random.random::<f64>() < chance, scores: [f64::midpoint(chance, noise), chance] }
    };
    (0..count).map(row).collect()
}

/// The columns are `y`, `old`, `new`, and `group`, which is a function of the row's index.
fn csv(rows: &[Row], group: impl Fn(usize) -> String) -> String {
    let mut text = "y,old,new,group\n".to_owned();
    for (index, Row { label, scores: [old, new] }) in rows.iter().enumerate() {
        writeln!(text, "{label},{old},{new},{}", group(index)).unwrap();
    }
    text
}

/// Runs a command on `input`, and returns the file that it drew as well. `flags` are split at spaces.
#[track_caller]
fn draw(command: &str, flags: &str, more_flags: &[&str], input: &str) -> (String, Output) {
    let folder = tempfile::tempdir().unwrap();
    let target = if command.starts_with("curve") { ["--plot", "out.svg"] } else { ["--html", "out.html"] };
    let line = format!("{command} - --label y {flags}");
    let arguments: Vec<_> =
        words(&line).into_iter().chain(more_flags.iter().copied()).chain(target).collect();
    let output = run(folder.path(), &arguments, input.as_bytes());
    let drawn = fs::read_to_string(folder.path().join(target[1]));
    (drawn.unwrap_or_else(|_| panic!("{}", complaints(&output))), output)
}

/// The Monday that is `index` weeks after the first.
fn week(index: usize) -> String {
    (chrono::NaiveDate::from_ymd_opt(2026, 2, 2).unwrap() + chrono::Days::new(7 * index as u64)).to_string()
}

/// What lies between the first `start` and the next `end`.
#[track_caller]
fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let found = text.split_once(start).and_then(|(_, rest)| rest.split_once(end));
    found.unwrap_or_else(|| panic!("there is no {start}")).0
}

fn section<'a>(page: &'a str, id: &str) -> &'a str {
    between(page, &format!("<section id=\"{id}\""), "</section>")
}

/// The values of an attribute on each `tag` of one colour.
fn attributes<'a>(svg: &'a str, tag: &str, colour: &str, name: &str) -> Vec<&'a str> {
    let elements = svg.lines().filter(|line| line.starts_with(tag) && line.contains(colour));
    let value = |line: &'a str| line.split(&format!(" {name}=\"")).nth(1)?.split('"').next();
    elements.filter_map(value).collect()
}

fn number(text: &serde_json::Value) -> f64 {
    text.as_str().unwrap().replace(',', "").parse().unwrap()
}

//! A nightly job: evaluates today's predictions, adds them to a running total, and fails if the model slips.
//!
//! `cargo run --release --example batch_job -- datasets/payments.csv total.state`

use std::path::PathBuf;
use std::process::ExitCode;

use bineval::{Evaluation, Files, Metric, Options};

fn main() -> Result<ExitCode, Box<dyn std::error::Error>> {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(Into::into).collect();
    let [predictions, total] = &paths[..] else { return Err("usage: batch_job PREDICTIONS STATE".into()) };

    // Today's rows are read once. Their state stands for them afterwards.
    let today = total.with_extension("today");
    let files = Files::new([predictions]).label("fraud").score("new").by(["channel"]).save_state(&today);
    let report = bineval::evaluate_files(&files, &Options::new().require("roc_auc >= 0.8"))?;
    report.results.iter().for_each(|result| show("today", result));

    let states = Files::new([&today, total].into_iter().filter(|state| state.exists())).save_state(total);
    show("so far", &bineval::evaluate_files(&states, &Options::new())?.results[0]);
    std::fs::remove_file(today)?;

    Ok(if report.passed == Some(true) { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn show(period: &str, result: &Evaluation) {
    let channel = result.slice.values().next().map_or("all", |(_, value)| value.unwrap_or("unknown"));
    let auc = result.metric(Metric::RocAuc).map_or("undefined".to_owned(), |auc| format!("{auc:.6}"));
    println!("{period}, {channel:?}: {} rows, ROC AUC {auc}", result.rows);
}

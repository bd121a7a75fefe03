//! For the Python package, whose keywords are the command's flags and whose reports look like its own.

use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use anyhow::{Result, anyhow, ensure};
use bineval::{Comparison, Files, Options, Report};
use clap::Parser;

use crate::eval::Eval;
use crate::output::{self, Printable};
use crate::plots::{compare_page, eval_page};

/// The flags of `eval`. A comparison is of the first score with the second.
#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
pub struct Query {
    #[command(flatten)]
    eval: Eval,
    #[arg(long)]
    curves: bool,
}

impl Query {
    pub fn new(arguments: Vec<OsString>) -> Result<Self> {
        Self::try_parse_from(arguments).map_err(|error| {
            let text = error.to_string();
            let complaint = text.trim_start_matches("error: ").split("\n\n").next().unwrap_or_default();
            anyhow!("{}", complaint.lines().map(str::trim).collect::<Vec<_>>().join(" "))
        })
    }

    pub fn files(&self) -> Files {
        self.eval.files()
    }

    pub fn options(&self) -> Options {
        let options = self.eval.options();
        if self.curves { options.plots(true) } else { options }
    }

    pub fn evaluate(&self, files: Files, stop: Arc<AtomicBool>) -> Result<Report> {
        self.answer(files, stop, bineval::evaluate_files, eval_page)
    }

    pub fn compare(&self, files: Files, stop: Arc<AtomicBool>) -> Result<Report<Comparison>> {
        self.answer(files, stop, bineval::compare_files, compare_page)
    }

    fn answer<T>(
        &self,
        files: Files,
        stop: Arc<AtomicBool>,
        read: fn(&Files, &Options) -> Result<Report<T>, bineval::Error>,
        draw: fn(&Report<T>) -> Result<String>,
    ) -> Result<Report<T>> {
        let read_unless_stopped = || -> Result<Report<T>> {
            let report = read(&files.until(stop.clone()), &self.options())?;
            ensure!(!stop.load(Relaxed), "the run was stopped");
            Ok(report)
        };
        self.eval.read_and_draw(read_unless_stopped, draw)
    }
}

/// A report, written out for programs, for a terminal and for a notebook.
pub struct Shown {
    pub json: String,
    pub text: String,
    pub html: String,
}

impl Shown {
    pub fn evaluations(report: &Report) -> Result<Self> {
        Self::new(report)
    }

    pub fn comparisons(report: &Report<Comparison>) -> Result<Self> {
        Self::new(report)
    }

    fn new(report: &impl Printable) -> Result<Self> {
        let (blocks, mut text, mut html) = (report.blocks(), Vec::new(), Vec::new());
        output::terminal::write(&blocks, &mut text)?;
        output::html::write(&blocks, &mut html)?;
        Ok(Self { json: serde_json::to_string(report)?, text: text.try_into()?, html: html.try_into()? })
    }
}

//! A progress bar on standard error. indicatif draws it only on a terminal.

use std::sync::Arc;
use std::time::Duration;

use bineval_engine::RunContext;
use indicatif::{HumanCount, ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

/// A run shorter than this shows no bar at all.
const DELAY: Duration = Duration::from_millis(200);

/// It is cleared when dropped.
pub(crate) struct Bar(ProgressBar);

impl Bar {
    pub(crate) fn new() -> Self {
        let rate = |state: &ProgressState, output: &mut dyn std::fmt::Write| {
            let per_second = state.pos() as f64 / state.elapsed().as_secs_f64();
            let _ = write!(output, "{} rows, {:.1}M rows/s", HumanCount(state.pos()), per_second / 1e6);
        };
        let style = ProgressStyle::with_template("{bar:30} {rate}")
            .expect("the template is valid")
            .with_key("rate", rate);
        Self(ProgressBar::no_length().with_style(style).with_finish(ProgressFinish::AndClear))
    }

    /// A context that shows a run's progress, until it is dropped.
    pub(crate) fn context() -> RunContext {
        let bar = Self::new();
        let on_progress = move |progress: bineval_model::Progress| bar.show(progress.rows, progress.share);
        RunContext { on_progress: Some(Arc::new(on_progress)), ..RunContext::default() }
    }

    pub(crate) fn show(&self, rows: u64, share: Option<f64>) {
        if self.0.elapsed() >= DELAY {
            self.0.update(|state| {
                state.set_pos(rows.max(state.pos()));
                #[expect(clippy::cast_possible_truncation, reason = "the total is an estimate")]
                share
                    .filter(|&share| share > 0.0)
                    .inspect(|share| state.set_len((rows as f64 / share) as u64));
            });
        }
    }
}

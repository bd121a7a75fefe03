//! Evaluation of files: the loader feeds a backend, and neither knows of the other.

mod choice;
mod columns;
mod curve;
#[doc(hidden)]
pub mod distributed;
mod embedded;
mod intake;
mod metrics;
mod read;
mod report;
mod saving;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use bineval_loader::Request;

pub use self::choice::{Choice, Goal, find_thresholds};
pub use self::curve::{Curve, trace_curves};
pub use self::metrics::{compare_files, evaluate_files};
pub use self::report::{Report, Run};
pub(crate) use self::saving::StateFile;
use crate::Options;

/// Which files to read, and what their columns mean. The methods follow the command's flags.
#[derive(Clone, Default)]
#[must_use]
pub struct Files {
    pub(crate) request: Request,
    pub(crate) max_slices: Option<usize>,
    pub(crate) state_path: Option<PathBuf>,
    pub(crate) on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

/// How far a read has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The rows counted so far.
    pub rows: u64,
    /// An estimate of the share of the input that has been read, or `None` for a pipe.
    pub share: Option<f64>,
}

impl Files {
    /// Each input is a file, a folder, a glob, a saved state, or `-` for standard input.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let request = Request { inputs: inputs.into_iter().map(Into::into).collect(), ..Request::default() };
        Self { request, ..Self::default() }
    }

    /// The column of labels. Data files need it.
    pub fn label(mut self, column: impl Into<String>) -> Self {
        self.request.label = Some(column.into());
        self
    }

    /// Adds a column of scores, or an element of one such as `proba[1]`. Data files need at least one.
    pub fn score(mut self, column: impl Into<String>) -> Self {
        self.request.scores.push(column.into());
        self
    }

    /// The column of row weights.
    pub fn weight(mut self, column: impl Into<String>) -> Self {
        self.request.weight = Some(column.into());
        self
    }

    /// The label of the positive class, where it is not 1, true, t or yes.
    pub fn positive(mut self, label: impl Into<String>) -> Self {
        self.request.positive = Some(label.into());
        self
    }

    /// Whether every label but the positive one is negative. Otherwise a third label is an error.
    pub fn one_vs_rest(mut self, one_vs_rest: bool) -> Self {
        self.request.one_vs_rest = one_vs_rest;
        self
    }

    /// Whether a row with a missing label, score or weight is left out. Otherwise it is an error.
    pub fn drop_missing(mut self, drop: bool) -> Self {
        self.request.drop_missing = drop;
        self
    }

    /// Keeps only the rows that meet a condition such as `age >= 18`, `country in DE,FR` or `city is null`, as `--where` does.
    pub fn filter(mut self, condition: impl Into<String>) -> Self {
        self.request.filters.push(condition.into());
        self
    }

    /// Adds a slicing: a result for each combination of values in these columns.
    pub fn by(mut self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.request.slicings.push(columns.into_iter().map(Into::into).collect());
        self
    }

    /// More slices than this are an error. The default is 100,000.
    pub fn max_slices(mut self, most: usize) -> Self {
        self.max_slices = Some(most);
        self
    }

    /// Adds the mean of the ROC AUC of each group by this column, such as a user or a query.
    pub fn gauc(mut self, column: impl Into<String>) -> Self {
        self.request.user = Some(column.into());
        self
    }

    /// Whether delimited text lacks a header. Its columns are then named `1`, `2` and so on.
    pub fn no_header(mut self, no_header: bool) -> Self {
        self.request.no_header = no_header;
        self
    }

    /// The ASCII character between the fields of delimited text, where the header cannot show it.
    pub fn separator(mut self, separator: u8) -> Self {
        self.request.separator = Some(separator);
        self
    }

    /// Whether the files of a Delta, Iceberg, Hudi or Spark streaming table are read as they lie,
    /// with any that its log has replaced. Otherwise they are an error.
    pub fn ignore_table_log(mut self, ignore: bool) -> Self {
        self.request.ignore_table_log = ignore;
        self
    }

    /// Saves the state of all the inputs here, whole or not at all. It may replace a state, even
    /// one of the inputs, but no other kind of file, and none that another run writes in the meantime.
    pub fn save_state(mut self, path: impl Into<PathBuf>) -> Self {
        self.state_path = Some(path.into());
        self
    }

    /// Calls `report` after each batch of rows, from any of the working threads.
    pub fn on_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(report));
        self
    }

    /// With what the loader needs of `options`.
    fn request_under(&self, options: &Options) -> Request {
        Request {
            allow_repeats: options.allow_repeats,
            spill_dir: options.spill_dir.clone(),
            ..self.request.clone()
        }
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Files").field("inputs", &self.request.inputs).finish_non_exhaustive()
    }
}

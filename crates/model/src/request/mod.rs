//! What is asked of bineval, as one plain value. The shell, Rust, Python and Spark each only build one.
//!
//! A field's serialized name is its keyword in Python, and with dashes its flag. The method that sets it in
//! Rust stands below it. Inputs, progress and cancellation go beside a request.

mod columns;
mod goal;
mod question;
mod resources;
mod slicing;
mod storage_options;
pub mod values;

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub use self::columns::{Columns, Missing, Unmatched};
pub use self::goal::Goal;
pub use self::question::{EceBinning, GaucWeight, Question, WeightKind};
pub use self::resources::{Backend, Method, Resources};
pub use self::storage_options::StorageOptions;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Request {
    #[serde(flatten)]
    pub columns: Columns,
    #[serde(flatten)]
    pub question: Question,
    #[serde(flatten)]
    pub resources: Resources,
}

impl Request {
    /// For rows in memory, which have no columns to name.
    pub fn of_options(options: &Options) -> Self {
        let Options { question, resources } = options.clone();
        Self { columns: Columns::default(), question, resources }
    }

    /// The column of the independent units, if there are intervals and those are not rows.
    pub fn cluster(&self) -> Option<&str> {
        let of_gauc = self.columns.gauc.as_deref().filter(|_| self.question.confidence.is_some());
        self.columns.cluster.as_deref().or(of_gauc)
    }

    pub fn of_files(files: &Files, options: &Options) -> (Self, Inputs) {
        (Self { columns: files.columns.clone(), ..Self::of_options(options) }, files.inputs.clone())
    }
}

/// What to compute. A value out of range is an error from the call that the options are given to.
///
/// ```
/// # use bineval_model as bineval;
/// let options = bineval::Options::new().threshold(0.2).threshold(0.5).beta(2.0);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    question: Question,
    resources: Resources,
}

impl Options {
    /// Probabilities, a threshold of 0.5, and every core.
    pub fn new() -> Self {
        Self::default()
    }
}

/// Which files to read, and what their columns mean. The methods follow the command's flags.
#[derive(Clone, Default)]
#[must_use]
pub struct Files {
    columns: Columns,
    inputs: Inputs,
}

/// What [`Files`] holds beside its part of the request.
#[derive(Clone, Default)]
pub struct Inputs {
    pub paths: Vec<PathBuf>,
    pub on_progress: Option<OnProgress>,
}

pub type OnProgress = Arc<dyn Fn(Progress) + Send + Sync>;

/// How far a read has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress {
    /// The rows counted so far.
    pub rows: u64,
    /// An estimate of the share of the input that has been read, or `None` for a pipe.
    pub share: Option<f64>,
}

pub fn progress(rows: u64, share: Option<f64>) -> Progress {
    Progress { rows, share }
}

impl Files {
    /// Each input is a file, a folder, a glob, a saved state, or `-` for standard input.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let paths = inputs.into_iter().map(Into::into).collect();
        Self { columns: Columns::default(), inputs: Inputs { paths, on_progress: None } }
    }

    /// Calls `report` after each batch of rows, from any of the working threads.
    pub fn on_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.inputs.on_progress = Some(Arc::new(report));
        self
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inputs = Vec::from_iter(self.inputs.paths.iter().map(|path| crate::location::shown(path)));
        formatter.debug_struct("Files").field("inputs", &inputs).finish_non_exhaustive()
    }
}

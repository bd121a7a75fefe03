//! Evaluation of files: the loader feeds a backend, and neither knows of the other.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use bineval_loader::Request;

use crate::intake::Intake;
use crate::resources::Resources;
use crate::saving::StateFile;
use crate::{Error, Options, Report};

/// Which files to read, and what their columns mean. Each method is the flag of the same name.
#[derive(Clone, Default)]
#[must_use]
pub struct Files {
    pub(crate) request: Request,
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

    /// Keeps only the rows that meet a condition such as `age >= 18`, as `--where` does.
    pub fn filter(mut self, condition: impl Into<String>) -> Self {
        self.request.filters.push(condition.into());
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

    /// Saves the state of all the inputs here, whole or not at all. It may replace a state, even
    /// one of the inputs, but no other kind of file.
    pub fn save_state(mut self, path: impl Into<PathBuf>) -> Self {
        self.state_path = Some(path.into());
        self
    }

    /// Calls `report` after each batch of rows, from any of the working threads.
    pub fn on_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.on_progress = Some(Arc::new(report));
        self
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Files").field("inputs", &self.request.inputs).finish_non_exhaustive()
    }
}

/// Every metric of each score column, from one streaming read of the files.
///
/// ```
/// use bineval::{Files, Metric, Options};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("predictions.csv");
/// std::fs::write(&path, "clicked,pctr\n0,0.1\n0,0.4\n1,0.35\n1,0.8\n")?;
///
/// let files = Files::new([path]).label("clicked").score("pctr");
/// let report = bineval::evaluate_files(&files, &Options::new())?;
/// assert_eq!(report.results[0].metric(Metric::RocAuc), Some(0.75));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn evaluate_files(files: &Files, options: &Options) -> Result<Report, Error> {
    let resources = Resources::new(options, files.request.scores.len())?;
    resources.run(|| read_and_evaluate(files, options, &resources))
}

fn read_and_evaluate(files: &Files, options: &Options, resources: &Resources) -> Result<Report, Error> {
    let begin = |path| StateFile::begin(path, &files.request.inputs);
    let state_file = files.state_path.as_deref().map(begin).transpose()?;
    let intake = Intake::new(files, options, resources)?;
    let summary = bineval_loader::load(&files.request, &intake).map_err(Error::new)?;
    let state_warnings = intake.warnings();
    let (columns, dropped_earlier) = intake.finish();
    let mut columns = columns.ok_or_else(|| no_rows(&files.request, summary.rows_dropped))?;
    columns.head.rows_dropped = summary.rows_dropped + dropped_earlier;
    let results = columns.evaluate()?;

    // Saved last, so that a run that fails can be repeated without counting its inputs twice.
    if let Some(state_file) = state_file {
        state_file.finish(&mut columns, resources)?;
    }
    let software = resources.adapter().filter(|&(_, is_software)| is_software);
    let software =
        software.map(|(name, _)| format!("the adapter {name} is software, so --backend cpu is faster"));
    Ok(Report {
        backend: options.backend,
        method: columns.options.chosen_method(),
        adapter: resources.adapter().map(|(name, _)| name.to_owned()),
        files: summary.files,
        rows: results[0].rows,
        rows_dropped: columns.head.rows_dropped,
        warnings: summary
            .warnings
            .into_iter()
            .chain(state_warnings)
            .chain(software)
            .chain(resources.memory.warning(results.len()))
            .collect(),
        results,
    })
}

fn no_rows(request: &Request, rows_dropped: u64) -> Error {
    let cause = match (rows_dropped, request.filters.is_empty()) {
        (0, true) => String::new(),
        (0, false) => ": none meets the --where conditions".to_owned(),
        (dropped, _) => format!(": all {dropped} have a missing value"),
    };
    let place = match &request.inputs[..] {
        [only] => format!("{}: ", only.display()),
        _ => String::new(),
    };
    Error::new(format!("{place}{}{cause}", bineval_core::Error::NoRows))
}

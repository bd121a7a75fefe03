//! Evaluation of files: the loader feeds a backend, and neither knows of the other.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bineval_loader::{Request, Rows};

use crate::engine::Engine;
use crate::resources::Resources;
use crate::{Error, Options, Report};

/// Which files to read, and what their columns mean. Each method is the flag of the same name.
#[derive(Clone, Default)]
#[must_use]
pub struct Files {
    request: Request,
    on_progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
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
    /// Each input is a file, a folder, a glob, or `-` for standard input.
    pub fn new(inputs: impl IntoIterator<Item = impl Into<PathBuf>>) -> Self {
        let request = Request { inputs: inputs.into_iter().map(Into::into).collect(), ..Request::default() };
        Self { request, on_progress: None }
    }

    /// The column of labels. It is required.
    pub fn label(mut self, column: impl Into<String>) -> Self {
        self.request.label = Some(column.into());
        self
    }

    /// Adds a column of scores, or an element of one such as `proba[1]`. At least one is required.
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
    let resources = Resources::new(options)?;
    resources.run(|| read_and_evaluate(files, options, &resources))
}

fn read_and_evaluate(files: &Files, options: &Options, resources: &Resources) -> Result<Report, Error> {
    let request = &files.request;
    let engines = request.scores.iter().map(|_| Engine::new(options, resources, request.weight.is_some()));
    let engines = engines.collect::<Result<Vec<_>, _>>()?;
    let counted = AtomicU64::new(0);
    let sink = |rows: &Rows, share| {
        engines.iter().zip(rows.batches()).try_for_each(|(engine, batch)| engine.count(batch))?;
        let rows = rows.count() as u64 + counted.fetch_add(rows.count() as u64, Relaxed);
        files.on_progress.iter().for_each(|report| report(Progress { rows, share }));
        Ok(())
    };
    let summary = bineval_loader::load(request, &sink).map_err(Error::new)?;
    let rows = counted.into_inner();
    if rows == 0 {
        return Err(no_rows(request, summary.rows_dropped));
    }
    let results = engines
        .into_iter()
        .zip(&request.scores)
        .map(|(mut engine, name)| engine.evaluate(name, &options.settings));
    let software = resources.adapter().filter(|&(_, is_software)| is_software);
    let software =
        software.map(|(name, _)| format!("the adapter {name} is software, so --backend cpu is faster"));
    Ok(Report {
        backend: options.backend,
        method: options.chosen_method(),
        adapter: resources.adapter().map(|(name, _)| name.to_owned()),
        files: summary.files,
        rows,
        rows_dropped: summary.rows_dropped,
        results: results.collect::<Result<_, _>>()?,
        warnings: summary.warnings.into_iter().chain(software).collect(),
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

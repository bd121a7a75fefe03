//! One streaming read of files, folders, globs and saved states.

use bineval_engine::RunContext;
use bineval_engine::inputs::{self, Input};
use bineval_model::{Interface, Request};

use crate::{Choice, Comparison, Curve, CurveKind, Error, Files, Finding, Goal, Options, Report};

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
    let (input, request, context) = prepare(files, options);
    Ok(inputs::evaluate(&input, request, &context)?.worded_for(Interface::Rust))
}

/// Compares the first score of `files`, the baseline, with each of the others, from one read. With [`Files::against`]
/// or [`Files::against_filter`], it compares each score on two samples instead.
///
/// The level is 0.95 unless [`Options::confidence`] gives another. Saved states serve only as samples, since
/// they do not say which two scores belong to one row.
///
/// Where users repeat, name them with [`Files::cluster`], or the intervals are too narrow:
///
/// ```
/// use bineval::{Files, Metric, Options, PointMetric};
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("predictions.csv");
/// let rows = "user,clicked,old,new\na,0,0.1,0.1\na,1,0.35,0.6\nb,0,0.4,0.3\nb,1,0.8,0.8\n";
/// std::fs::write(&path, rows)?;
///
/// let files = Files::new([path]).label("clicked").score("old").score("new").cluster("user");
/// let whole = &bineval::compare_files(&files, &Options::new())?.results[0];
/// assert_eq!(whole.baseline.clusters, Some(2));
/// assert_eq!(whole.delta(Metric::RocAuc).map(|delta| delta.value), Some(0.25));
/// assert_eq!(whole.rate_delta(PointMetric::Recall).map(|delta| delta.value), Some(0.5));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compare_files(files: &Files, options: &Options) -> Result<Report<Comparison>, Error> {
    let (input, request, context) = prepare(files, options);
    Ok(inputs::compare(&input, request, &context)?.worded_for(Interface::Rust))
}

/// The segments of the [`Files::over`] columns in which the second score is worse than the first, or in which the one
/// score's probabilities are off. Every slice and every pair of slices is tested, on all its rows.
pub fn discover_files(files: &Files, options: &Options) -> Result<Report<Finding>, Error> {
    let (input, request, context) = prepare(files, options);
    Ok(inputs::discover(&input, request, &context)?.worded_for(Interface::Rust))
}

/// The best of all observed scores as a threshold, for each score and slice. Of equals, the highest wins.
pub fn find_thresholds(files: &Files, options: &Options, goal: &Goal) -> Result<Report<Choice>, Error> {
    let (input, request, context) = prepare(files, options);
    Ok(inputs::find_thresholds(&input, request, goal, &context)?.worded_for(Interface::Rust))
}

/// A curve for each score and slice, with at most `most_points` true points, or with `None` all of them.
pub fn trace_curves(
    files: &Files,
    options: &Options,
    kind: CurveKind,
    most_points: Option<usize>,
) -> Result<Report<Curve>, Error> {
    let (input, request, context) = prepare(files, options);
    Ok(inputs::trace_curves(&input, request, kind, most_points, &context)?.worded_for(Interface::Rust))
}

fn prepare(files: &Files, options: &Options) -> (Input<'static>, Request, RunContext) {
    let (request, inputs) = Request::of_files(files, options);
    (
        Input::Paths(inputs.paths),
        request,
        RunContext { on_progress: inputs.on_progress, ..RunContext::default() },
    )
}

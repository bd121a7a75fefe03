//! Every question, of a table that is in memory or arrives in batches.

mod meaning;
mod sources;

use std::fmt;
use std::path::PathBuf;

use bineval_engine::RunContext;
use bineval_engine::inputs::{self, Input};
use bineval_model::request::Columns;
use bineval_model::{Interface, Request, Unworded, Worded};

use self::sources::Source;
use crate::{Choice, Comparison, Curve, CurveKind, Error, Files, Finding, Goal, Options, Report};

/// A table, and what its columns mean. Its values are read in place, by the rules for files.
///
/// ```
/// use bineval::{Column, Metric, Options, Rows};
///
/// let clicked = [false, false, true, true];
/// let pctr = [0.1_f32, 0.4, 0.35, 0.8];
/// let country = ["DE", "FR", "DE", "FR"];
///
/// let columns = [Column::new("clicked", &clicked), Column::new("pctr", &pctr), Column::new("country", &country)];
/// let report = Rows::new(columns).label("clicked").score("pctr").by(["country"]).evaluate(&Options::new())?;
/// assert_eq!(report.results[0].metric(Metric::RocAuc), Some(0.75));
/// assert_eq!(report.results[1].metric(Metric::RocAuc), Some(1.0));
/// # Ok::<(), bineval::Error>(())
/// ```
#[must_use]
pub struct Rows<'a> {
    source: Source<'a>,
    /// It has no paths.
    meaning: Files,
}

impl<'a> Rows<'a> {
    /// Every metric of each score and slice.
    pub fn evaluate(&self, options: &Options) -> Result<Report, Error> {
        self.ask(options, inputs::evaluate)
    }

    /// Compares the first score with each of the others, or two samples, as [`compare_files`](crate::compare_files) does.
    pub fn compare(&self, options: &Options) -> Result<Report<Comparison>, Error> {
        self.ask(options, inputs::compare)
    }

    /// The segments in which a model fails, as [`discover_files`](crate::discover_files) finds them.
    pub fn discover(&self, options: &Options) -> Result<Report<Finding>, Error> {
        self.ask(options, inputs::discover)
    }

    /// The best of all observed scores as a threshold, for each score and slice. Of equals, the highest wins.
    pub fn find_thresholds(&self, options: &Options, goal: &Goal) -> Result<Report<Choice>, Error> {
        self.ask(options, |input, request, context| inputs::find_thresholds(input, request, goal, context))
    }

    /// A curve for each score and slice, with at most `most_points` true points, or with `None` all of them.
    pub fn trace_curves(
        &self,
        options: &Options,
        kind: CurveKind,
        most_points: Option<usize>,
    ) -> Result<Report<Curve>, Error> {
        self.ask(options, |input, request, context| {
            inputs::trace_curves(input, request, kind, most_points, context)
        })
    }

    pub(crate) fn add_to(&self, accumulator: &mut bineval_engine::Accumulator) -> Result<(), Error> {
        let columns: Columns = accumulator.completed(self.request(&Options::new()).columns);
        self.source.read(&columns, |input| accumulator.add_table(input, columns.clone(), &Default::default()))
    }

    fn of(source: Source<'a>) -> Self {
        Self { source, meaning: Files::new(Vec::<PathBuf>::new()) }
    }

    fn request(&self, options: &Options) -> Request {
        Request::of_files(&self.meaning, options).0
    }

    fn ask<T: Worded>(
        &self,
        options: &Options,
        question: impl FnOnce(&Input, Request, &RunContext) -> Result<Unworded<Report<T>>, Error>,
    ) -> Result<Report<T>, Error> {
        let request = self.request(options);
        let report = self
            .source
            .read(&request.columns, |input| question(input, request.clone(), &RunContext::default()))?;
        Ok(report.worded_for(Interface::Rust))
    }
}

impl fmt::Debug for Rows<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Rows").finish_non_exhaustive()
    }
}

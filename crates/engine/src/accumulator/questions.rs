//! What can be asked of the rows so far. Each question may differ from the one that the accumulator was made with.

use bineval_model::parameter::{LOGITS, LOWER_IS_POSITIVE, POSITIVE, THRESHOLD};
use bineval_model::request::Question;
use bineval_model::{Cancellation, Comparison, Error, Report, Request, Results, RunFacts, Unworded};
#[cfg(feature = "loader")]
use bineval_model::{Choice, Curve, CurveKind, Goal, Target};

use super::{Accumulator, Shape};
use crate::aggregator::{Aggregator, PairStore, Setup, Store};
use crate::capabilities::Purpose;
use crate::usage_error;

impl Accumulator {
    /// The one that it was made with, and whatever it has taken over in merges.
    pub fn question(&self) -> &Question {
        &self.request.question
    }

    pub fn report(
        &mut self,
        question: Question,
        cancellation: &Cancellation,
    ) -> Result<Unworded<Report>, Error> {
        let setup = self.setup_for_question(question, &self.shape, Purpose::Metrics, cancellation)?;
        let results = self.read_counts(&setup, Aggregator::evaluations)?;
        Ok(self.report_of(&setup, results))
    }

    pub fn compare(
        &mut self,
        question: Question,
        cancellation: &Cancellation,
    ) -> Result<Unworded<Report<Comparison>>, Error> {
        if !self.shape.compares {
            return Err(usage_error("this accumulator was not made for a comparison, so it has no baseline"));
        }
        let setup = self.setup_for_question(question, &self.shape, Purpose::Comparison, cancellation)?;
        let results = self.replayed::<PairStore>(&setup)?.comparisons()?;
        Ok(self.report_of(&setup, results))
    }

    #[cfg(feature = "loader")]
    pub fn find_thresholds(
        &mut self,
        mut question: Question,
        goal: &Goal,
        cancellation: &Cancellation,
    ) -> Result<Unworded<Report<Choice>>, Error> {
        question.take_goal(goal);
        let setup = self.setup_for_question(question, &self.shape.counted(), Purpose::Sweep, cancellation)?;
        let target = Target::new(goal, &setup.job.settings)?;
        let results = self.read_counts(&setup, |aggregator| aggregator.choices(&target))?;
        Ok(self.report_of(&setup, results))
    }

    /// `most_points` is `None` for all of them.
    #[cfg(feature = "loader")]
    pub fn trace_curves(
        &mut self,
        question: Question,
        kind: CurveKind,
        most_points: Option<usize>,
        cancellation: &Cancellation,
    ) -> Result<Unworded<Report<Curve>>, Error> {
        crate::inputs::check_curve(&question, kind, most_points)?;
        let setup = self.setup_for_question(question, &self.shape.counted(), Purpose::Sweep, cancellation)?;
        let results = self.read_counts(&setup, |aggregator| aggregator.curves(kind, most_points))?;
        Ok(self.report_of(&setup, results))
    }

    /// Refuses a question that would have had the rows counted in another way.
    fn setup_for_question(
        &self,
        question: Question,
        shape: &Shape,
        purpose: Purpose,
        cancellation: &Cancellation,
    ) -> Result<Setup, Error> {
        self.check_usable()?;
        if self.rows() == 0 {
            return Err(bineval_core::Error::NoRows.into());
        }
        let mut job = shape.job(&Request { question, ..self.request.clone() }, purpose, self.head())?;
        // Only rows that are kept need it, since counts have their trials written out.
        job.settings.has_trials = self.log.has_trials();
        if job.head.check_merge(self.head()).is_err() {
            return Err(usage_error(format!(
                "{LOGITS} and {LOWER_IS_POSITIVE} are settled when an accumulator is made"
            )));
        }
        if job.head.thresholds() != self.head().thresholds() {
            return Err(usage_error(format!(
                "the binned method has counted at {:?}: give {THRESHOLD} when the accumulator is made",
                self.head().thresholds()
            )));
        }
        Ok(Setup { cancellation: cancellation.clone(), ..self.setup.with_job(job) })
    }

    pub(super) fn read_counts<T>(
        &mut self,
        setup: &Setup,
        read: impl FnOnce(&mut Aggregator) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.shape.needs_rows() {
            return read(&mut self.replayed(setup)?);
        }
        self.count_log(&self.setup.clone())?;
        self.counts.read(setup, read)
    }

    fn replayed<S: Store>(&self, setup: &Setup) -> Result<Aggregator<S>, Error> {
        let aggregator = Aggregator::new(setup.clone())?;
        setup.runtime.run(|| {
            self.log.replay(|rows| {
                setup.cancellation.check()?;
                aggregator.add_rows(rows)
            })
        })?;
        Ok(aggregator)
    }

    fn report_of<T>(&self, setup: &Setup, results: Results<T>) -> Unworded<Report<T>> {
        let warning = |label| format!("{POSITIVE} {label:?} never occurs, so every row read is negative");
        let facts = RunFacts {
            positive: self.classes.positive.clone(),
            adapter: setup.runtime.adapter().map(|(name, _)| name.to_owned()),
            rows: self.rows(),
            rows_dropped: self.rows_dropped,
            weighted: setup.job.reports_weights(),
            warnings: Vec::from_iter(self.classes.absent_positive().map(warning)),
            ..RunFacts::default()
        };
        facts.into_report(&setup.job.request, results)
    }
}

//! Rows a batch at a time.

use std::fmt;
use std::io::{Read, Write};

use bineval_core::Batch;
use bineval_model::{Cancellation, Interface, Request};

#[cfg(feature = "loader")]
use crate::{Choice, Comparison, Curve, CurveKind, Goal, Report, Rows};
use crate::{Error, ErrorKind, Evaluation, Options, Score};

/// Counts rows as they come. No split or order of them changes the result.
///
/// A call that refuses its input leaves the accumulator as it was. If the GPU or the spill file
/// fails, so does every later call, since some rows may be uncounted.
///
/// Accumulators whose options name the same threads, memory and spill folder share them.
///
/// ```
/// use bineval::{Accumulator, Metric, Options};
///
/// let mut monday = Accumulator::new(&Options::new())?;
/// monday.update(&[false, true], &[0.1, 0.35])?;
/// let mut tuesday = Accumulator::new(&Options::new())?;
/// tuesday.update(&[false, true], &[0.4, 0.8])?;
///
/// // Each day alone has an AUC of 1, so their mean would be wrong.
/// monday.merge(&mut tuesday)?;
/// assert_eq!(monday.report()?.metric(Metric::RocAuc), Some(0.75));
/// # Ok::<(), bineval::Error>(())
/// ```
pub struct Accumulator(bineval_engine::Accumulator);

impl Accumulator {
    /// An accumulator with no rows, for a column called `score`.
    pub fn new(options: &Options) -> Result<Self, Error> {
        bineval_engine::Accumulator::new(Request::of_options(options), false).map(Self)
    }

    /// One whose first score is a baseline for the others. It keeps its rows, on disk past the memory budget.
    #[cfg(feature = "loader")]
    pub fn for_comparison(options: &Options) -> Result<Self, Error> {
        bineval_engine::Accumulator::new(Request::of_options(options), true).map(Self)
    }

    /// Gives the score column another name. Only accumulators and states of one name merge.
    #[must_use]
    pub fn named(mut self, score: impl Into<String>) -> Self {
        self.0.rename(score.into());
        self
    }

    /// Adds rows. A NaN score is an error.
    pub fn update<S: Score>(&mut self, labels: &[bool], scores: &[S]) -> Result<(), Error> {
        self.0.add(Batch { labels, scores: S::wrap(scores), weights: None })
    }

    /// Adds rows with finite weights of zero or more. Either all rows have weights or none do.
    pub fn update_weighted<S: Score>(
        &mut self,
        labels: &[bool],
        scores: &[S],
        weights: &[f64],
    ) -> Result<(), Error> {
        self.0.add(Batch { labels, scores: S::wrap(scores), weights: Some(weights) })
    }

    /// Adds all the rows of a table, or after an error none. The first settle the scores, the slices and the groups.
    ///
    /// With groups or clusters it keeps the rows, on disk past the memory budget.
    #[cfg(feature = "loader")]
    pub fn update_rows(&mut self, rows: &Rows) -> Result<(), Error> {
        rows.add_to(&mut self.0)
    }

    /// Adds the rows of `other`, which keeps them too.
    ///
    /// Thresholds, gates and other options that this one leaves unset are taken from `other`, and options
    /// that conflict are an error. Threads, memory and the backend stay its own. If both have rows, they
    /// must agree on columns, method, weights, logits and the positive class, and with the binned method on
    /// thresholds. Rows that both hold are an error, unless [`Options::allow_repeats`] is set.
    pub fn merge(&mut self, other: &mut Accumulator) -> Result<(), Error> {
        self.0.merge(&mut other.0)
    }

    /// The number of rows so far.
    pub fn rows(&self) -> u64 {
        self.0.rows()
    }

    /// Forgets the rows. The options and the columns stay.
    pub fn reset(&mut self) {
        self.0.reset();
    }

    /// Another with the same rows and options. Since they share rows, the two do not merge.
    pub fn copy(&mut self) -> Result<Self, Error> {
        self.0.copy().map(Self)
    }

    /// Every metric of its one score on all the rows so far, of which there must be some. More can be added afterwards.
    pub fn report(&mut self) -> Result<Evaluation, Error> {
        if let scores @ [_, _, ..] = &self.0.shape().scores[..] {
            let problem =
                format!("this accumulator has the scores {scores:?}: use `evaluate` for their report");
            return Err(Error::new(ErrorKind::Usage, problem));
        }
        let report = self.0.report(self.0.question().clone(), &Cancellation::default())?;
        Ok(report.worded_for(Interface::Rust).results.swap_remove(0))
    }

    /// Every metric of each score and slice. `options` says what to compute, in place of the accumulator's own.
    ///
    /// How rows are counted stays as it was: the resources, logits, reversed scores and the binned method's thresholds.
    #[cfg(feature = "loader")]
    pub fn evaluate(&mut self, options: &Options) -> Result<Report, Error> {
        Ok(self.0.report(question(options), &Cancellation::default())?.worded_for(Interface::Rust))
    }

    /// For one that was made by [`Self::for_comparison`]. `options` is as in [`Self::evaluate`].
    #[cfg(feature = "loader")]
    pub fn compare(&mut self, options: &Options) -> Result<Report<Comparison>, Error> {
        Ok(self.0.compare(question(options), &Cancellation::default())?.worded_for(Interface::Rust))
    }

    /// As [`Rows::find_thresholds`]. `options` is as in [`Self::evaluate`].
    #[cfg(feature = "loader")]
    pub fn find_thresholds(&mut self, options: &Options, goal: &Goal) -> Result<Report<Choice>, Error> {
        Ok(self
            .0
            .find_thresholds(question(options), goal, &Cancellation::default())?
            .worded_for(Interface::Rust))
    }

    /// As [`Rows::trace_curves`]. `options` is as in [`Self::evaluate`].
    #[cfg(feature = "loader")]
    pub fn trace_curves(
        &mut self,
        options: &Options,
        kind: CurveKind,
        most_points: Option<usize>,
    ) -> Result<Report<Curve>, Error> {
        let curves = self.0.trace_curves(question(options), kind, most_points, &Cancellation::default())?;
        Ok(curves.worded_for(Interface::Rust))
    }

    /// Writes a state file, the same as the command saves. Every later release can load it.
    /// It has the counts of each score and slice, but no groups, clusters or pairs.
    ///
    /// ```
    /// use bineval::{Accumulator, Options};
    ///
    /// let mut shard = Accumulator::new(&Options::new())?;
    /// shard.update(&[false, true], &[0.1, 0.35])?;
    /// let mut bytes = Vec::new();
    /// shard.save(&mut bytes)?;
    ///
    /// let mut loaded = Accumulator::load(bytes.as_slice(), &Options::new())?;
    /// assert_eq!(loaded.report()?, shard.report()?);
    /// # Ok::<(), bineval::Error>(())
    /// ```
    pub fn save(&mut self, output: impl Write) -> Result<(), Error> {
        self.0.save(output, &Cancellation::default())
    }

    /// Reads a state to its end. What `options` leaves unsaid is taken from it.
    pub fn load(mut input: impl Read, options: &Options) -> Result<Self, Error> {
        bineval_engine::Accumulator::load(&mut input, Request::of_options(options), &Cancellation::default())
            .map(Self)
    }
}

#[cfg(feature = "loader")]
fn question(options: &Options) -> bineval_model::request::Question {
    Request::of_options(options).question
}

impl fmt::Debug for Accumulator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Accumulator")
            .field("scores", &self.0.shape().scores)
            .field("rows", &self.rows())
            .finish_non_exhaustive()
    }
}

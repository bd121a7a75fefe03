//! Rows a batch at a time.

use std::fmt;
use std::io::{Read, Write};

use bineval_core::Batch;
use bineval_model::{Cancellation, Interface, Request};

use crate::{Error, Evaluation, Options, Score};

/// Counts the rows of one score column as they come. No split or order of them changes the result.
///
/// A call that refuses its input leaves the accumulator as it was. If the GPU or the spill file
/// fails, so does every later call, since some rows may be uncounted.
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
        bineval_engine::Accumulator::new(Request::of_options(options)).map(Self)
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

    /// Adds the rows of `other`, which keeps them too.
    ///
    /// Thresholds, gates and other options that this one leaves unset are taken from `other`, and options
    /// that conflict are an error. Threads, memory and the backend stay its own. If both have rows, they
    /// must agree on name, method, weights, logits and the positive class, and with the binned method on
    /// thresholds. Rows that both hold are an error, unless [`Options::allow_repeats`] is set.
    pub fn merge(&mut self, other: &mut Accumulator) -> Result<(), Error> {
        self.0.merge(&mut other.0)
    }

    /// The number of rows so far.
    pub fn rows(&self) -> u64 {
        self.0.rows()
    }

    /// Every metric of the rows so far, of which there must be some. More can be added afterwards.
    pub fn report(&mut self) -> Result<Evaluation, Error> {
        Ok(self.0.report(&Cancellation::default())?.worded_for(Interface::Rust).results.swap_remove(0))
    }

    /// Writes a state file, the same as the command saves. Every later release can load it.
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

    /// Reads a state of one score column and no slices, to its end. What `options` leaves unsaid is taken from it.
    pub fn load(mut input: impl Read, options: &Options) -> Result<Self, Error> {
        bineval_engine::Accumulator::load(&mut input, Request::of_options(options), &Cancellation::default())
            .map(Self)
    }
}

impl fmt::Debug for Accumulator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Accumulator")
            .field("name", &self.0.name())
            .field("rows", &self.rows())
            .finish_non_exhaustive()
    }
}

//! Rows a batch at a time.

use std::fmt;

use bineval_core::Batch;
use bineval_cpu::Isa;

use crate::engine::Engine;
use crate::resources::Resources;
use crate::{Error, Evaluation, Options, Score};

/// Counts the rows of one score column as they come. No split or order of them changes the result.
///
/// A call that refuses its input leaves the accumulator as it was. If a GPU fails, so does every later call.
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
pub struct Accumulator {
    options: Options,
    resources: Resources,
    engine: Engine,
    rows: u64,
    weighted: bool,
}

impl Accumulator {
    /// An accumulator with no rows.
    pub fn new(options: &Options) -> Result<Self, Error> {
        let resources = Resources::new(options)?;
        let engine = Engine::new(options, &resources, false)?;
        Ok(Self { options: options.clone(), resources, engine, rows: 0, weighted: false })
    }

    /// Adds rows. A NaN score is an error.
    pub fn update<S: Score>(&mut self, labels: &[bool], scores: &[S]) -> Result<(), Error> {
        self.add(Batch { labels, scores: S::wrap(scores), weights: None })
    }

    /// Adds rows with finite weights of zero or more. Either all rows have weights or none do.
    pub fn update_weighted<S: Score>(
        &mut self,
        labels: &[bool],
        scores: &[S],
        weights: &[f64],
    ) -> Result<(), Error> {
        self.add(Batch { labels, scores: S::wrap(scores), weights: Some(weights) })
    }

    /// Adds the rows of `other`, which keeps them too. They must agree on method, weights and logits.
    pub fn merge(&mut self, other: &mut Accumulator) -> Result<(), Error> {
        if self.options.settings.logits != other.options.settings.logits {
            return Err(Error::new("logits and probabilities cannot be counted together"));
        }
        if other.rows() == 0 {
            return Ok(());
        }
        self.expect_weights(other.weighted)?;
        self.resources.run(|| self.engine.merge(&mut other.engine))?;
        self.rows += other.rows;
        Ok(())
    }

    /// The number of rows so far.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Every metric of the rows so far, of which there must be some. More can be added afterwards.
    pub fn report(&mut self) -> Result<Evaluation, Error> {
        self.resources.run(|| self.engine.evaluate("score", &self.options.settings))
    }

    fn add(&mut self, batch: Batch) -> Result<(), Error> {
        self.resources.run(|| bineval_cpu::validate(batch, Isa::best())).map_err(Error::new)?;
        self.expect_weights(batch.weights.is_some())?;
        self.resources.run(|| bineval_cpu::for_each_stripe(batch, |stripe| self.engine.count(stripe)))?;
        self.rows += batch.labels.len() as u64;
        Ok(())
    }

    /// The first rows decide.
    fn expect_weights(&mut self, weighted: bool) -> Result<(), Error> {
        if self.weighted != weighted {
            if self.rows > 0 {
                return Err(Error::new(bineval_core::Error::MixedWeighting));
            }
            (self.engine, self.weighted) = (Engine::new(&self.options, &self.resources, weighted)?, weighted);
        }
        Ok(())
    }
}

impl fmt::Debug for Accumulator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Accumulator").field("rows", &self.rows()).finish_non_exhaustive()
    }
}

//! Rows a batch at a time.

#[cfg(feature = "loader")]
mod embedded;

use std::fmt;
use std::io::{Read, Write};

use bineval_core::Batch;
use bineval_core::gate::Gates;
use bineval_core::state::{Head, Reader, Writer};
use bineval_cpu::Isa;

use crate::engine::Engine;
use crate::resources::Resources;
use crate::{Error, Evaluation, Options, Score, gates};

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
pub struct Accumulator {
    name: String,
    options: Options,
    resources: Resources,
    engine: Engine,
    gates: Gates,
    rows: u64,
    /// From the states that were loaded, to be saved again.
    rows_dropped: u64,
    weighted: bool,
    failure: Option<String>,
}

impl Accumulator {
    /// An accumulator with no rows, for a column called `score`.
    pub fn new(options: &Options) -> Result<Self, Error> {
        let resources = Resources::new(options, 1)?;
        let engine = Engine::new(options, &resources, resources.budget(1), false)?;
        let gates = gates::for_evaluations(options, false)?;
        let (name, options) = ("score".to_owned(), options.clone());
        Ok(Self {
            name,
            options,
            resources,
            engine,
            gates,
            rows: 0,
            rows_dropped: 0,
            weighted: false,
            failure: None,
        })
    }

    /// Gives the score column another name. Only accumulators and states of one name merge.
    #[must_use]
    pub fn named(mut self, score: impl Into<String>) -> Self {
        self.name = score.into();
        self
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

    /// Adds the rows of `other`, which keeps them too. They must agree on name, method, weights and logits,
    /// and with the binned method on thresholds.
    pub fn merge(&mut self, other: &mut Accumulator) -> Result<(), Error> {
        self.attempt(|_| Ok(()))?;
        // Only this step can lose rows of `other`, so a later failure is not held against it.
        other.attempt(|other| other.resources.run(|| other.engine.flush()))?;
        let mut ours = self.head();
        ours.weighted = other.weighted;
        ours.check_merge(&other.head()).map_err(Error::new)?;
        if other.rows > 0 {
            self.expect_weights(other.weighted)?;
            self.attempt(|this| this.resources.run(|| this.engine.merge(&mut other.engine)))?;
        }
        self.rows += other.rows;
        self.rows_dropped = self.rows_dropped.saturating_add(other.rows_dropped);
        Ok(())
    }

    /// The number of rows so far.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Every metric of the rows so far, of which there must be some. More can be added afterwards.
    pub fn report(&mut self) -> Result<Evaluation, Error> {
        let mut evaluation =
            self.attempt(|this| this.resources.run(|| this.engine.evaluate(&this.name, &this.options)))?;
        evaluation.gates = self.gates.judge(&evaluation);
        Ok(evaluation)
    }

    /// Writes the state that `bineval eval --save-state` would. Every later release can load it.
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
        self.attempt(|this| {
            let mut writer = Writer::new(output, &this.head()).map_err(Error::new)?;
            this.engine.save(&mut writer, &this.name, &this.resources)?;
            writer.finish().map_err(Error::new)
        })
    }

    /// Reads a state of one score column and no slices, to its end. What `options` leaves unsaid is taken from it.
    pub fn load(input: impl Read, options: &Options) -> Result<Self, Error> {
        let mut reader = Reader::new(input).map_err(Error::new)?;
        let state = reader.head.clone();
        let [name] = &state.scores[..] else {
            return Err(Error::new(format!(
                "this state holds the scores {:?}, and an accumulator only one",
                state.scores
            )));
        };
        let mut loaded = Self::new(&options.completed_by(&state))?.named(name);
        loaded.expect_weights(state.weighted)?;
        loaded.head().check_merge(&state).map_err(Error::new)?;
        loaded.rows = loaded.engine.load(&mut reader, name, &loaded.resources)?.rows();
        loaded.rows_dropped = state.rows_dropped;
        reader.finish().map(|()| loaded).map_err(Error::new)
    }

    fn head(&self) -> Head {
        let mut head = self.options.head(vec![self.name.clone()], self.weighted);
        head.rows_dropped = self.rows_dropped;
        head
    }

    fn add(&mut self, batch: Batch) -> Result<(), Error> {
        self.resources.run(|| bineval_cpu::validate(batch, Isa::best())).map_err(Error::new)?;
        self.expect_weights(batch.weights.is_some())?;
        self.attempt(|this| {
            this.resources.run(|| bineval_cpu::for_each_stripe(batch, |stripe| this.engine.count(stripe)))
        })?;
        self.rows += batch.labels.len() as u64;
        Ok(())
    }

    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if let Some(failure) = &self.failure {
            return Err(Error::new(failure.as_str()));
        }
        work(self).inspect_err(|error| self.failure = error.is_from_spilling().then(|| error.to_string()))
    }

    /// The first rows decide.
    fn expect_weights(&mut self, weighted: bool) -> Result<(), Error> {
        if self.weighted != weighted {
            if self.rows > 0 {
                return Err(Error::new(bineval_core::Error::MixedWeighting));
            }
            self.engine = Engine::new(&self.options, &self.resources, self.resources.budget(1), weighted)?;
            self.weighted = weighted;
        }
        Ok(())
    }
}

impl fmt::Debug for Accumulator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Accumulator")
            .field("name", &self.name)
            .field("rows", &self.rows)
            .finish_non_exhaustive()
    }
}

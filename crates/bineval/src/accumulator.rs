//! Rows a batch at a time.

#[cfg(feature = "loader")]
mod embedded;
mod merging;

use std::fmt;
use std::io::{Read, Write};

use bineval_core::Batch;
use bineval_core::gate::Gates;
use bineval_core::provenance::{Classes, Ledger, Provenance, Reading, Source};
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
    /// As they were given, or taken over in a merge. What they leave unsaid is in `head`.
    options: Options,
    /// What is counted. While there are no rows, a merge may change it.
    head: Head,
    is_named: bool,
    resources: Resources,
    engine: Engine,
    gates: Gates,
    rows: u64,
    classes: Classes,
    sources: Ledger,
    /// Whether `sources` has a name for the rows that `update` adds. A loaded copy needs one of its own.
    has_own_source: bool,
    #[cfg(feature = "loader")]
    state_files: embedded::StateFiles,
    failure: Option<String>,
}

impl Accumulator {
    /// An accumulator with no rows, for a column called `score`.
    pub fn new(options: &Options) -> Result<Self, Error> {
        Self::counting(options.head(vec!["score".to_owned()], false), options)
    }

    /// Gives the score column another name. Only accumulators and states of one name merge.
    #[must_use]
    pub fn named(mut self, score: impl Into<String>) -> Self {
        self.head.scores = vec![score.into()];
        self.is_named = true;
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

    /// The number of rows so far.
    pub fn rows(&self) -> u64 {
        self.rows
    }

    /// Every metric of the rows so far, of which there must be some. More can be added afterwards.
    pub fn report(&mut self) -> Result<Evaluation, Error> {
        let options = self.options.completed_by(&self.head);
        let mut evaluation =
            self.attempt(|this| this.resources.run(|| this.engine.evaluate(&this.head.scores[0], &options)))?;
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
            let mut writer = Writer::new(output, &this.head, &this.classes, this.sources.readings())
                .map_err(Error::new)?;
            this.engine.save(&mut writer, &this.head.scores[0], &this.resources)?;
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
        let mut head = options.completed_by(&state).head(vec![name.clone()], state.weighted);
        head.rows_dropped = state.rows_dropped;
        let mut loaded = Self::counting(head, options)?;
        // A state of format 1 does not know its sources. A name of their own still keeps its rows from repeating later.
        let provenance = reader.provenance.take().unwrap_or_else(|| Provenance {
            readings: vec![Reading::whole(Source::new_run())],
            ..Provenance::default()
        });
        loaded.sources.add(0, &provenance.readings);
        if !reader.has_rows() {
            return reader.finish_empty().map(|()| loaded).map_err(Error::new);
        }
        // Without rows, its positive class would bind nothing.
        loaded.classes = provenance.classes;
        loaded.head.check_merge(&state).map_err(Error::new)?;
        loaded.rows = loaded.engine.load(&mut reader, name, &loaded.resources)?.rows();
        reader.finish().map(|()| loaded).map_err(Error::new)
    }

    fn counting(head: Head, options: &Options) -> Result<Self, Error> {
        let completed = options.completed_by(&head);
        let resources = Resources::new(&completed, 1)?;
        Ok(Self {
            options: options.clone(),
            is_named: false,
            engine: Engine::new(&completed, &resources, resources.budget(1), head.weighted)?,
            gates: gates::for_evaluations(&completed, false)?,
            head,
            resources,
            rows: 0,
            classes: Classes::default(),
            sources: Ledger::default(),
            has_own_source: false,
            #[cfg(feature = "loader")]
            state_files: embedded::StateFiles::default(),
            failure: None,
        })
    }

    fn add(&mut self, batch: Batch) -> Result<(), Error> {
        self.resources.run(|| bineval_cpu::validate(batch, Isa::best())).map_err(Error::new)?;
        self.expect_weights(batch.weights.is_some())?;
        self.attempt(|this| {
            this.resources.run(|| bineval_cpu::for_each_stripe(batch, |stripe| this.engine.count(stripe)))
        })?;
        self.record_rows(batch.labels.len() as u64);
        Ok(())
    }

    /// The source is named only now, so that the copies of an empty accumulator can merge once they have rows.
    fn record_rows(&mut self, rows: u64) {
        self.rows += rows;
        if rows > 0 && !self.has_own_source {
            self.sources.add(0, &[Reading::whole(Source::new_run())]);
            self.has_own_source = true;
        }
    }

    fn attempt<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, Error>) -> Result<T, Error> {
        if let Some(failure) = &self.failure {
            return Err(Error::new(failure.as_str()));
        }
        work(self).inspect_err(|error| self.failure = error.is_from_spilling().then(|| error.to_string()))
    }

    /// The first rows decide.
    fn expect_weights(&mut self, weighted: bool) -> Result<(), Error> {
        if self.head.weighted != weighted {
            if self.rows > 0 {
                return Err(Error::new(bineval_core::Error::MixedWeighting));
            }
            let options = self.options.completed_by(&self.head);
            self.engine = Engine::new(&options, &self.resources, self.resources.budget(1), weighted)?;
            self.head.weighted = weighted;
        }
        Ok(())
    }
}

impl fmt::Debug for Accumulator {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Accumulator")
            .field("name", &self.head.scores[0])
            .field("rows", &self.rows)
            .finish_non_exhaustive()
    }
}

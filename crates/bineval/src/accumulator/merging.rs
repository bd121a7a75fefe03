//! Two accumulators as one: their rows, their options and where the rows came from.

use bineval_core::provenance::Classes;
use bineval_core::state::Head;

use super::Accumulator;
use crate::engine::Engine;
use crate::{Error, Options, gates};

const REPEATED_ROWS: &str = "these accumulators hold some of the same rows: one is a copy of the other, or was merged into it before. Pass --allow-repeats to count them twice";

impl Accumulator {
    /// Adds the rows of `other`, which keeps them too.
    ///
    /// Thresholds, gates and other options that this one leaves unset are taken from `other`, and options
    /// that conflict are an error. Threads, memory and the backend stay its own. If both have rows, they
    /// must agree on name, method, weights, logits and the positive class, and with the binned method on
    /// thresholds. Rows that both hold are an error, unless [`Options::allow_repeats`] is set.
    pub fn merge(&mut self, other: &mut Accumulator) -> Result<(), Error> {
        self.attempt(|_| Ok(()))?;
        // Only this step can lose rows of `other`, so a later failure is not held against it.
        other.attempt(|other| other.resources.run(|| other.engine.flush()))?;

        let mut options = self.options.combined_with(&other.options)?;
        if self.rows == 0 && other.rows == 0 {
            options = options.counting_like(&other.options);
        }
        let head = self.merged_head(other, &options)?;
        let completed = options.completed_by(&head);
        let gates = gates::for_evaluations(&completed, false)?;
        let classes = self.merged_classes(other)?;
        if !options.allow_repeats && self.sources.overlapping_input(other.sources.readings()).is_some() {
            return Err(Error::new(REPEATED_ROWS));
        }

        if self.rows == 0 {
            let mut engine =
                Engine::new(&completed, &self.resources, self.resources.budget(1), head.weighted)?;
            if other.rows > 0 {
                self.attempt(|this| this.resources.run(|| engine.merge(&mut other.engine)))?;
            }
            self.engine = engine;
        } else if other.rows > 0 {
            self.attempt(|this| this.resources.run(|| this.engine.merge(&mut other.engine)))?;
        }
        self.is_named |= self.rows == 0 && other.is_named;
        self.options = options;
        self.head = head;
        self.gates = gates;
        self.rows += other.rows;
        self.classes = classes;
        self.sources.add(0, other.sources.readings());
        #[cfg(feature = "loader")]
        self.state_files.merge(&other.state_files);
        Ok(())
    }

    /// The side that has rows decides what is counted, as far as `options` leave that open.
    fn merged_head(&self, other: &Self, options: &Options) -> Result<Head, Error> {
        let counted = if self.rows == 0 && other.rows > 0 { &other.head } else { &self.head };
        let takes_name = self.rows == 0 && !self.is_named && (other.rows > 0 || other.is_named);
        let scores = if takes_name { &other.head.scores } else { &self.head.scores };
        let mut head = options.completed_by(counted).head(scores.clone(), counted.weighted);
        head.rows_dropped = self.head.rows_dropped.saturating_add(other.head.rows_dropped);
        if other.rows > 0 && head.weighted != other.head.weighted {
            return Err(Error::new(bineval_core::Error::MixedWeighting));
        }
        if other.rows > 0 {
            head.check_merge(&other.head).map_err(Error::new)?;
        }
        if self.rows > 0 && head.thresholds() != self.head.thresholds() {
            return Err(Error::new(format!(
                "these accumulators cannot merge: one has binned counts at the thresholds {:?}, and the other asks for {:?}",
                self.head.thresholds(),
                head.thresholds()
            )));
        }
        Ok(head)
    }

    /// So that rows which one accumulator would refuse are not let in through two.
    fn merged_classes(&self, other: &Self) -> Result<Classes, Error> {
        self.classes.check_merge(&other.classes).map_err(Error::new)?;
        let mut merged = self.classes.clone();
        merged.merge(&other.classes);
        merged.check_two_classes().and_then(|()| merged.check_positive_occurs()).map_err(Error::new)?;
        Ok(merged)
    }
}

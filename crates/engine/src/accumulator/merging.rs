//! Two accumulators as one: their rows, their questions and where the rows came from.

use std::sync::Arc;

use bineval_core::provenance::Classes;
use bineval_core::{KeyedRows, RowCounts, SliceKey, WHOLE};
use bineval_model::parameter::ALLOW_REPEATS;
use bineval_model::{Error, Request};

use super::merged_question::merged_question;
use super::{Accumulator, RowLog, Shape, SharedRuntime};
use crate::aggregator::Setup;
use crate::job::Job;
use crate::usage_error;

impl Accumulator {
    /// Adds the rows of `other`, which keeps them too.
    pub fn merge(&mut self, other: &mut Self) -> Result<(), Error> {
        self.check_usable()?;
        other.check_usable()?;
        let request = self.merged_request(other)?;
        let shape = self.merged_shape(other)?;
        let job = self.merged_job(other, &shape, &request)?;
        let classes = self.merged_classes(other)?;
        if !request.question.allow_repeats
            && self.sources.overlapping_input(other.sources.readings()).is_some()
        {
            return Err(usage_error(format!(
                "these accumulators hold some of the same rows: one is a copy of the other, or was merged into it before. Pass {ALLOW_REPEATS} to count them twice"
            )));
        }

        let was_empty = self.rows() == 0;
        let setup = self.setup.with_job(job);
        let slices_before = setup.slice_index.count();
        self.add_rows_of(other, &setup).inspect_err(|_| setup.slice_index.truncate(slices_before))?;
        (self.request, self.shape, self.setup, self.classes) = (request, shape, setup, classes);
        self.is_named |= was_empty && other.is_named;
        self.add_origins_of(other);
        Ok(())
    }

    /// From here on the two are apart, but they hold some of the same rows and so do not merge.
    pub fn copy(&mut self) -> Result<Self, Error> {
        self.copy_on(self.counts.shared.clone())
    }

    pub(super) fn copy_on(&mut self, shared: Arc<SharedRuntime>) -> Result<Self, Error> {
        self.counts.check()?;
        let mut copy = self.emptied(shared);
        copy.add_rows_of(self, &copy.setup.clone())?;
        copy.classes.clone_from(&self.classes);
        copy.add_origins_of(self);
        Ok(copy)
    }

    /// `setup` is for the rows of both.
    fn add_rows_of(&mut self, other: &mut Self, setup: &Setup) -> Result<(), Error> {
        if other.rows() == 0 {
            return Ok(());
        }
        let counts_of = |rows| RowCounts { positives: rows, ..RowCounts::empty(false) };
        counts_of(self.rows()).check_merge(counts_of(other.rows()))?;
        // Too many slices are found now, and not midway.
        let numbers = self.numbers_of(&other.setup.slice_index.keys())?;
        let staged = RowLog::new(&setup.runtime.memory);
        let renumber = |rows: KeyedRows| {
            let of_slicing =
                |theirs: &Vec<u32>| Vec::from_iter(theirs.iter().map(|&number| numbers[number as usize]));
            let slicings = Vec::from_iter(rows.slicings.iter().map(of_slicing));
            staged.add(KeyedRows { slicings: &slicings, ..rows }, setup.job.head.weighted)
        };
        if other.shape.needs_rows() || other.shape.scores == setup.job.head.scores {
            setup.runtime.run(|| other.log.replay(renumber))?;
        } else {
            // Counts, unlike rows, merge whatever the order of their scores.
            other.count_log(&other.setup.clone())?;
        }
        if other.counts.rows() == 0 {
            return self.add_staged(staged, &other.shape, setup);
        }
        other.counts.read(&other.setup, |theirs| {
            self.counts.add(setup, |ours| {
                ours.merge(theirs)?;
                setup.runtime.run(|| staged.replay(|rows| ours.add_rows(rows)))
            })
        })
    }

    /// The number that each slice has here, at the place of its own.
    pub(super) fn numbers_of(&self, slices: &[SliceKey]) -> Result<Vec<u32>, Error> {
        let mut finder = self.setup.slice_index.finder();
        let numbers = slices.iter().map(|(slicing, values)| finder.number(*slicing, values));
        Ok([Ok(WHOLE)].into_iter().chain(numbers).collect::<Result<_, _>>()?)
    }

    fn add_origins_of(&mut self, other: &Self) {
        self.has_merged_spilled_rows |= other.uses_spill_file();
        self.rows_dropped = self.rows_dropped.saturating_add(other.rows_dropped);
        self.sources.add(0, other.sources.readings());
        #[cfg(feature = "loader")]
        self.state_files.merge(&other.state_files);
    }

    /// An empty `other` need not match.
    fn merged_shape(&self, other: &Self) -> Result<Shape, Error> {
        let mut offered = other.shape.clone();
        // A default name does not replace another. A reversed score has the name that its request gave it.
        if !other.has_settled_scores() && !offered.compares && other.head().lower_is_positive.is_empty() {
            offered.scores.clear();
        }
        let shape = self.shape_beside(&offered);
        let in_order = |shape: &Shape| format!("the scores {:?} in this order", shape.scores);
        let is_reordered = shape.needs_rows() && shape.scores != other.shape.scores;
        let difference = shape
            .difference(&other.shape)
            .or_else(|| is_reordered.then(|| (in_order(&shape), in_order(&other.shape))));
        match difference.filter(|_| other.rows() > 0) {
            Some((ours, theirs)) => Err(usage_error(format!(
                "these accumulators cannot merge: one has {ours}, and the other {theirs}"
            ))),
            None => Ok(shape),
        }
    }

    /// What this one leaves unset of the question is taken from `other`. Resources stay its own.
    fn merged_request(&self, other: &Self) -> Result<Request, Error> {
        let question = merged_question(&self.request.question, &other.request.question)?;
        let mut request = Request { question, ..self.request.clone() };
        // How rows are counted can be taken over only while there are none.
        if self.rows() == 0 && other.rows() == 0 {
            request.question.logits |= other.request.question.logits;
            request.question.lower_is_positive.extend_from_slice(&other.request.question.lower_is_positive);
            request.resources.method = request.resources.method.or(other.request.resources.method);
        }
        Ok(request)
    }

    /// The side that has rows decides what is counted, as far as `request` leaves that open.
    fn merged_job(&self, other: &Self, shape: &Shape, request: &Request) -> Result<Job, Error> {
        let counted = if self.rows() == 0 && other.rows() > 0 { other.head() } else { self.head() };
        let job = shape.job(request, shape.purpose(), counted)?;
        if other.rows() > 0 {
            if job.head.weighted != other.head().weighted {
                return Err(bineval_core::Error::MixedWeighting.into());
            }
            job.head.check_merge(other.head())?;
        }
        if self.rows() > 0 && job.head.thresholds() != self.head().thresholds() {
            return Err(usage_error(format!(
                "these accumulators cannot merge: one has binned counts at the thresholds {:?}, and the other asks for {:?}",
                self.head().thresholds(),
                job.head.thresholds()
            )));
        }
        Ok(job)
    }

    /// So that rows which one accumulator would refuse are not let in through two.
    fn merged_classes(&self, other: &Self) -> Result<Classes, Error> {
        self.classes.check_merge(&other.classes)?;
        let mut merged = self.classes.clone();
        merged.merge(&other.classes);
        merged.check_two_classes()?;
        merged.check_positive_occurs()?;
        Ok(merged)
    }
}

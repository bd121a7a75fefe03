//! Two accumulators as one: their rows, their questions and where the rows came from.

use std::collections::BTreeSet;
use std::fmt::Debug;

use bineval_core::provenance::Classes;
use bineval_model::parameter::{
    ALLOW_REPEATS, AT, BETA, CI, COST_FN, COST_FP, ECE_BINNING, ECE_BINS, EPS, MAX_FPR, Parameter, REQUIRE,
    THRESHOLD, TITLE, WEIGHT_KIND,
};
use bineval_model::request::Question;
use bineval_model::{Error, Request};

use super::{Accumulator, job_like};
use crate::aggregator::Aggregator;
use crate::job::Job;
use crate::usage_error;

impl Accumulator {
    /// Adds the rows of `other`, which keeps them too.
    pub fn merge(&mut self, other: &mut Self) -> Result<(), Error> {
        self.change_counts(|_| Ok(()))?;
        // Only this step can lose rows of `other`, so a later failure is not held against it.
        other.change_counts(Aggregator::flush)?;

        let request = self.merged_request(other)?;
        let job = self.merged_job(other, &request)?;
        let classes = self.merged_classes(other)?;
        if !request.question.allow_repeats
            && self.sources.overlapping_input(other.sources.readings()).is_some()
        {
            return Err(usage_error(format!(
                "these accumulators hold some of the same rows: one is a copy of the other, or was merged into it before. Pass {ALLOW_REPEATS} to count them twice"
            )));
        }

        let was_empty = self.rows() == 0;
        let setup = self.aggregator.setup.with_job(job);
        let mut add_other =
            |ours: &mut Aggregator| if other.rows() > 0 { ours.merge(&mut other.aggregator) } else { Ok(()) };
        if was_empty {
            let mut fresh = Aggregator::new(setup)?;
            self.change_counts(|_| add_other(&mut fresh))?;
            self.aggregator = fresh;
        } else {
            self.change_counts(add_other)?;
            self.aggregator.setup = setup;
        }
        self.is_named |= was_empty && other.is_named;
        self.has_merged_spilled_rows |= other.uses_spill_file();
        self.request = request;
        self.rows_dropped = self.rows_dropped.saturating_add(other.rows_dropped);
        self.classes = classes;
        self.sources.add(0, other.sources.readings());
        #[cfg(feature = "loader")]
        self.state_files.merge(&other.state_files);
        Ok(())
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
    fn merged_job(&self, other: &Self, request: &Request) -> Result<Job, Error> {
        let counted = if self.rows() == 0 && other.rows() > 0 { other.head() } else { self.head() };
        // A reversed score has the name that its request gave it.
        let has_name = other.rows() > 0 || other.is_named || other.head().is_negated(other.name());
        let takes_name = self.rows() == 0 && !self.is_named && has_name;
        let job = job_like(request, counted, if takes_name { other.name() } else { self.name() })?;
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

/// Every field is named, so that a new one cannot be lost in a merge unnoticed.
fn merged_question(ours: &Question, theirs: &Question) -> Result<Question, Error> {
    let gate_set = |gates: &[String]| {
        let gates: BTreeSet<String> = gates.iter().map(|gate| gate.split_whitespace().collect()).collect();
        Some(gates).filter(|gates| !gates.is_empty())
    };
    agreed(REQUIRE, gate_set(&ours.gates), gate_set(&theirs.gates))?;
    Ok(Question {
        gates: if ours.gates.is_empty() { &theirs.gates } else { &ours.gates }.clone(),
        allow_repeats: ours.allow_repeats || theirs.allow_repeats,
        thresholds: agreed_list(THRESHOLD, &ours.thresholds, &theirs.thresholds)?,
        at: agreed_list(AT, &ours.at, &theirs.at)?,
        cost_fp: agreed(COST_FP, ours.cost_fp, theirs.cost_fp)?,
        cost_fn: agreed(COST_FN, ours.cost_fn, theirs.cost_fn)?,
        ece_bins: agreed(ECE_BINS, ours.ece_bins, theirs.ece_bins)?,
        ece_binning: agreed(ECE_BINNING, ours.ece_binning, theirs.ece_binning)?,
        title: agreed(TITLE, ours.title.clone(), theirs.title.clone())?,
        beta: agreed(BETA, ours.beta, theirs.beta)?,
        max_fpr: agreed(MAX_FPR, ours.max_fpr, theirs.max_fpr)?,
        confidence: agreed(CI, ours.confidence, theirs.confidence)?,
        eps: agreed(EPS, ours.eps, theirs.eps)?,
        weight_kind: agreed(WEIGHT_KIND, ours.weight_kind, theirs.weight_kind)?,
        logits: ours.logits,
        lower_is_positive: ours.lower_is_positive.clone(),
        plots: ours.plots,
        goal: None,
        // An accumulator has no groups or slices for these to apply to.
        gauc_weight: ours.gauc_weight,
        require_each_slice: ours.require_each_slice,
        slice_gates: ours.slice_gates.clone(),
        min_rows: ours.min_rows,
        sort: ours.sort.clone(),
        top: ours.top,
    })
}

fn agreed_list<T: Clone + PartialEq + Debug>(
    parameter: Parameter,
    ours: &[T],
    theirs: &[T],
) -> Result<Vec<T>, Error> {
    let [ours, theirs] = [ours, theirs].map(|list| Some(list).filter(|list| !list.is_empty()));
    Ok(agreed(parameter, ours, theirs)?.unwrap_or_default().to_vec())
}

/// The value that either side has set.
fn agreed<T: PartialEq + Debug>(
    parameter: Parameter,
    ours: Option<T>,
    theirs: Option<T>,
) -> Result<Option<T>, Error> {
    match (ours, theirs) {
        (Some(ours), Some(theirs)) if ours != theirs => Err(usage_error(format!(
            "these accumulators cannot merge: {parameter} is {ours:?} in one and {theirs:?} in the other"
        ))),
        (ours, theirs) => Ok(ours.or(theirs)),
    }
}

//! The question of two accumulators that merge: what one leaves unset comes from the other.

use std::collections::BTreeSet;
use std::fmt::Debug;

use bineval_model::Error;
use bineval_model::parameter::{
    AT, BETA, CI, COST_FN, COST_FP, ECE_BINNING, ECE_BINS, EPS, GAUC_WEIGHT, MAX_FPR, MIN_ROWS,
    NEGATIVE_RATE, Parameter, REQUIRE, REQUIRE_SLICES, SORT, THRESHOLD, TITLE, TOP, TRAIN_NEGATIVE_RATE,
    WEIGHT_KIND,
};
use bineval_model::request::Question;

use crate::usage_error;

/// Every field is named, so that a new one cannot be lost in a merge unnoticed.
pub(super) fn merged_question(ours: &Question, theirs: &Question) -> Result<Question, Error> {
    Ok(Question {
        gates: agreed_gates(REQUIRE, &ours.gates, &theirs.gates)?,
        slice_gates: agreed_gates(REQUIRE_SLICES, &ours.slice_gates, &theirs.slice_gates)?,
        require_each_slice: ours.require_each_slice || theirs.require_each_slice,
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
        negative_rate: agreed(NEGATIVE_RATE, ours.negative_rate, theirs.negative_rate)?,
        train_negative_rate: agreed(
            TRAIN_NEGATIVE_RATE,
            ours.train_negative_rate,
            theirs.train_negative_rate,
        )?,
        logits: ours.logits,
        lower_is_positive: ours.lower_is_positive.clone(),
        plots: ours.plots,
        goal: None,
        // An accumulator refuses these two.
        margin: None,
        fail_on_finding: false,
        gauc_weight: agreed(GAUC_WEIGHT, ours.gauc_weight, theirs.gauc_weight)?,
        min_rows: agreed(MIN_ROWS, ours.min_rows, theirs.min_rows)?,
        sort: agreed(SORT, ours.sort.clone(), theirs.sort.clone())?,
        top: agreed(TOP, ours.top, theirs.top)?,
    })
}

/// They agree in any order and spacing.
fn agreed_gates(parameter: Parameter, ours: &[String], theirs: &[String]) -> Result<Vec<String>, Error> {
    let gate_set = |gates: &[String]| {
        let gates: BTreeSet<String> = gates.iter().map(|gate| gate.split_whitespace().collect()).collect();
        Some(gates).filter(|gates| !gates.is_empty())
    };
    agreed(parameter, gate_set(ours), gate_set(theirs))?;
    Ok(if ours.is_empty() { theirs } else { ours }.to_vec())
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

//! Evaluations and comparisons from JSON, and what they show of the question that they answer.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::Deserialize;

use super::Readable;
use super::points::{ByName, PointJson, in_order};
use crate::parameter::REQUIRE;
use crate::report::number::Number;
use crate::report::{
    Best, Bounds, Comparison, Delta, Deltas, Evaluation, PendingVerdicts, Report, Slice, Verdict, comparison,
    one_sided_comparison,
};
use crate::request::Question;
use crate::{Condition, Interval, Metric, PointMetric, Settings};

#[derive(Deserialize)]
pub(super) struct EvaluationJson {
    score: String,
    slice: Slice,
    rows: u64,
    positives: u64,
    negatives: u64,
    clusters: Option<u64>,
    metrics: ByName<Number>,
    undefined: BTreeMap<String, String>,
    thresholds: Vec<PointJson>,
    #[serde(default)]
    at: Vec<Option<PointJson>>,
    best: ByName<PointJson>,
    #[serde(default)]
    intervals: ByName<Interval>,
    #[serde(default)]
    bounds: ByName<Bounds>,
    notes: Vec<String>,
    #[serde(default)]
    gates: Vec<VerdictJson>,
}

#[derive(Deserialize)]
pub(super) struct ComparisonJson {
    slice: Slice,
    // A report of another kind has no such keys, and must not pass for one whose sides are null.
    #[serde(deserialize_with = "Option::deserialize")]
    baseline: Option<EvaluationJson>,
    #[serde(deserialize_with = "Option::deserialize")]
    candidate: Option<EvaluationJson>,
    delta: Option<DeltasJson>,
    #[serde(default)]
    gates: Vec<VerdictJson>,
}

#[derive(Deserialize)]
struct DeltasJson {
    #[serde(default)]
    at: Vec<Option<ByName<Delta>>>,
    #[serde(flatten)]
    by_name: ByName<Delta>,
}

#[derive(Deserialize)]
struct VerdictJson {
    gate: String,
    value: Option<Number>,
    passed: bool,
    reason: Option<String>,
}

impl Readable for Evaluation {
    type Json = EvaluationJson;

    fn slice(&self) -> &Slice {
        &self.slice
    }

    fn read(results: Vec<EvaluationJson>, head: &mut Report<Self>) -> Result<Vec<Self>, String> {
        note_gates(head, results.iter().map(|result| (&result.slice, &result.gates[..])));
        let judged = |mut result: EvaluationJson| {
            let gates = verdicts(std::mem::take(&mut result.gates), &result.slice, &head.question)?;
            Ok(Self { gates, ..result.into_evaluation(head)? })
        };
        let results = results.into_iter().map(judged).collect::<Result<Vec<_>, String>>()?;
        note_points(&mut head.question, results.iter())?;
        Ok(results)
    }
}

impl Readable for Comparison {
    type Json = ComparisonJson;

    fn slice(&self) -> &Slice {
        &self.slice
    }

    fn read(results: Vec<ComparisonJson>, head: &mut Report<Self>) -> Result<Vec<Self>, String> {
        note_gates(head, results.iter().map(|result| (&result.slice, &result.gates[..])));
        let results = results.into_iter().map(|result| result.into_comparison(head));
        let results = results.collect::<Result<Vec<_>, _>>()?;
        let sides = results.iter().flat_map(|result| [&result.baseline, &result.candidate]);
        note_points(&mut head.question, sides.filter(|side| !side.is_absent()))?;
        Ok(results)
    }
}

impl EvaluationJson {
    /// Without its verdicts, which the side of a comparison does not have.
    pub(super) fn into_evaluation<T>(mut self, head: &Report<T>) -> Result<Evaluation, String> {
        if self.rows == 0 || self.thresholds.is_empty() || self.at.len() != head.run.at.len() {
            return Err(format!("a result of {:?} lacks rows, thresholds or operating points", self.score));
        }
        let point = |point: PointJson| point.into_point(head.weighted);
        let [f1, youden, top_left] =
            ["f1", "youden", "top_left"].map(|name| self.best.remove(name).flatten().map(point));
        let with_reason = |(metric, value): (Metric, Option<Number>)| {
            let reason = || Cow::from(self.undefined.remove(metric.name()).unwrap_or_default());
            (metric, value.map(|number| number.0).ok_or_else(reason))
        };
        Ok(Evaluation {
            metrics: in_order(&self.metrics, Metric::name).into_iter().map(with_reason).collect(),
            gates: Vec::new(),
            score: self.score,
            slice: self.slice,
            rows: self.rows,
            positives: self.positives,
            negatives: self.negatives,
            clusters: self.clusters,
            bounds: in_order(&self.bounds, Metric::name),
            intervals: in_order(&self.intervals, Metric::name),
            plots: None,
            thresholds: self.thresholds.into_iter().map(point).collect(),
            at: self.at.into_iter().map(|found| found.map(point)).collect(),
            best: Best { f1, youden, top_left },
            notes: self.notes,
            pending: PendingVerdicts::none(),
        })
    }
}

impl ComparisonJson {
    pub(super) fn into_comparison<T>(self, head: &Report<T>) -> Result<Comparison, String> {
        let side = |side: EvaluationJson| side.into_evaluation(head);
        let is_slice = !self.slice.is_whole();
        let found = match (self.baseline, self.candidate, self.delta) {
            (Some(baseline), Some(candidate), Some(deltas)) if deltas.at.len() == head.run.at.len() => {
                comparison(side(baseline)?, side(candidate)?, deltas.into_deltas())
            }
            (Some(baseline), None, None) if is_slice => one_sided_comparison(side(baseline)?, true),
            (None, Some(candidate), None) if is_slice => one_sided_comparison(side(candidate)?, false),
            _ => return Err("a comparison lacks a side, or some of its differences".to_owned()),
        };
        Ok(Comparison {
            gates: verdicts(self.gates, &self.slice, &head.question)?,
            slice: self.slice,
            ..found
        })
    }
}

impl DeltasJson {
    fn into_deltas(self) -> Deltas {
        let first = in_order(&self.by_name, PointMetric::name);
        let unmet = Vec::from_iter(first.iter().map(|&(rate, _)| (rate, None)));
        let at = self.at.iter().map(|rates| match rates {
            Some(rates) => in_order(rates, PointMetric::name),
            None => unmet.clone(),
        });
        Deltas {
            of_metrics: in_order(&self.by_name, Metric::name),
            of_points: std::iter::once(first).chain(at).collect(),
        }
    }
}

/// The gates of the question are those of the first whole population and of the first slice.
fn note_gates<'a, T>(
    head: &mut Report<T>,
    results: impl Iterator<Item = (&'a Slice, &'a [VerdictJson])> + Clone,
) {
    let gates_of_first = |is_whole: bool| {
        let (_, verdicts) = results.clone().find(|(slice, _)| slice.is_whole() == is_whole)?;
        Some(Vec::from_iter(verdicts.iter().map(|verdict| verdict.gate.clone())))
    };
    let of_whole = gates_of_first(true).unwrap_or_default();
    let of_slices = gates_of_first(false);
    head.judges_no_slice = head.passed == Some(true)
        && of_whole.is_empty()
        && of_slices.is_none()
        && head.slices_hidden > Some(0);
    let of_slices = of_slices.unwrap_or_default();
    let question = &mut head.question;
    question.require_each_slice = of_slices.starts_with(&of_whole);
    question.slice_gates = of_slices.strip_prefix(&of_whole[..]).unwrap_or(&of_slices).to_vec();
    question.gates = of_whole;
}

fn verdicts(found: Vec<VerdictJson>, slice: &Slice, question: &Question) -> Result<Vec<Verdict>, String> {
    let first = if slice.is_whole() || question.require_each_slice { 0 } else { question.gates.len() };
    let end = question.gates.len() + if slice.is_whole() { 0 } else { question.slice_gates.len() };
    if !question.all_gates().take(end).skip(first).eq(found.iter().map(|verdict| &verdict.gate)) {
        return Err("its results are judged by different gates".to_owned());
    }
    let verdict = |(VerdictJson { gate, value, passed, reason }, index)| {
        let limit = Condition::parse(REQUIRE, &gate).map_err(|error| error.to_string())?.limit;
        Ok(Verdict { gate, value: value.map(|number| number.0), passed, reason, limit, index })
    };
    found.into_iter().zip(first..).map(verdict).collect()
}

/// Notes the thresholds, and which metrics points have, since outputs choose their columns by the question.
fn note_points<'a>(
    question: &mut Question,
    mut results: impl Iterator<Item = &'a Evaluation>,
) -> Result<(), String> {
    let Some(first) = results.next() else { return Ok(()) };
    if results.any(|result| result.thresholds.len() != first.thresholds.len()) {
        return Err("its results have different numbers of thresholds".to_owned());
    }
    let thresholds = Vec::from_iter(first.thresholds.iter().map(|point| point.threshold));
    if thresholds != Settings::of(question).requested_thresholds() {
        question.thresholds = thresholds;
    }
    // JSON does not have these values. No output shows beta, nor one cost without the other, so any value will do.
    let stand_in = |wanted| first.thresholds[0].metrics().any(|(metric, _)| metric == wanted).then_some(1.0);
    question.beta = stand_in(PointMetric::FBeta);
    question.cost_fp = stand_in(PointMetric::Cost);
    Ok(())
}

//! A report as its page reads it: the models that it is of, and the results of each score or candidate.

use std::collections::HashMap;

use bineval_model::{Comparison, Evaluation, Metric, Report};

use super::cut_offs::{self, CutOff};
use super::words;
use crate::views::gates::Named;

/// A result of one model, or of a baseline and a candidate.
pub(crate) trait Sided: Named {
    /// What each of its evaluations is, where that needs saying.
    const ROLES: &[&str];

    fn sides(&self) -> Vec<&Evaluation>;

    /// The score that it is of, or the candidate's.
    fn score(&self) -> &str;
}

impl Sided for Evaluation {
    const ROLES: &[&str] = &[""];

    fn sides(&self) -> Vec<&Evaluation> {
        vec![self]
    }

    fn score(&self) -> &str {
        &self.score
    }
}

impl Sided for Comparison {
    const ROLES: &[&str] = &[" (baseline)", " (candidate)"];

    fn sides(&self) -> Vec<&Evaluation> {
        vec![&self.baseline, &self.candidate]
    }

    fn score(&self) -> &str {
        &self.candidate.score
    }
}

/// One score on the whole of one sample.
pub(super) struct Model<'a> {
    /// With its role, in a comparison.
    pub(super) name: String,
    /// The name, cut for a legend.
    pub(super) short_name: String,
    pub(super) result: &'a Evaluation,
    pub(super) is_lower_positive: bool,
}

/// The results of one score, or of one candidate.
pub(super) struct Series<'a, T> {
    pub(super) name: String,
    pub(super) whole: &'a T,
    pub(super) slices: &'a [T],
    pub(super) past_top: Vec<&'a T>,
}

impl<'a, T> Series<'a, T> {
    /// Gates judge all of these.
    pub(super) fn all_slices(&self) -> impl Iterator<Item = &'a T> + Clone {
        self.slices.iter().chain(self.past_top.iter().copied())
    }
}

pub(super) struct Outline<'a, T> {
    pub(super) report: &'a Report<T>,
    /// Never empty, and neither is `models`.
    pub(super) series: Vec<Series<'a, T>>,
    pub(super) models: Vec<Model<'a>>,
}

impl<'a, T: Sided> Outline<'a, T> {
    /// `None` if there are no results.
    pub(super) fn new(report: &'a Report<T>) -> Option<Self> {
        let mut past_top: HashMap<&str, Vec<&T>> = HashMap::new();
        report.past_top.iter().for_each(|result| past_top.entry(result.score()).or_default().push(result));
        let chunks = Vec::from_iter(report.results.chunk_by(|_, next| !next.slice().is_whole()));
        let names = words::distinct(chunks.iter().map(|chunk| chunk[0].score()), words::LONGEST_NAME);
        let series = chunks.into_iter().zip(names).map(|(chunk, name)| Series {
            name,
            whole: &chunk[0],
            slices: &chunk[1..],
            past_top: past_top.remove(chunk[0].score()).unwrap_or_default(),
        });
        let series: Vec<_> = series.collect();
        (!series.is_empty()).then(|| Self { report, models: models(report, &series), series })
    }

    pub(super) fn has_probabilities(&self) -> bool {
        self.models.iter().any(|model| is_probability(model.result))
    }

    /// Whether a metric means anything for these scores.
    pub(super) fn shows(&self, metric: Metric) -> bool {
        self.has_probabilities() || !needs_probabilities(metric)
    }

    /// The cut-offs that were asked for and are met, or else the default threshold if every score is a probability.
    pub(super) fn cut_offs(&self) -> Vec<CutOff> {
        let mut asked = cut_offs::asked(self.report);
        if asked.is_empty() && self.models.iter().all(|model| is_probability(model.result)) {
            asked.push(cut_offs::first_threshold(self.report));
        }
        asked.retain(|cut_off| self.models.iter().any(|model| cut_off.point(model.result).is_some()));
        asked
    }
}

fn models<'a, T: Sided>(report: &Report<T>, series: &[Series<'a, T>]) -> Vec<Model<'a>> {
    let shares_baseline = T::ROLES.len() > 1 && !report.run.has_two_samples();
    let sides = series.iter().enumerate().flat_map(|(index, series)| {
        series.whole.sides().into_iter().zip(T::ROLES).skip(usize::from(shares_baseline && index > 0))
    });
    let sides: Vec<_> = sides.collect();
    let names = |most| words::distinct(sides.iter().map(|(result, _)| result.score.as_str()), most);
    let names = names(words::LONGEST_NAME).into_iter().zip(names(words::LONGEST_IN_LEGEND));
    let model = |(&(result, role), (name, short_name)): (&(&'a Evaluation, &&str), (String, String))| Model {
        name: name + role,
        short_name: short_name + role,
        result,
        is_lower_positive: report.run.lower_is_positive.contains(&result.score),
    };
    sides.iter().zip(names).map(model).collect()
}

/// Logits count, since they stand for probabilities. For any other score, nothing singles out 0.5.
pub(super) fn is_probability(result: &Evaluation) -> bool {
    result.metric(Metric::Brier).is_some()
}

pub(super) fn needs_probabilities(metric: Metric) -> bool {
    use Metric::*;
    matches!(metric, LogLoss | NormalizedEntropy | Brier | CalibrationRatio | Ece)
}

/// Why a metric is undefined, without the advice that may follow.
pub(super) fn reason(result: &Evaluation, metric: Metric) -> Option<&str> {
    let reason = result.metrics().find(|&(other, _)| other == metric)?.1.err()?;
    reason.split(';').next()
}

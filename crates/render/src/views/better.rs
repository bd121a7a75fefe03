//! Which of two models a difference favours. Tables and pages both ask here, so they cannot disagree.

use bineval_model::{Better, Delta, MetricTable, Slice};

use crate::output::numbers;

#[derive(Clone, Copy)]
pub(crate) enum BetterModel {
    Candidate,
    Baseline,
    /// Chance could explain the difference.
    Unclear,
    /// No row or cluster tells the models apart.
    Neither,
}

impl BetterModel {
    /// `None` without an interval, and for a metric of which neither more nor less is better.
    pub(crate) fn of(metric: impl MetricTable, delta: Delta, slice: &Slice, level: f64) -> Option<Self> {
        let is_higher_better = is_higher_better(metric)?;
        let interval = delta.interval?;
        // Among many slices, some intervals leave out zero by chance alone.
        let is_clear = match slice.is_whole() {
            // Without a p the standard error is 0, and an interval of no width proves nothing.
            true => delta.p.is_some() && (interval.low > 0.0 || interval.high < 0.0),
            false => delta.q.is_some_and(|q| q < 1.0 - level),
        };
        Some(match is_clear {
            true if (delta.value > 0.0) == is_higher_better => Self::Candidate,
            true => Self::Baseline,
            false if interval.low == 0.0 && interval.high == 0.0 => Self::Neither,
            false => Self::Unclear,
        })
    }

    pub(super) fn word(self) -> &'static str {
        match self {
            Self::Candidate => "candidate",
            Self::Baseline => "baseline",
            Self::Unclear => "unclear",
            Self::Neither => "neither",
        }
    }
}

fn is_higher_better(metric: impl MetricTable) -> Option<bool> {
    let better = metric.traits().better;
    (better != Better::Neither).then_some(better == Better::Higher)
}

pub(crate) fn direction(metric: impl MetricTable) -> Option<&'static str> {
    is_higher_better(metric).map(|is_higher| if is_higher { "higher" } else { "lower" })
}

pub(crate) fn rule_for_slices(level: f64) -> String {
    let limit = numbers::without_last_bits(1.0 - level);
    format!("A model is better in a slice only if q, which is p adjusted for all slices, is under {limit}.")
}

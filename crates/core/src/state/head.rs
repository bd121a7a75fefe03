//! What a state says that it counted, and what must agree for it to join a run.

use std::collections::BTreeSet;

use bineval_model::parameter::{BY, LOGITS, LOWER_IS_POSITIVE, METHOD_BINNED, METHOD_EXACT, WEIGHT};
use bineval_model::{Method, Settings};
use serde::{Deserialize, Serialize};

use crate::{Error, RowCounts};

/// What was counted. A section for each score follows it, in the same order.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Head {
    pub scores: Vec<String>,
    pub method: Method,
    pub logits: bool,
    pub weighted: bool,
    /// The thresholds that a binned state was counted for. They are text because JSON has no infinity.
    thresholds: Vec<String>,
    pub rows_dropped: u64,
    /// The columns of each slicing.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub slices: Vec<Vec<String>>,
    /// The scores that were negated before they were counted. Thresholds above are on their own scale.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub lower_is_positive: Vec<String>,
}

impl Head {
    pub fn new(scores: Vec<String>, method: Method, weighted: bool, settings: &Settings) -> Self {
        let thresholds = if method == Method::Binned { settings.requested_thresholds() } else { &[] };
        let thresholds = thresholds.iter().map(|threshold| format!("{threshold:?}")).collect();
        Self {
            scores,
            method,
            logits: settings.logits,
            weighted,
            thresholds,
            rows_dropped: 0,
            slices: Vec::new(),
            lower_is_positive: Vec::new(),
        }
    }

    pub fn thresholds(&self) -> Vec<f64> {
        self.thresholds
            .iter()
            .filter_map(|text| text.parse().ok())
            .filter(|threshold: &f64| !threshold.is_nan())
            .collect()
    }

    pub(super) fn is_valid(&self) -> bool {
        !self.scores.is_empty()
            && self.thresholds().len() == self.thresholds.len()
            && self.rows_dropped <= RowCounts::MAX_ROWS
            && self.has_distinct_slicings()
    }

    pub fn is_negated(&self, score: &str) -> bool {
        self.lower_is_positive.iter().any(|name| name == score)
    }

    /// Neither the order of slicings nor that of their columns changes what was counted.
    fn slicings(&self) -> BTreeSet<BTreeSet<&str>> {
        self.slices.iter().map(|columns| columns.iter().map(String::as_str).collect()).collect()
    }

    /// Whether each slicing has columns, and neither a slicing nor a column within one repeats.
    pub fn has_distinct_slicings(&self) -> bool {
        let columns: usize = self.slicings().iter().map(BTreeSet::len).sum();
        columns == self.slices.iter().map(Vec::len).sum::<usize>() && !self.slices.iter().any(Vec::is_empty)
    }

    /// Names the first thing that keeps a state from being merged into a run like this one, apart from its slices.
    pub fn check_merge(&self, state: &Self) -> Result<(), Error> {
        let descriptions: [fn(&Self) -> String; 5] = [
            |head| {
                let mut names = head.scores.clone();
                names.sort();
                format!("the scores {names:?}")
            },
            |head| if head.logits { format!("logits ({LOGITS})") } else { "probabilities".to_owned() },
            |head| match BTreeSet::from_iter(head.scores.iter().filter(|score| head.is_negated(score))) {
                negated if negated.is_empty() => format!("counts without {LOWER_IS_POSITIVE}"),
                negated => format!("counts with {LOWER_IS_POSITIVE} for {:?}", Vec::from_iter(negated)),
            },
            |head| {
                if head.weighted { format!("weighted rows ({WEIGHT})") } else { "unweighted rows".to_owned() }
            },
            |head| {
                format!(
                    "counts by {}",
                    if head.method == Method::Binned { METHOD_BINNED } else { METHOD_EXACT }
                )
            },
        ];
        match descriptions
            .iter()
            .map(|describe| (describe(state), describe(self)))
            .find(|(state, run)| state != run)
        {
            Some((state, run)) => Err(Error::StateMismatch { state, run }),
            None => Ok(()),
        }
    }

    /// A run that chose its slicings needs a source for each. Any other must have just those of the state, so that none
    /// is dropped unasked, whichever input comes first.
    pub fn check_slicings(&self, state: &Self, are_chosen: bool) -> Result<(), Error> {
        if !are_chosen && self.slicings() != state.slicings() {
            return Err(Error::SlicingsDiffer {
                state: state.describe_slices(),
                run: self.describe_slices(),
            });
        }
        match self.slices.iter().find(|wanted| state.source_of(wanted).is_none()) {
            Some(wanted) => {
                Err(Error::UnsavedSlicing { state: state.describe_slices(), wanted: mention(wanted) })
            }
            None => Ok(()),
        }
    }

    /// The place of the saved slicing whose slices add up to those of `wanted`. The narrowest has the fewest to add.
    pub(super) fn source_of(&self, wanted: &[String]) -> Option<usize> {
        let has_columns = |&place: &usize| wanted.iter().all(|column| self.slices[place].contains(column));
        (0..self.slices.len()).filter(has_columns).min_by_key(|&place| self.slices[place].len())
    }

    /// Whether this has each slicing of `other`, with no more and no fewer columns.
    pub fn has_slicings_of(&self, other: &Self) -> bool {
        self.slicings().is_superset(&other.slicings())
    }

    pub fn describe_slices(&self) -> String {
        match &self.slices[..] {
            [] => format!("no slices (no {BY})"),
            slicings => format!(
                "the slices of {}",
                Vec::from_iter(slicings.iter().map(|columns| mention(columns))).join(" ")
            ),
        }
    }
}

fn mention(columns: &[String]) -> String {
    format!("{BY} {:?}", columns.join(","))
}

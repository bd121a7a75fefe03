//! Which columns the rows of an accumulator have, and the job that counts such rows.

use bineval_core::state::Head;
use bineval_model::parameter::{BY, CLUSTER, COST_FN_COLUMN, COST_FP_COLUMN, GAUC};
use bineval_model::request::Columns;
use bineval_model::{Error, Request};
use serde::{Deserialize, Serialize};

use crate::capabilities::Purpose;
use crate::job::{Job, check_negated_scores};
use crate::usage_error;

/// What is empty here is left open until there are rows.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub scores: Vec<String>,
    pub slicings: Vec<Vec<String>>,
    pub gauc: Option<String>,
    pub cluster: Option<String>,
    /// The first score is a baseline, and the others are its candidates.
    pub compares: bool,
}

impl Shape {
    pub(super) fn of(columns: &Columns) -> Self {
        let Columns { scores, slicings, gauc, cluster, .. } = columns.clone();
        Self { scores, slicings, gauc, cluster, compares: false }
    }

    /// Counts say neither whose a row was, nor which scores it had together.
    pub(super) fn needs_rows(&self) -> bool {
        self.compares || self.gauc.is_some() || self.cluster.is_some()
    }

    /// The part of it that counts can hold.
    pub(super) fn counted(&self) -> Self {
        Self { scores: self.scores.clone(), slicings: self.slicings.clone(), ..Self::default() }
    }

    /// What this leaves open is taken from `other`.
    pub(super) fn or(&self, other: &Self) -> Self {
        Self {
            scores: if self.scores.is_empty() { &other.scores } else { &self.scores }.clone(),
            slicings: if self.slicings.is_empty() { &other.slicings } else { &self.slicings }.clone(),
            gauc: self.gauc.clone().or_else(|| other.gauc.clone()),
            cluster: self.cluster.clone().or_else(|| other.cluster.clone()),
            compares: self.compares || other.compares,
        }
    }

    /// With the default names, if it has none. A reversed score has the name that `request` gives it.
    pub(super) fn named(&self, request: &Request) -> Self {
        let scores = match (self.compares, request.question.lower_is_positive.first()) {
            (true, _) => vec!["baseline".to_owned(), "candidate".to_owned()],
            (false, reversed) => vec![reversed.map_or("score", String::as_str).to_owned()],
        };
        self.or(&Self { scores, ..Self::default() })
    }

    /// The first thing that differs, as this has it and as `other` does. The order of scores does not count.
    pub(super) fn difference(&self, other: &Self) -> Option<(String, String)> {
        let descriptions: [fn(&Self) -> String; 5] = [
            |shape| {
                let mut names = shape.scores.clone();
                names.sort();
                format!("the scores {names:?}")
            },
            |shape| match shape.slicings.is_empty() {
                true => format!("no {BY}"),
                false => format!("{BY} {:?}", Vec::from_iter(shape.slicings.iter().map(|by| by.join(",")))),
            },
            |shape| shape.gauc.as_ref().map_or(format!("no {GAUC}"), |name| format!("{GAUC} {name:?}")),
            |shape| {
                shape.cluster.as_ref().map_or(format!("no {CLUSTER}"), |name| format!("{CLUSTER} {name:?}"))
            },
            |shape| if shape.compares { "a baseline" } else { "no baseline" }.to_owned(),
        ];
        descriptions
            .iter()
            .map(|describe| (describe(self), describe(other)))
            .find(|(ours, theirs)| ours != theirs)
    }

    pub(super) fn fill(&self, columns: Columns) -> Columns {
        let Self { scores, slicings, gauc, cluster, .. } = self.clone();
        Columns { scores, slicings, gauc, cluster, ..columns }
    }

    pub(super) fn purpose(&self) -> Purpose {
        if self.compares { Purpose::Comparison } else { Purpose::Metrics }
    }

    /// The job of an accumulator that has counted nothing.
    pub(super) fn first_job(&self, request: &Request) -> Result<Job, Error> {
        Job::check(self.request(request)?, self.purpose(), false)
    }

    /// The job of `request` for rows of this shape, which are counted as `counted` says.
    pub(super) fn job(&self, request: &Request, purpose: Purpose, counted: &Head) -> Result<Job, Error> {
        let mut counted = counted.clone();
        counted.slices.clear();
        Job::for_state(self.request(request)?, purpose, &counted)
    }

    /// The request's own columns only say how tables are read.
    fn request(&self, request: &Request) -> Result<Request, Error> {
        refuse_row_costs(&request.columns)?;
        let columns = self.fill(Columns { max_slices: request.columns.max_slices, ..Columns::default() });
        let mut request = Request { columns, ..request.clone() };
        // One request may serve several accumulators of one score each.
        if let [score] = &self.scores[..]
            && request.question.lower_is_positive.contains(score)
        {
            request.question.lower_is_positive = vec![score.clone()];
        }
        check_negated_scores(&request).map(|()| request)
    }

    pub(super) fn check_takes_counts(&self) -> Result<(), Error> {
        match self.needs_rows() {
            true => Err(usage_error(format!(
                "{GAUC}, {CLUSTER} and a comparison need rows, and this is a saved state"
            ))),
            false => Ok(()),
        }
    }
}

/// No shape has costs, so they would be lost.
pub(super) fn refuse_row_costs(columns: &Columns) -> Result<(), Error> {
    match columns.has_row_costs() {
        true => Err(usage_error(format!(
            "an accumulator cannot do {COST_FP_COLUMN} or {COST_FN_COLUMN}: give threshold the rows themselves"
        ))),
        false => Ok(()),
    }
}

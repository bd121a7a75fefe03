//! A job as every process of a cluster knows it. Only their threads, memory and spill folders differ.

use bineval_model::parameter::{LABEL, SCORE};
use bineval_model::{CurveKind, Error, Goal, Request, Target};
use serde::{Deserialize, Serialize};

use crate::capabilities::{self, Purpose};
use crate::job::Job;
use crate::{inputs, usage_error};

/// What goes beside the request.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Ask {
    Evaluations,
    Comparisons,
    Thresholds(Goal),
    /// With the most points, or `None` for all of them.
    Curves(CurveKind, Option<usize>),
}

impl Ask {
    /// The job, and the target of a search.
    pub(super) fn check(&self, mut request: Request) -> Result<(Job, Option<Target>), Error> {
        capabilities::check_spark(&request)?;
        if !request.columns.are_named() {
            return Err(usage_error(format!("name the columns to use with {LABEL} and {SCORE}")));
        }
        match self {
            Self::Evaluations => Ok((inputs::check(request, Purpose::Metrics)?, None)),
            Self::Comparisons => Ok((inputs::check(request, Purpose::Comparison)?, None)),
            Self::Thresholds(goal) => {
                request.question.take_goal(goal);
                let job = inputs::check(request, Purpose::Sweep)?;
                Target::new(goal, &job.settings).map(|target| (job, Some(target)))
            }
            Self::Curves(kind, most_points) => {
                inputs::check_curve(&request.question, *kind, *most_points)?;
                Ok((inputs::check(request, Purpose::Sweep)?, None))
            }
        }
    }
}

/// The studies of a job. Cohorts are numbered by slice, and within that by study.
#[derive(Clone, Copy)]
pub(super) struct Studies {
    pub(super) count: usize,
    /// The number of models in one study.
    pub(super) models: usize,
}

impl Studies {
    pub(super) fn of(job: &Job) -> Self {
        let models = 1 + usize::from(job.purpose == Purpose::Comparison);
        Self { count: job.head.scores.len() + 1 - models, models }
    }

    pub(super) fn cohort(self, slice: usize, study: usize) -> usize {
        slice * self.count + study
    }

    pub(super) fn slice_of(self, cohort: usize) -> usize {
        cohort / self.count
    }

    /// The index of the score of one of a cohort's models.
    pub(super) fn column(self, cohort: usize, model: usize) -> usize {
        if model + 1 < self.models { 0 } else { cohort % self.count + model }
    }

    pub(super) fn last_column(self, cohort: usize) -> usize {
        self.column(cohort, self.models - 1)
    }
}

impl Job {
    /// Whether standard errors need each row with its ranks.
    pub(super) fn ranks_rows(&self) -> bool {
        self.purpose == Purpose::Comparison || self.has_clusters()
    }

    pub(super) fn sends_rows(&self) -> bool {
        self.ranks_rows() || self.has_gauc()
    }
}

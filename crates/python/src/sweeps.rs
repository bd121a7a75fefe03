//! What a search for a threshold and a curve take beside a request, wherever their rows come from.

use bineval_model::parameter::{MAXIMIZE, MINIMIZE, POINTS};
use bineval_model::request::values;
use bineval_model::{CurveKind, unknown_name};
use pyo3::prelude::*;

use crate::curves::KINDS;
use crate::errors::usage_error;

const DEFAULT_POINTS: usize = 1000;

/// Costs are not part of it here, since the request has them.
#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Goal(pub(crate) bineval_model::Goal);

#[pymethods]
impl Goal {
    #[new]
    fn new(maximize: Option<String>, minimize: Option<String>, subject_to: Vec<String>) -> PyResult<Self> {
        let objective = match (maximize, minimize) {
            (Some(metric), None) => bineval_model::Goal::maximize(metric),
            (None, Some(metric)) => bineval_model::Goal::minimize(metric),
            _ => return Err(usage_error(format!("give either {MAXIMIZE} or {MINIMIZE}"))),
        };
        Ok(Self(subject_to.into_iter().fold(objective, bineval_model::Goal::subject_to)))
    }
}

/// Which curve is traced, and how finely.
#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Tracing {
    pub(crate) kind: CurveKind,
    /// `None` stands for all of them.
    pub(crate) most_points: Option<usize>,
}

#[pymethods]
impl Tracing {
    /// `points` is the text that the flag takes.
    #[new]
    fn new(kind: &str, points: Option<&str>) -> PyResult<Self> {
        let Some((_, kind)) = KINDS.into_iter().find(|&(name, _)| name == kind) else {
            let problem = unknown_name(kind, KINDS.into_iter().map(|(name, _)| name));
            return Err(usage_error(format!("the first argument is the kind of curve: {problem}")));
        };
        let most_points = match points {
            None => Some(DEFAULT_POINTS),
            Some("all") => None,
            Some(text) => Some(values::parse_small_count(text).map_err(|expected| {
                usage_error(format!("invalid value {text:?} for {POINTS}: {expected}, or \"all\""))
            })?),
        };
        Ok(Self { kind, most_points })
    }
}

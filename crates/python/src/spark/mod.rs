//! The engine's `distributed`, for `bineval.spark`, which only moves its messages.

mod cluster;
mod task;

use std::path::PathBuf;

use bineval_engine::distributed::{self, Outcome, Venue};
use bineval_model::{Cancellation, Report};
use bineval_outputs::OutputFiles;
use bineval_render::files::Savable;
use pyo3::prelude::*;

use self::cluster::PythonCluster;
pub(crate) use self::task::SparkTask;
use crate::answer::{Answer, KeptReport};
use crate::answerable::Answerable;
use crate::errors::raised;
use crate::request::Request;
use crate::sweeps::{Goal, Tracing};

/// Each question is one attempt on a cluster. It gives `None` if rows were computed again and changed.
#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct SparkJob {
    request: bineval_model::Request,
    paths: Vec<PathBuf>,
    reducers: Option<usize>,
    picture: Option<PathBuf>,
    output: Vec<PathBuf>,
}

#[pymethods]
impl SparkJob {
    #[new]
    fn new(
        request: &Request,
        paths: Vec<PathBuf>,
        reducers: Option<usize>,
        picture: Option<PathBuf>,
        output: Vec<PathBuf>,
    ) -> Self {
        Self { request: request.0.clone(), paths, reducers, picture, output }
    }

    fn evaluate(&self, cluster: Bound<PyAny>) -> PyResult<Option<Answer>> {
        self.ask(cluster, distributed::evaluate)
    }

    fn compare(&self, cluster: Bound<PyAny>) -> PyResult<Option<Answer>> {
        self.ask(cluster, distributed::compare)
    }

    fn threshold(&self, cluster: Bound<PyAny>, goal: &Goal) -> PyResult<Option<Answer>> {
        self.ask(cluster, |venue, request| distributed::find_thresholds(venue, request, &goal.0))
    }

    fn curve(&self, cluster: Bound<PyAny>, tracing: &Tracing) -> PyResult<Option<Answer>> {
        self.ask(cluster, |venue, request| {
            distributed::trace_curves(venue, request, tracing.kind, tracing.most_points)
        })
    }
}

impl SparkJob {
    fn ask<T: Answerable>(
        &self,
        cluster: Bound<PyAny>,
        question: impl FnOnce(Venue, bineval_model::Request) -> Outcome<T> + Send,
    ) -> PyResult<Option<Answer>>
    where
        Report<T>: Savable,
    {
        let py = cluster.py();
        let mut cluster = PythonCluster::new(cluster.unbind());
        let answer = py.detach(|| {
            let mut request = self.request.clone();
            let files = OutputFiles::begin(
                &self.output,
                self.picture.as_deref(),
                &self.paths,
                &mut request,
                &Cancellation::default(),
            )?;
            let venue = Venue { cluster: &mut cluster, paths: &self.paths, reducers: self.reducers };
            let Some(report) = question(venue, request)?.map(KeptReport::new) else { return Ok(None) };
            files.finish(&report.in_python_terms, 1)?;
            Ok(Some(Answer::from(report)))
        });
        cluster.into_failure().map_or_else(|| answer.map_err(raised), Err)
    }
}

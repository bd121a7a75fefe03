//! One question about files or columns, in the terms of the command's own flags.

use std::ffi::OsString;
use std::sync::Arc;

use bineval::Files;
use bineval_loader::Table;
use pyo3::prelude::*;

use crate::columns::Column;
use crate::report::Answer;
use crate::{refusal, work};

pub(crate) type Columns<'py> = Vec<(String, Bound<'py, Column>)>;

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Query(pub(crate) Arc<bineval_cli::embedded::Query>);

#[pymethods]
impl Query {
    #[new]
    fn new(arguments: Vec<OsString>) -> PyResult<Self> {
        Ok(Self(bineval_cli::embedded::Query::new(arguments).map_err(refusal)?.into()))
    }

    fn columns_among(&self, names: Vec<String>) -> PyResult<Vec<usize>> {
        self.0.files().columns_among(&names).map_err(refusal)
    }

    fn evaluate(&self, py: Python, columns: Option<Columns>) -> PyResult<Answer> {
        let (query, files) = (self.0.clone(), self.files(columns));
        work::run(py, move |job| {
            Answer::of_evaluations(
                job.pool.install(|| query.evaluate(files, job.stop.clone())).map_err(refusal)?,
            )
        })
    }

    fn compare(&self, py: Python, columns: Option<Columns>) -> PyResult<Answer> {
        let (query, files) = (self.0.clone(), self.files(columns));
        work::run(py, move |job| {
            Answer::of_comparisons(
                job.pool.install(|| query.compare(files, job.stop.clone())).map_err(refusal)?,
            )
        })
    }
}

impl Query {
    /// `columns` take the place of the inputs.
    pub(crate) fn files(&self, columns: Option<Columns>) -> Files {
        let chunks = |(name, column): (String, Bound<Column>)| (name, column.get().0.clone());
        match columns {
            Some(columns) => self.0.files().table(Table(columns.into_iter().map(chunks).collect())),
            None => self.0.files(),
        }
    }
}

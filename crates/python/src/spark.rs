//! The steps of the engine's `distributed`, for `bineval.spark`, which only moves their messages.

use std::io::{self, Read};
use std::path::PathBuf;

use bineval_engine::distributed::{self, Message};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyIterator;

use crate::answer::Answer;
use crate::errors::raised;
use crate::request::Request;

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct SparkJob(distributed::ClusterJob);

#[pymethods]
impl SparkJob {
    #[new]
    fn new(request: &Request, paths: Vec<PathBuf>) -> PyResult<Self> {
        distributed::ClusterJob::new(request.0.clone(), paths).map(Self).map_err(raised)
    }

    fn tasks(&self, py: Python, workers: usize) -> PyResult<(Vec<Message>, Message)> {
        py.detach(|| self.0.tasks(workers)).map_err(raised)
    }

    fn count_task(&self, py: Python, mapper: u64, task: PyBackedBytes) -> PyResult<SparkCounts> {
        py.detach(|| self.0.count_task(mapper, &task)).map(SparkCounts).map_err(raised)
    }

    fn count_stream(&self, mapper: u64, chunks: &Bound<PyAny>) -> PyResult<SparkCounts> {
        let count = |chunks: &mut Pulled| self.0.count_stream(mapper, Joined { chunks, current: None });
        pulling(chunks, count).map(SparkCounts)
    }

    fn merge(&self, summaries: &Bound<PyAny>) -> PyResult<Message> {
        pulling(summaries, |summaries| self.0.merge(summaries))
    }

    fn cuts(&self, summary: &[u8], workers: u64, reducers: Option<u64>) -> PyResult<(usize, Message)> {
        self.0.cuts(summary, workers, reducers).map_err(raised)
    }

    fn totals(&self, parcels: &Bound<PyAny>) -> PyResult<Message> {
        pulling(parcels, |parcels| distributed::totals(parcels))
    }

    fn layout(&self, py: Python, summary: &[u8], totals: Vec<PyBackedBytes>) -> PyResult<Option<Message>> {
        py.detach(|| self.0.layout(summary, &totals)).map_err(raised)
    }

    fn fold(&self, layout: &[u8], reducer: usize, parcels: &Bound<PyAny>) -> PyResult<Message> {
        pulling(parcels, |parcels| self.0.fold(layout, reducer, parcels))
    }

    fn report(
        &self,
        py: Python,
        summary: &[u8],
        layout: &[u8],
        folded: Vec<PyBackedBytes>,
    ) -> PyResult<Option<Answer>> {
        py.detach(|| {
            let report = self.0.report(summary, layout, &folded).map_err(raised)?;
            Ok(report.map(Answer::new))
        })
    }
}

#[pyclass(module = "bineval._native")]
pub(crate) struct SparkCounts(distributed::MapperOutput);

#[pymethods]
impl SparkCounts {
    #[getter]
    fn summary(&self) -> &[u8] {
        &self.0.summary
    }

    fn next_parcel(&mut self) -> PyResult<Option<Message>> {
        self.0.next().transpose().map_err(raised)
    }
}

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct SparkRouter(distributed::Router);

#[pymethods]
impl SparkRouter {
    #[new]
    fn new(cuts: &[u8]) -> PyResult<Self> {
        distributed::Router::new(cuts).map(Self).map_err(raised)
    }

    fn route(&self, parcel: PyBackedBytes) -> PyResult<Vec<(usize, Message)>> {
        self.0.route(&parcel).map_err(raised)
    }
}

/// Runs `work` without the GIL. If the iterable raises, so does this, whatever `work` made of its start.
fn pulling<R: Send>(
    iterable: &Bound<PyAny>,
    work: impl FnOnce(&mut Pulled) -> Result<R, bineval_model::Error> + Send,
) -> PyResult<R> {
    let mut pulled = Pulled { iterator: iterable.try_iter()?.unbind(), failure: None };
    let outcome = iterable.py().detach(|| work(&mut pulled));
    pulled.failure.map_or_else(|| outcome.map_err(raised), Err)
}

/// The bytes objects of a Python iterator, on any thread.
struct Pulled {
    iterator: Py<PyIterator>,
    failure: Option<PyErr>,
}

impl Iterator for Pulled {
    type Item = PyBackedBytes;

    fn next(&mut self) -> Option<PyBackedBytes> {
        if self.failure.is_some() {
            return None;
        }
        Python::attach(|py| {
            let item = self.iterator.bind(py).clone().next()?;
            item.and_then(|item| Ok(item.extract()?)).map_err(|error| self.failure = Some(error)).ok()
        })
    }
}

/// Chunks, end to end.
struct Joined<'a> {
    chunks: &'a mut Pulled,
    current: Option<io::Cursor<PyBackedBytes>>,
}

impl Read for Joined<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.current.as_mut().map_or(Ok(0), |chunk| chunk.read(buffer))?;
            if count > 0 || buffer.is_empty() {
                return Ok(count);
            }
            let Some(chunk) = self.chunks.next() else { return Ok(0) };
            self.current = Some(io::Cursor::new(chunk));
        }
    }
}

//! One step on an executor.

use bineval_engine::distributed::{self, Kind, Letter};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::{PyBytes, PyIterator};

use crate::errors::{raised, usage_error};
use crate::request::Request;

/// It is done once it is made, and iterates over the kind, the key and the bytes of each message that it sends.
#[pyclass(module = "bineval._native")]
pub(crate) struct SparkTask(std::vec::IntoIter<Letter>);

#[pymethods]
impl SparkTask {
    /// `messages` has the kind and the bytes of each. If it raises, so does this, whatever the step made of its start.
    #[new]
    fn new(request: &Request, step: &[u8], key: usize, messages: &Bound<PyAny>) -> PyResult<Self> {
        let mut pulled = Pulled { iterator: messages.try_iter()?.unbind(), failure: None };
        let letters =
            messages.py().detach(|| distributed::perform(request.0.clone(), step, key, &mut pulled));
        let letters = pulled.failure.map_or_else(|| letters.map_err(raised), Err)?;
        Ok(Self(letters.into_iter()))
    }

    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__<'py>(&mut self, py: Python<'py>) -> PyResult<Option<(u8, u64, Bound<'py, PyBytes>)>> {
        let Some(Letter { kind, key, message }) = self.0.next() else { return Ok(None) };
        let bytes = message.read().map_err(|error| raised(error.into()))?;
        Ok(Some((kind as u8, key, PyBytes::new(py, &bytes))))
    }
}

/// The messages of a Python iterator, on any thread.
struct Pulled {
    iterator: Py<PyIterator>,
    failure: Option<PyErr>,
}

impl Iterator for Pulled {
    type Item = (Kind, PyBackedBytes);

    fn next(&mut self) -> Option<Self::Item> {
        if self.failure.is_some() {
            return None;
        }
        Python::attach(|py| {
            let open = |item: Bound<PyAny>| {
                let (kind, message): (usize, _) = item.extract()?;
                Ok((
                    *Kind::ALL.get(kind).ok_or_else(|| usage_error("there is no such kind of message"))?,
                    message,
                ))
            };
            let item = self.iterator.bind(py).clone().next()?;
            item.and_then(open).map_err(|error| self.failure = Some(error)).ok()
        })
    }
}

//! Where the rows of a call come from: columns, a stream of batches, paths, or a join of two of those.

use std::path::PathBuf;

use bineval_engine::inputs::{ArrowStream, Batches, Input, MemoryColumn, MemoryTable};
use bineval_model::{Error, ErrorKind};
use pyo3::prelude::*;
use pyo3::types::{PyCapsule, PyTuple};

use crate::columns::{Column, take_stream};

pub(crate) struct Source(pub(crate) Input<'static>);

impl<'py> FromPyObject<'_, 'py> for Source {
    type Error = PyErr;

    /// A capsule is a stream, and a function gives one anew for each read. A tuple is the inputs and the joined side.
    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        if object.is_instance_of::<PyTuple>() {
            let (Self(inputs), Self(side)) = object.extract::<(Self, Self)>()?;
            return Ok(Self(Input::Joined(Box::new([inputs, side]))));
        }
        if let Ok(capsule) = object.cast::<PyCapsule>() {
            return Ok(Self(Input::Batches(Batches::once(take_stream(&capsule)?))));
        }
        if object.is_callable() {
            let open = object.to_owned().unbind();
            return Ok(Self(Input::Batches(Batches::Repeatable(Box::new(move || opened(&open))))));
        }
        let Ok(columns) = object.extract::<Vec<(String, Bound<Column>)>>() else {
            return Ok(Self(Input::Paths(object.extract::<Vec<PathBuf>>()?)));
        };
        let columns =
            columns.into_iter().map(|(name, column)| (name, MemoryColumn::Arrow(column.get().0.clone())));
        Ok(Self(Input::Table(MemoryTable(columns.collect()))))
    }
}

fn opened(open: &Py<PyAny>) -> Result<ArrowStream, Error> {
    Python::attach(|py| {
        let stream = open.bind(py).call0().and_then(|capsule| take_stream(capsule.cast()?));
        stream.map_err(|cause| Error::new(ErrorKind::Data, format!("the data cannot be read: {cause}")))
    })
}

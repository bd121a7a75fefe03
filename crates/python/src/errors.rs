//! The engine's errors as the classes of `bineval._errors`.

use std::fmt::Display;

use bineval_model::{Error, ErrorKind, Interface};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

mod classes {
    pyo3::import_exception!(bineval._errors, DataError);
    pyo3::import_exception!(bineval._errors, DeviceError);
    pyo3::import_exception!(bineval._errors, Error);
    pyo3::import_exception!(bineval._errors, NotFoundError);
    pyo3::import_exception!(bineval._errors, ResourceError);
    pyo3::import_exception!(bineval._errors, UsageError);
}

pub(crate) fn raised(error: Error) -> PyErr {
    let message = Interface::Python.message(&error);
    let exception = match error.kind() {
        ErrorKind::Usage => classes::UsageError::new_err(message),
        ErrorKind::Data => classes::DataError::new_err(message),
        ErrorKind::NotFound => classes::NotFoundError::new_err(message),
        ErrorKind::Resource => classes::ResourceError::new_err(message),
        ErrorKind::Device => classes::DeviceError::new_err(message),
        _ => classes::Error::new_err(message),
    };
    let source = std::error::Error::source(&error).and_then(|source| source.downcast_ref::<std::io::Error>());
    if let Some(source) = source
        && let Some(code) = source.raw_os_error()
    {
        let text = source.to_string();
        let cause =
            PyOSError::new_err((code, text.trim_end_matches(&format!(" (os error {code})")).to_owned()));
        Python::attach(|py| exception.set_cause(py, Some(cause)));
    }
    exception
}

pub(crate) fn usage_error(message: impl Display) -> PyErr {
    raised(Error::new(ErrorKind::Usage, message))
}

pub(crate) fn data_error(message: impl Display) -> PyErr {
    raised(Error::new(ErrorKind::Data, message))
}

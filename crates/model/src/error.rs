//! The one error that leaves the engine. Inner crates have errors of their own, which convert to it.

use std::fmt::{self, Display};
use std::sync::Arc;

use crate::Interface;

/// What kind of thing went wrong, and so what could mend it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The request is not valid, or names what the inputs lack, such as a column.
    Usage,
    /// An input holds what cannot be evaluated: a bad value, no rows, or a cut or corrupt file.
    Data,
    /// An input, or the folder for an output, does not exist.
    NotFound,
    /// The system refused something, such as disk space, a permission or a thread.
    Resource,
    /// There is no GPU, or it failed.
    Device,
    /// The work was stopped from outside.
    Cancelled,
}

/// Why there is no result. Its message says what is wrong, where, and what to do about it.
///
/// Where the system reported the fault, [`source`](std::error::Error::source) is that [`std::io::Error`].
#[derive(Clone)]
pub struct Error {
    kind: ErrorKind,
    message: String,
    source: Option<Arc<std::io::Error>>,
}

impl Error {
    /// An error with no source.
    pub fn new(kind: ErrorKind, message: impl Display) -> Self {
        Self { kind, message: message.to_string(), source: None }
    }

    /// What kind of thing went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The same error, with `context` and a colon before its message.
    #[must_use]
    pub fn context(self, context: impl Display) -> Self {
        Self { message: format!("{context}: {}", self.message), ..self }
    }

    /// The same error, with the system's own as its source.
    #[must_use]
    pub fn with_source(self, source: std::io::Error) -> Self {
        Self { source: Some(Arc::new(source)), ..self }
    }
}

impl From<std::io::Error> for Error {
    fn from(source: std::io::Error) -> Self {
        let kind = match source.kind() {
            std::io::ErrorKind::NotFound => ErrorKind::NotFound,
            std::io::ErrorKind::InvalidData | std::io::ErrorKind::UnexpectedEof => ErrorKind::Data,
            std::io::ErrorKind::InvalidInput => ErrorKind::Usage,
            _ => ErrorKind::Resource,
        };
        Self::new(kind, &source).with_source(source)
    }
}

impl Interface {
    pub fn message(self, error: &Error) -> String {
        self.spell(&error.message)
    }
}

impl Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&Interface::Rust.message(self))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("Error")
            .field("kind", &self.kind)
            .field("message", &self.to_string())
            .field("source", &self.source)
            .finish()
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

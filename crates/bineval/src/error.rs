//! The one error type. It is opaque, so that the inner crates' errors stay free to change.

use std::fmt;

/// Why there is no result. Its message says what is wrong, where, and what to do about it.
#[derive(Debug)]
pub struct Error(Box<dyn std::error::Error + Send + Sync>);

impl Error {
    pub(crate) fn new(cause: impl Into<Box<dyn std::error::Error + Send + Sync>>) -> Self {
        Self(cause.into())
    }

    pub(crate) fn is_from_spilling(&self) -> bool {
        matches!(self.0.downcast_ref(), Some(bineval_core::Error::Spill { .. }))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl std::error::Error for Error {}

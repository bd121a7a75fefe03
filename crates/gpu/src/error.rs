//! What can go wrong on a device. None of it is ever answered by a quiet switch to the CPU.

use bineval_model::ErrorKind;
use bineval_model::parameter::{ADAPTER, BACKEND_CPU, METHOD_BINNED, METHOD_EXACT};

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    #[error("no GPU adapter was found: install a Vulkan, Metal or DX12 driver, or pass {BACKEND_CPU}")]
    NoAdapter,
    #[error("no GPU adapter matches {ADAPTER} {wanted:?}; there are: {available}")]
    NoSuchAdapter { wanted: String, available: String },
    #[error(
        "on the GPU, {METHOD_EXACT} takes only float32 and narrower scores, and these are float64 (as are all scores in text); pass {METHOD_BINNED} or {BACKEND_CPU}"
    )]
    WideScores,
    #[error("the GPU takes up to three million thresholds; pass {BACKEND_CPU}")]
    TooManyThresholds,
    #[error("the GPU ran out of memory; free some, or pass {BACKEND_CPU}")]
    OutOfMemory,
    #[error("the GPU was lost ({0}); try again, or pass {BACKEND_CPU}")]
    Lost(String),
    #[error("the GPU failed ({0}); pass {BACKEND_CPU}")]
    Failed(String),
    #[error(transparent)]
    Host(bineval_model::Error),
    #[error("the GPU counted {counted} of the {sent} rows that it was sent; pass {BACKEND_CPU}")]
    Miscount { sent: u64, counted: u64 },
}

impl From<bineval_core::Error> for Error {
    fn from(error: bineval_core::Error) -> Self {
        Self::Host(error.into())
    }
}

pub(crate) fn failed(cause: impl ToString) -> Error {
    Error::Failed(cause.to_string())
}

pub(crate) fn expect_rows(sent: u64, counted: u64) -> Result<(), Error> {
    if sent == counted { Ok(()) } else { Err(Error::Miscount { sent, counted }) }
}

impl From<Error> for bineval_model::Error {
    fn from(error: Error) -> Self {
        match error {
            Error::Host(error) => error,
            Error::WideScores | Error::TooManyThresholds => Self::new(ErrorKind::Usage, error),
            _ => Self::new(ErrorKind::Device, error),
        }
    }
}

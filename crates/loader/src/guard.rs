//! polars panics on some corrupt files. Here such a panic becomes an error, and prints nothing.

use std::fmt::Display;

use crate::error::Fault;

/// Whatever `decode` touches must be dropped after an error.
pub(crate) fn guarded<T, E: Display>(
    format: &'static str,
    decode: impl FnOnce() -> Result<T, E>,
) -> Result<T, Fault> {
    match bineval_core::quietly(decode) {
        Some(result) => result.map_err(|error| Fault::corrupt(format, error)),
        None => Err(Fault::corrupt(format, "its contents contradict its own description of them")),
    }
}

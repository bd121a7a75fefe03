//! A way for one thread to stop the work of others.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use crate::{Error, ErrorKind};

/// Its clones share one flag. Work checks it between batches of rows and between ranges of scores.
#[derive(Clone, Debug, Default)]
pub struct Cancellation(Arc<AtomicBool>);

#[derive(Clone, Copy, Debug)]
pub struct Cancelled;

impl Cancellation {
    pub fn cancel(&self) {
        self.0.store(true, Relaxed);
    }

    pub fn check(&self) -> Result<(), Cancelled> {
        if self.0.load(Relaxed) { Err(Cancelled) } else { Ok(()) }
    }
}

impl fmt::Display for Cancelled {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("the run was stopped")
    }
}

impl std::error::Error for Cancelled {}

impl From<Cancelled> for Error {
    fn from(cancelled: Cancelled) -> Self {
        Self::new(ErrorKind::Cancelled, cancelled)
    }
}

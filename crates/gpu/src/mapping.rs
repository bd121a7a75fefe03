//! A buffer on its way to being mapped.

use std::sync::{Arc, OnceLock};

use wgpu::{BufferAsyncError, SubmissionIndex};

pub(crate) struct Mapping {
    pub(crate) submission: Option<SubmissionIndex>,
    pub(crate) outcome: Arc<OnceLock<Result<(), BufferAsyncError>>>,
}

impl Mapping {
    /// As of the device's last poll.
    pub(crate) fn is_done(&self) -> bool {
        self.outcome.get().is_some()
    }
}

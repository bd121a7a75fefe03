//! The GPU backend, against the same oracle as the exact method on the CPU.

mod commands;
mod gpu;

use std::sync::Arc;

use bineval_gpu::{Adapter, Device, Error, Tuning};

/// `None` skips the test.
fn device(tuning: Tuning) -> Option<Arc<Device>> {
    match Adapter::choose(None) {
        Err(Error::NoAdapter) => {
            crate::skip("there is no GPU adapter");
            None
        }
        adapter => Some(Device::open(adapter.unwrap(), tuning).unwrap()),
    }
}

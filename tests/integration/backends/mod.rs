//! The binned method and the GPU backend, against the same oracle as the exact method on the CPU.

mod binned;
mod commands;
mod gpu;

use std::sync::Arc;

use bineval_gpu::{Adapter, Device, Error, Tuning};

/// `None` skips the test, which says so. In CI, a missing adapter is a failure.
fn device(tuning: Tuning) -> Option<Arc<Device>> {
    match Adapter::choose(None) {
        Err(Error::NoAdapter) if std::env::var_os("CI").is_none() => {
            crate::skip("there is no GPU adapter");
            None
        }
        adapter => Some(Device::open(adapter.unwrap(), tuning).unwrap()),
    }
}

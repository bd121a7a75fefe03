//! The threads that talk to stores. They start at the first request of a process.

use std::io;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use bineval_core::lock;
use bineval_model::Cancelled;
use tokio::runtime::{Builder, Handle, Runtime};

use crate::Stores;

/// Each can receive and decrypt about a gigabyte a second.
const MOST_THREADS: usize = 8;
const BETWEEN_CHECKS: Duration = Duration::from_millis(50);

pub fn handle() -> io::Result<Handle> {
    /// With the process that started it. A fork has none of its threads, so it could not even be dropped there.
    static STARTED: Mutex<Option<(u32, &Runtime)>> = Mutex::new(None);
    let mut started = lock(&STARTED);
    let runtime = match *started {
        Some((owner, runtime)) if owner == std::process::id() => runtime,
        _ => {
            let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
            let runtime = Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
            &*Box::leak(Box::new(runtime))
        }
    };
    *started = Some((std::process::id(), runtime));
    Ok(runtime.handle().clone())
}

/// It waits on a channel, since tokio's own way panics on a caller's thread that is running async code.
pub fn wait_for<T: Send + 'static>(
    work: impl Future<Output = T> + Send + 'static,
    stores: &Stores,
) -> io::Result<T> {
    let (sender, receiver) = mpsc::channel();
    let task = handle()?.spawn(async move { drop(sender.send(work.await)) });
    while !stores.is_stopped() {
        match receiver.recv_timeout(BETWEEN_CHECKS) {
            Ok(outcome) => return Ok(outcome),
            Err(mpsc::RecvTimeoutError::Timeout) => {}
            Err(mpsc::RecvTimeoutError::Disconnected) => return Err(io::Error::other("a request broke off")),
        }
    }
    task.abort();
    Err(io::Error::other(Cancelled))
}

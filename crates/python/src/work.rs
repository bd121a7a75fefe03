//! Runs the engine without the GIL, on threads that belong to this process, while listening for Ctrl-C.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bineval_core::lock;
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(20);
/// Shorter work frees too little to be worth the page faults of the next call.
const LONG_WORK: Duration = Duration::from_millis(100);

/// With the process that made it, since rayon's global pool would wait for ever after a fork.
/// It is locked only under the GIL, so never at the moment of a fork.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

pub(crate) struct Job {
    pub(crate) pool: Arc<ThreadPool>,
    /// Set once nobody waits for the result.
    pub(crate) stop: Arc<AtomicBool>,
}

/// `work` runs on a thread outside the pool, where it may wait for a lock.
///
/// If a signal handler raises, this returns at once. So `work` owns all that it reads.
pub(crate) fn run<R: Send + 'static>(
    py: Python,
    work: impl FnOnce(&Job) -> PyResult<R> + Send + 'static,
) -> PyResult<R> {
    let (stop, (sender, mut receiver)) = (Arc::<AtomicBool>::default(), channel());
    let job = Job { pool: pool(py)?, stop: stop.clone() };
    std::thread::Builder::new().name("bineval".to_owned()).spawn(move || {
        let (start, outcome) = (Instant::now(), work(&job));
        if start.elapsed() > LONG_WORK {
            release_memory();
        }
        drop(sender.send(outcome));
    })?;
    loop {
        let waiting = &mut receiver;
        match py.detach(move || waiting.recv_timeout(BETWEEN_SIGNAL_CHECKS)) {
            Ok(outcome) => return outcome,
            Err(RecvTimeoutError::Disconnected) => {
                return Err(PyRuntimeError::new_err("a thread of bineval failed, which is a bug"));
            }
            Err(RecvTimeoutError::Timeout) => py.check_signals().inspect_err(|_| {
                stop.store(true, Relaxed);
                // The work may be slow to stop, or blocked on a pipe, so the next call gets other threads.
                lock(&POOL).take_if(|(process, _)| *process == std::process::id());
            })?,
        }
    }
}

fn pool(_: Python) -> PyResult<Arc<ThreadPool>> {
    let (mut current, this_process) = (lock(&POOL), std::process::id());
    // Dropping a parent's pool would try to wake threads that are not here.
    std::mem::forget(current.take_if(|(process, _)| *process != this_process));
    if let Some((_, pool)) = &*current {
        return Ok(pool.clone());
    }
    // With 0, rayon takes one for each core.
    let threads = bineval_cpu::threads_from_environment().unwrap_or(0);
    let pool =
        ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("bineval-{index}")).build();
    Ok(current.insert((this_process, pool.map_err(crate::refusal)?.into())).1.clone())
}

/// mimalloc would keep what was freed until its next use, and Python cannot allocate from it.
fn release_memory() {
    #[cfg(target_os = "linux")]
    // SAFETY: it may be called from any thread at any time.
    unsafe {
        libmimalloc_sys::mi_collect(true);
    }
}

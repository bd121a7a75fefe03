//! Runs the engine without the GIL, on threads that belong to this process, while listening for Ctrl-C.

use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use bineval_core::lock;
use bineval_engine::RunContext;
use bineval_model::{Error, ErrorKind};
use pyo3::exceptions::PyRuntimeError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::errors::raised;

const BETWEEN_SIGNAL_CHECKS: Duration = Duration::from_millis(20);
/// Shorter work frees too little to be worth the page faults of the next call.
const LONG_WORK: Duration = Duration::from_millis(100);

/// Work that has not stopped this long after it was told to is taken to be blocked on a pipe.
const PATIENCE_FOR_A_PIPE: Duration = Duration::from_secs(2);

/// With the process that made it, since rayon's global pool would wait for ever after a fork.
/// It is locked only under the GIL, so never at the moment of a fork.
static POOL: Mutex<Option<(u32, Arc<ThreadPool>)>> = Mutex::new(None);

/// How the calling thread waits for work.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Wait {
    /// The work is so short that signals can wait for it.
    Blocking,
    /// A signal cancels the work, and is raised once the work has stopped.
    UntilStopped,
    /// Like `UntilStopped`, for work that may read a pipe. A blocked read is left behind, idle, and ends when the pipe wakes it.
    UnlessOnAPipe,
    /// Like `UnlessOnAPipe`, on threads of its own. They wait for the stream, whose producer may itself be calling bineval.
    OnAStream,
}

pub(crate) struct Worker {
    pub(crate) pool: Arc<ThreadPool>,
    pub(crate) context: RunContext,
}

pub(crate) fn run_in_pool<R: Send + 'static>(
    py: Python,
    wait: Wait,
    work: impl FnOnce(&RunContext) -> Result<R, Error> + Send + 'static,
) -> PyResult<R> {
    run(py, wait, |worker| worker.pool.install(|| work(&worker.context)))
}

/// `work` runs on a thread outside the pool, where it may wait for a lock.
///
/// A second signal is raised at once, even if the work has not stopped. So `work` owns all that it reads.
pub(crate) fn run<R: Send + 'static>(
    py: Python,
    wait: Wait,
    work: impl FnOnce(&Worker) -> Result<R, Error> + Send + 'static,
) -> PyResult<R> {
    let pool = if wait == Wait::OnAStream { new_pool()?.into() } else { shared_pool(py)? };
    let worker = Worker { pool, context: RunContext::default() };
    if wait == Wait::Blocking {
        return py.detach(|| work(&worker)).map_err(raised);
    }
    let cancellation = worker.context.cancellation.clone();
    let (sender, mut receiver) = channel();
    let thread = std::thread::Builder::new().name("bineval".to_owned()).spawn(move || {
        let start = Instant::now();
        let outcome = work(&worker);
        if start.elapsed() > LONG_WORK {
            release_memory();
        }
        drop(sender.send(outcome));
    })?;
    let interruption = match receive(py, &mut receiver, None) {
        Ok(Some(outcome)) => return outcome.map_err(raised),
        Ok(None) => return Err(PyRuntimeError::new_err("a thread of bineval failed, which is a bug")),
        Err(interruption) => interruption,
    };
    cancellation.cancel();
    let deadline = (wait != Wait::UntilStopped).then(|| Instant::now() + PATIENCE_FOR_A_PIPE);
    if let Ok(Some(_)) = receive(py, &mut receiver, deadline) {
        drop(thread.join());
    } else {
        // The work still holds some of the pool's threads, so the next call gets others.
        lock(&POOL).take_if(|(process, _)| *process == std::process::id());
    }
    Err(interruption)
}

/// `None` if the sender is gone or the deadline passes. The error is that of a signal handler.
fn receive<T: Send>(
    py: Python,
    receiver: &mut Receiver<T>,
    deadline: Option<Instant>,
) -> PyResult<Option<T>> {
    while deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let waiting = &mut *receiver;
        match py.detach(move || waiting.recv_timeout(BETWEEN_SIGNAL_CHECKS)) {
            Ok(outcome) => return Ok(Some(outcome)),
            Err(RecvTimeoutError::Disconnected) => break,
            Err(RecvTimeoutError::Timeout) => py.check_signals()?,
        }
    }
    Ok(None)
}

fn shared_pool(_: Python) -> PyResult<Arc<ThreadPool>> {
    let mut current = lock(&POOL);
    let this_process = std::process::id();
    // Dropping a parent's pool would try to wake threads that are not here.
    std::mem::forget(current.take_if(|(process, _)| *process != this_process));
    if let Some((_, pool)) = &*current {
        return Ok(pool.clone());
    }
    Ok(current.insert((this_process, new_pool()?.into())).1.clone())
}

fn new_pool() -> PyResult<ThreadPool> {
    // With 0, rayon takes one for each core.
    let threads = bineval_cpu::threads_from_environment().unwrap_or(0);
    let pool =
        ThreadPoolBuilder::new().num_threads(threads).thread_name(|index| format!("bineval-{index}")).build();
    pool.map_err(|cause| raised(Error::new(ErrorKind::Resource, format!("cannot start threads: {cause}"))))
}

/// mimalloc would keep what was freed until its next use, and Python cannot allocate from it.
fn release_memory() {
    #[cfg(target_os = "linux")]
    // SAFETY: it may be called from any thread at any time.
    unsafe {
        libmimalloc_sys::mi_collect(true);
    }
}

//! The engine's accumulator, shared by Python's threads and inherited by its forks.

use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, MutexGuard};

use bineval_model::{Cancellation, Error, ErrorKind};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::answer::Answer;
use crate::errors::{raised, usage_error};
use crate::request::{Columns, Request, table};
use crate::work::{self, Wait, Worker};

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Accumulator(Arc<Shared>);

struct Shared {
    rows: Mutex<bineval_engine::Accumulator>,
    /// The process whose threads and files it uses.
    owner: AtomicU32,
}

#[pymethods]
impl Accumulator {
    #[new]
    fn new(py: Python, request: &Request, score: Option<String>) -> PyResult<Self> {
        let request = request.0.clone();
        Self::made_by(py, Wait::UntilStopped, score, |_| bineval_engine::Accumulator::new(request))
    }

    #[staticmethod]
    fn load(py: Python, request: &Request, path: PathBuf) -> PyResult<Self> {
        let request = request.0.clone();
        let file = File::open(&path).map_err(|cause| raised(Error::from(cause).context(path.display())))?;
        let load = move |cancellation: &Cancellation| {
            bineval_engine::Accumulator::load_file(file, &path, request, cancellation)
        };
        Self::made_by(py, Wait::UnlessOnAPipe, None, load)
    }

    #[staticmethod]
    fn from_bytes(
        py: Python,
        request: &Request,
        saved: (PyBackedBytes, PyBackedBytes),
        score: Option<String>,
    ) -> PyResult<Self> {
        let request = request.0.clone();
        let (state, state_files) = saved;
        Self::made_by(py, Wait::UntilStopped, score, move |cancellation| {
            let mut loaded = bineval_engine::Accumulator::load(&mut &*state, request, cancellation)?;
            loaded.set_known_state_files(&state_files)?;
            Ok(loaded)
        })
    }

    /// `request` says what the columns mean.
    fn update(&self, py: Python, request: &Request, columns: Columns) -> PyResult<()> {
        let table = table(columns);
        let meaning = request.0.columns.clone();
        self.with(py, move |rows, cancellation| rows.add_table(table, meaning, cancellation))
    }

    fn merge(&self, py: Python, other: &Self) -> PyResult<()> {
        let ours = self.0.clone();
        let theirs = other.0.clone();
        if Arc::ptr_eq(&ours, &theirs) {
            return Err(usage_error("an accumulator cannot be merged with itself"));
        }
        work::run(py, Wait::UntilStopped, move |worker| {
            // Locked in one order, since another thread may be merging the other way.
            let (mut ours, mut theirs) = if Arc::as_ptr(&ours) < Arc::as_ptr(&theirs) {
                (ours.lock(worker)?, theirs.lock(worker)?)
            } else {
                let theirs = theirs.lock(worker)?;
                (ours.lock(worker)?, theirs)
            };
            let ours = &mut *ours;
            let theirs = &mut *theirs;
            worker.pool.install(|| ours.merge(theirs))
        })
    }

    fn report(&self, py: Python) -> PyResult<Answer> {
        self.with(py, |rows, cancellation| rows.report(cancellation).map(Answer::new))
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.with(py, move |rows, cancellation| rows.save_file(&path, cancellation))
    }

    fn to_bytes(&self, py: Python) -> PyResult<(Vec<u8>, Vec<u8>)> {
        self.with(py, |rows, cancellation| {
            let mut state = Vec::new();
            rows.save(&mut state, cancellation)?;
            Ok((state, rows.known_state_files()?))
        })
    }

    fn rows(&self, py: Python) -> PyResult<u64> {
        self.with(py, |rows, _| Ok(rows.rows()))
    }

    fn score(&self, py: Python) -> PyResult<String> {
        self.with(py, |rows, _| Ok(rows.name().to_owned()))
    }
}

impl Accumulator {
    fn made_by(
        py: Python,
        wait: Wait,
        score: Option<String>,
        make: impl FnOnce(&Cancellation) -> Result<bineval_engine::Accumulator, Error> + Send + 'static,
    ) -> PyResult<Self> {
        let mut rows = work::run_in_pool(py, wait, |context| make(&context.cancellation))?;
        if let Some(score) = score {
            rows.rename(score);
        }
        Ok(Self(Shared { rows: rows.into(), owner: std::process::id().into() }.into()))
    }

    fn with<R: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&mut bineval_engine::Accumulator, &Cancellation) -> Result<R, Error> + Send + 'static,
    ) -> PyResult<R> {
        let shared = self.0.clone();
        work::run(py, Wait::UntilStopped, move |worker| {
            let rows = &mut *shared.lock(worker)?;
            worker.pool.install(|| work(rows, &worker.context.cancellation))
        })
    }
}

impl Shared {
    /// Never from a thread of the pool, which could be holding it already for another call.
    fn lock(&self, worker: &Worker) -> Result<MutexGuard<'_, bineval_engine::Accumulator>, Error> {
        let refusal = |message| Error::new(ErrorKind::Usage, message);
        let this_process = std::process::id();
        if self.owner.load(Relaxed) == this_process {
            return self
                .rows
                .lock()
                .map_err(|_| refusal("an earlier call on this accumulator failed midway"));
        }
        let mut guard = self
            .rows
            .try_lock()
            .map_err(|_| refusal("this accumulator was in use when the process forked"))?;
        let rows = &mut *guard;
        worker.pool.install(|| rows.adopt())?;
        self.owner.store(this_process, Relaxed);
        Ok(guard)
    }
}

impl Drop for Accumulator {
    /// The child of a fork must not close its parent's device, or wake its threads.
    fn drop(&mut self) {
        if self.0.owner.load(Relaxed) != std::process::id() {
            std::mem::forget(self.0.clone());
        }
    }
}

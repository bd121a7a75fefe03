//! The engine's accumulator, shared by Python's threads and inherited by its forks.

use std::fs::File;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard};

use bineval::{Error, Options};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::query::{Columns, Query};
use crate::refusal;
use crate::report::Answer;
use crate::work::{self, Job};

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Accumulator(Arc<Shared>);

struct Shared {
    rows: Mutex<bineval::Accumulator>,
    /// The process whose threads and files it uses.
    owner: AtomicU32,
}

#[pymethods]
impl Accumulator {
    #[new]
    fn new(py: Python, query: &Query, score: Option<String>) -> PyResult<Self> {
        Self::made_by(py, query, score, bineval::Accumulator::new)
    }

    #[staticmethod]
    fn load(py: Python, query: &Query, path: PathBuf) -> PyResult<Self> {
        let file = File::open(&path)?;
        Self::made_by(py, query, None, move |options| bineval::Accumulator::load_file(file, &path, options))
    }

    #[staticmethod]
    fn from_bytes(
        py: Python,
        query: &Query,
        saved: (PyBackedBytes, PyBackedBytes),
        score: Option<String>,
    ) -> PyResult<Self> {
        let (state, state_files) = saved;
        Self::made_by(py, query, score, move |options| {
            bineval::Accumulator::load(&*state, options)?.knowing_state_files(&state_files)
        })
    }

    fn update(&self, py: Python, query: &Query, columns: Columns) -> PyResult<()> {
        let files = query.files(Some(columns));
        self.with(py, move |rows, job| rows.update_from(&files.until(job.stop.clone())))
    }

    fn merge(&self, py: Python, other: &Self) -> PyResult<()> {
        let (ours, theirs) = (self.0.clone(), other.0.clone());
        if Arc::ptr_eq(&ours, &theirs) {
            return Err(refusal("an accumulator cannot be merged with itself"));
        }
        work::run(py, move |job| {
            // Locked in one order, since another thread may be merging the other way.
            let (mut ours, mut theirs) = if Arc::as_ptr(&ours) < Arc::as_ptr(&theirs) {
                (ours.lock(job)?, theirs.lock(job)?)
            } else {
                let theirs = theirs.lock(job)?;
                (ours.lock(job)?, theirs)
            };
            let (ours, theirs) = (&mut *ours, &mut *theirs);
            job.pool.install(|| ours.merge(theirs)).map_err(refusal)
        })
    }

    fn report(&self, py: Python) -> PyResult<Answer> {
        Answer::of_evaluations(self.with(py, |rows, _| rows.whole_report())?)
    }

    fn save(&self, py: Python, path: PathBuf) -> PyResult<()> {
        self.with(py, move |rows, _| rows.save_file(&path))
    }

    fn to_bytes(&self, py: Python) -> PyResult<(Vec<u8>, Vec<u8>)> {
        self.with(py, |rows, _| {
            let mut state = Vec::new();
            rows.save(&mut state)?;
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
        query: &Query,
        score: Option<String>,
        make: impl FnOnce(&Options) -> Result<bineval::Accumulator, Error> + Send + 'static,
    ) -> PyResult<Self> {
        let options = query.0.options();
        let files = query.files(None);
        let mut rows = work::run(py, move |job| {
            job.pool.install(|| make(&options)?.with_classes_of(&files)).map_err(refusal)
        })?;
        if let Some(score) = score {
            rows = rows.named(score);
        }
        Ok(Self(Shared { rows: rows.into(), owner: std::process::id().into() }.into()))
    }

    fn with<R: Send + 'static>(
        &self,
        py: Python,
        work: impl FnOnce(&mut bineval::Accumulator, &Job) -> Result<R, Error> + Send + 'static,
    ) -> PyResult<R> {
        let shared = self.0.clone();
        work::run(py, move |job| {
            let rows = &mut *shared.lock(job)?;
            job.pool.install(|| work(rows, job)).map_err(refusal)
        })
    }
}

impl Shared {
    /// Never from a thread of the pool, which could be holding it already for another call.
    fn lock(&self, job: &Job) -> PyResult<MutexGuard<'_, bineval::Accumulator>> {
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
        job.pool.install(|| rows.adopt()).map_err(refusal)?;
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

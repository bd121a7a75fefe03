//! The engine's accumulator, shared by Python's threads and inherited by its forks.

use std::path::PathBuf;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::sync::{Arc, Mutex, MutexGuard};

use bineval_engine::inputs::Input;
use bineval_engine::{Shape, arrays};
use bineval_model::{Cancellation, Error, ErrorKind};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

use crate::answer::Answer;
use crate::errors::usage_error;
use crate::request::Request;
use crate::source::Source;
use crate::sweeps::{Goal, Tracing};
use crate::work::{self, Wait, Worker};

type ColumnNames = (Vec<String>, Vec<Vec<String>>, Option<String>, Option<String>);

#[pyclass(frozen, module = "bineval._native")]
pub(crate) struct Accumulator(Arc<Shared>);

struct Shared {
    rows: Mutex<bineval_engine::Accumulator>,
    /// As of the last call to finish. It is apart from the lock, so that a stream's producer may ask for it.
    row_count: AtomicU64,
    /// The process whose threads and files it uses.
    owner: AtomicU32,
}

#[pymethods]
impl Accumulator {
    #[new]
    fn new(py: Python, request: &Request, compares: bool) -> PyResult<Self> {
        let request = request.0.clone();
        Self::made_by(py, Wait::UntilStopped, move |_| bineval_engine::Accumulator::new(request, compares))
    }

    #[staticmethod]
    fn load(py: Python, request: &Request, path: PathBuf) -> PyResult<Self> {
        let request = request.0.clone();
        let load = move |cancellation: &Cancellation| {
            bineval_engine::Accumulator::load_file(&path, request, cancellation)
        };
        Self::made_by(py, Wait::UnlessOnAPipe, load)
    }

    /// `state_files` is what [`Self::to_bytes`] gave beside the bytes.
    #[staticmethod]
    fn from_bytes(
        py: Python,
        request: &Request,
        saved: PyBackedBytes,
        state_files: Option<PyBackedBytes>,
    ) -> PyResult<Self> {
        let request = request.0.clone();
        Self::made_by(py, Wait::UntilStopped, move |cancellation| {
            let mut loaded = bineval_engine::Accumulator::from_bytes(&saved, request, cancellation)?;
            state_files.map(|known| loaded.set_known_state_files(&known)).transpose()?;
            Ok(loaded)
        })
    }

    /// `request` says what the columns mean.
    fn update(&self, py: Python, request: &Request, source: Source) -> PyResult<()> {
        let wait = match &source.0 {
            Input::Table(table) if table.rows() * table.0.len() <= arrays::FEW_ROWS => self.short_wait(),
            Input::Table(_) => Wait::UntilStopped,
            _ => Wait::OnAStream,
        };
        let columns = request.0.columns.clone();
        self.with(py, wait, move |rows, cancellation| rows.add_table(&source.0, columns, cancellation))
    }

    fn merge(&self, py: Python, other: &Self) -> PyResult<()> {
        let (ours, shared) = (self.0.clone(), self.0.clone());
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
            let merged = worker.pool.install(|| ours.merge(theirs));
            shared.row_count.store(ours.rows(), Relaxed);
            merged
        })
    }

    fn report(&self, py: Python, request: &Request) -> PyResult<Answer> {
        let question = request.0.question.clone();
        self.with(py, Wait::UntilStopped, |rows, cancellation| {
            rows.report(question, cancellation).map(Answer::new)
        })
    }

    fn compare(&self, py: Python, request: &Request) -> PyResult<Answer> {
        let question = request.0.question.clone();
        self.with(py, Wait::UntilStopped, |rows, cancellation| {
            rows.compare(question, cancellation).map(Answer::new)
        })
    }

    fn threshold(&self, py: Python, request: &Request, goal: &Goal) -> PyResult<Answer> {
        let (question, goal) = (request.0.question.clone(), goal.0.clone());
        self.with(py, Wait::UntilStopped, move |rows, cancellation| {
            rows.find_thresholds(question, &goal, cancellation).map(Answer::new)
        })
    }

    fn curve(&self, py: Python, request: &Request, tracing: &Tracing) -> PyResult<Answer> {
        let question = request.0.question.clone();
        let Tracing { kind, most_points } = *tracing;
        self.with(py, Wait::UntilStopped, move |rows, cancellation| {
            rows.trace_curves(question, kind, most_points, cancellation).map(Answer::new)
        })
    }

    fn save(&self, py: Python, request: &Request, path: PathBuf) -> PyResult<()> {
        let request = request.0.clone();
        self.with(py, Wait::UntilStopped, move |rows, cancellation| {
            rows.save_file(&path, &request, cancellation)
        })
    }

    /// With the state files that it must not save over.
    fn to_bytes(&self, py: Python) -> PyResult<(Vec<u8>, Vec<u8>)> {
        self.with(py, Wait::UntilStopped, |rows, cancellation| {
            Ok((rows.to_bytes(cancellation)?, rows.known_state_files()?))
        })
    }

    fn copy(&self, py: Python) -> PyResult<Self> {
        self.with(py, Wait::UntilStopped, |rows, _| rows.copy()).map(Self::owning)
    }

    fn reset(&self, py: Python) -> PyResult<()> {
        self.with(py, self.short_wait(), |rows, _| {
            rows.reset();
            Ok(())
        })
    }

    fn rows(&self) -> u64 {
        self.0.row_count.load(Relaxed)
    }

    /// The scores, the slicings, and the columns of groups and of clusters.
    fn columns(&self, py: Python) -> PyResult<ColumnNames> {
        let shared = self.0.clone();
        work::run(py, self.short_wait(), move |worker| {
            let Shape { scores, slicings, gauc, cluster, .. } = shared.lock(worker)?.shape().clone();
            Ok((scores, slicings, gauc, cluster))
        })
    }
}

impl Accumulator {
    fn made_by(
        py: Python,
        wait: Wait,
        make: impl FnOnce(&Cancellation) -> Result<bineval_engine::Accumulator, Error> + Send + 'static,
    ) -> PyResult<Self> {
        work::run_in_pool(py, wait, |context| make(&context.cancellation)).map(Self::owning)
    }

    fn owning(rows: bineval_engine::Accumulator) -> Self {
        Self(
            Shared { row_count: rows.rows().into(), rows: rows.into(), owner: std::process::id().into() }
                .into(),
        )
    }

    fn with<R: Send + 'static>(
        &self,
        py: Python,
        wait: Wait,
        work: impl FnOnce(&mut bineval_engine::Accumulator, &Cancellation) -> Result<R, Error> + Send + 'static,
    ) -> PyResult<R> {
        let shared = self.0.clone();
        work::run(py, wait, move |worker| {
            let rows = &mut *shared.lock(worker)?;
            let outcome = worker.pool.install(|| work(rows, &worker.context.cancellation));
            shared.row_count.store(rows.rows(), Relaxed);
            outcome
        })
    }

    /// For short work, which is long after all if another call has the lock.
    fn short_wait(&self) -> Wait {
        if self.0.rows.try_lock().is_ok() { Wait::Blocking } else { Wait::UntilStopped }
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

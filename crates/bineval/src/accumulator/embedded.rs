//! For the Python package: an accumulator that reads, reports and saves as the command does.
//!
//! None of this is part of the stable interface.

use std::io::Read;
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bineval_core::{SliceBook, lock};
use bineval_loader::{Request, Rows, Sink, SinkError, Summary};

use super::Accumulator;
use crate::files::StateFile;
use crate::{Backend, Error, Files, Report};

#[doc(hidden)]
impl Accumulator {
    /// The name of the score column.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Adds the rows of a table, all or none: it is read once to check it, and again to count it.
    pub fn update_from(&mut self, files: &Files) -> Result<(), Error> {
        self.resources.run(|| read(&files.request, |_| Ok(())))?;
        self.expect_weights(files.request.weight.is_some())?;
        let unstoppable = Request { stop: Default::default(), ..files.request.clone() };
        let rows = AtomicU64::new(0);
        let summary = self.attempt(|this| {
            let failure = Mutex::new(None);
            let count = |batch: &Rows| {
                rows.fetch_add(batch.count() as u64, Relaxed);
                batch.batches().try_for_each(|batch| this.engine.count(batch)).map_err(|error| {
                    // Kept whole, since the loader would hide what kind of error it is.
                    *lock(&failure) = Some(error);
                    "the rows cannot be counted".into()
                })
            };
            let summary = this.resources.run(|| read(&unstoppable, count));
            summary.map_err(|error| lock(&failure).take().unwrap_or(error))
        })?;
        self.rows += rows.into_inner();
        self.rows_dropped += summary.rows_dropped;
        Ok(())
    }

    /// [`Self::report`], with the head that a report of files has.
    pub fn whole_report(&mut self) -> Result<Report, Error> {
        let evaluation = self.report()?;
        let report = Report::new(&self.options, self.rows, self.rows_dropped, vec![evaluation]);
        let adapter = self.resources.adapter().map(|(name, _)| name.to_owned());
        Ok(Report { adapter, ..report.judged(|result| &result.gates) })
    }

    /// Saves whole or not at all, and over no other kind of file than a state.
    pub fn save_file(&mut self, path: &Path) -> Result<(), Error> {
        StateFile::begin(path, &[])?.write(|output| self.save(output))
    }

    /// Makes this usable in the child of a fork, which has none of its parent's threads.
    pub fn adopt(&mut self) -> Result<(), Error> {
        if self.options.backend == Backend::Gpu || self.resources.budget(1).spilled_bytes() > 0 {
            return Err(Error::new(
                "this accumulator shares a GPU or a spill file with the parent process: pickle it instead",
            ));
        }
        // Its threads are not here to be joined. The rows move, so as not to spill into the parent's file.
        std::mem::forget(self.resources.pool.take());
        let mut adopted = Self::new(&self.options)?.named(&self.name);
        adopted.merge(self)?;
        *self = adopted;
        Ok(())
    }
}

fn read(request: &Request, take: impl Fn(&Rows) -> Result<(), SinkError> + Sync) -> Result<Summary, Error> {
    bineval_loader::load(request, &SliceBook::new(None), &EachBatch(take)).map_err(Error::new)
}

struct EachBatch<F>(F);

impl<F: Fn(&Rows) -> Result<(), SinkError> + Sync> Sink for EachBatch<F> {
    fn take_rows(&self, rows: &Rows, _: Option<f64>) -> Result<(), SinkError> {
        self.0(rows)
    }

    fn take_state(&self, _: &mut dyn Read, _: Option<f64>) -> Result<(), SinkError> {
        Err("a state is merged, not added as rows".into())
    }
}

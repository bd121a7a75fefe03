//! For the Python package: an accumulator that reads, reports and saves as the command does.
//!
//! None of this is part of the stable interface.

use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use bineval_core::distributed::{decode, encode};
use bineval_core::provenance::Provenance;
use bineval_core::{SliceIndex, lock};
use bineval_loader::{AtomicFile, FileVersion, Request, Rows, Sink, SinkError, Summary};

use super::Accumulator;
use crate::files::StateFile;
use crate::{Backend, Error, Files, Options, Report, Run};

/// The state files that an accumulator's rows were loaded from or saved to, as they were at the time.
/// To save over a later version would lose what another job has added to it.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct StateFiles(HashMap<OsString, FileVersion>);

impl StateFiles {
    pub(super) fn merge(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }
}

#[doc(hidden)]
impl Accumulator {
    /// The name of the score column.
    pub fn name(&self) -> &str {
        &self.head.scores[0]
    }

    /// [`Self::load`], from `file`, which was opened at `path`.
    pub fn load_file(file: File, path: &Path, options: &Options) -> Result<Self, Error> {
        let identify =
            || io::Result::Ok((AtomicFile::location(path)?.into(), FileVersion::of(&file.metadata()?)));
        // A pipe has no location, and cannot be saved over.
        let origin = identify().ok();
        let mut loaded = Self::load(BufReader::new(file), options)?;
        loaded.state_files.0.extend(origin);
        Ok(loaded)
    }

    /// Takes the positive class that `files` names, unless the rows so far were counted with another.
    pub fn with_classes_of(mut self, files: &Files) -> Result<Self, Error> {
        let classes = files.request.classes();
        self.classes.check_merge(&classes).map_err(Error::new)?;
        self.classes.merge(&classes);
        Ok(self)
    }

    /// What a copy needs beside the state, to know the state files that it must not save over.
    pub fn known_state_files(&self) -> Result<Vec<u8>, Error> {
        encode(&self.state_files).map_err(Error::new)
    }

    /// Takes what [`Self::known_state_files`] gave.
    pub fn knowing_state_files(self, known: &[u8]) -> Result<Self, Error> {
        Ok(Self { state_files: decode(known).map_err(Error::new)?, ..self })
    }

    /// Adds the rows of a table, all or none: it is read once to check it, and again to count it.
    pub fn update_from(&mut self, files: &Files) -> Result<(), Error> {
        let mut request = Request { earlier_classes: self.classes.clone(), ..files.request.clone() };
        if request.positive.is_none() {
            request.positive.clone_from(&self.classes.positive);
            request.one_vs_rest = self.classes.one_vs_rest;
        }
        let (_, Provenance { classes, .. }) = self.resources.run(|| read(&request, |_| Ok(())))?;
        self.classes.check_merge(&classes).map_err(Error::new)?;
        self.expect_weights(request.weight.is_some())?;
        let unstoppable = Request { stop: Default::default(), ..request };
        let rows = AtomicU64::new(0);
        let (summary, _) = self.attempt(|this| {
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
        self.record_rows(rows.into_inner());
        self.head.rows_dropped += summary.rows_dropped;
        self.classes.merge(&classes);
        Ok(())
    }

    /// [`Self::report`], with the head that a report of files has.
    pub fn whole_report(&mut self) -> Result<Report, Error> {
        let evaluation = self.report()?;
        let options = self.options.completed_by(&self.head);
        let run = Run::of(&Request::default(), &self.classes);
        let report = Report::new(run, &options, self.rows, self.head.rows_dropped, vec![evaluation]);
        let adapter = self.resources.adapter().map(|(name, _)| name.to_owned());
        let absent = self.classes.absent_positive();
        let warning =
            absent.map(|label| format!("--positive {label:?} never occurs, so every row read is negative"));
        Ok(Report { adapter, warnings: Vec::from_iter(warning), ..report.judged(|result| &result.gates) })
    }

    /// Saves whole or not at all, and over no other kind of file than a state.
    pub fn save_file(&mut self, path: &Path) -> Result<(), Error> {
        let mut file = StateFile::begin(path, &[])?;
        let location = file.location.clone().into_os_string();
        // Where the file is gone, nobody's rows can be lost.
        if let (Some(found), Some(&known)) = (&mut file.version, self.state_files.0.get(&location)) {
            *found = known;
        }
        let saved = file.write(|output| self.save(output))?;
        self.state_files.0.insert(location, saved);
        Ok(())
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
        let mut adopted = Self::counting(self.head.clone(), &self.options)?;
        adopted.head.rows_dropped = 0;
        adopted.merge(self)?;
        *self = adopted;
        Ok(())
    }
}

fn read(
    request: &Request,
    take: impl Fn(&Rows) -> Result<(), SinkError> + Sync,
) -> Result<(Summary, Provenance), Error> {
    bineval_loader::load(request, &SliceIndex::new(None), &EachBatch(take)).map_err(Error::new)
}

struct EachBatch<F>(F);

impl<F: Fn(&Rows) -> Result<(), SinkError> + Sync> Sink for EachBatch<F> {
    fn take_rows(&self, rows: &Rows, _: Option<f64>) -> Result<(), SinkError> {
        self.0(rows)
    }

    fn take_state(&self, _: &mut dyn Read, _: Option<f64>) -> Result<Option<Provenance>, SinkError> {
        Err("a state is merged, not added as rows".into())
    }
}

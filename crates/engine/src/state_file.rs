//! The file that a run saves its state to. It is checked before any input is read, and appears whole or not at all.

use std::io::{BufReader, Write};
use std::path::{Path, PathBuf};

use bineval_core::state::{Head, MAGIC, Reader};
use bineval_loader::{Target, TargetVersion};
use bineval_model::location::shown;
use bineval_model::parameter::BY;
use bineval_model::{Cancellation, Error, Request};

use crate::usage_error;

pub(crate) struct StateFile {
    path: PathBuf,
    target: Target,
    pub(crate) location: PathBuf,
    /// The file that may be replaced. Another one there by the end holds rows that this run has not read.
    pub(crate) version: Option<TargetVersion>,
}

impl StateFile {
    pub(crate) fn begin(
        path: &Path,
        inputs: &[PathBuf],
        request: &Request,
        cancellation: &Cancellation,
    ) -> Result<Self, Error> {
        Self::check(path, inputs, request, cancellation).map_err(|error| unsaved(path, error))
    }

    pub(crate) fn write(
        self,
        save: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), Error>,
    ) -> Result<TargetVersion, Error> {
        let write = || {
            let file = self.target.draft()?;
            let mut writer = file.writer();
            save(&mut writer)?;
            writer.flush()?;
            drop(writer);
            Ok(file.commit_over(self.version.clone())?)
        };
        write().map_err(|error| unsaved(&self.path, error))
    }

    /// A running total may be the only record of its slices, so the state that replaces it must have them all.
    pub(crate) fn check_keeps_slicings<'a>(
        &self,
        mut input_states: impl Iterator<Item = &'a Path>,
        new: &Head,
    ) -> Result<(), Error> {
        if !input_states.any(|input| self.target.is_at(input)) {
            return Ok(());
        }
        let check = || {
            let old = Reader::new(BufReader::new(self.target.open()?.0))?;
            if !old.has_rows() || new.has_slicings_of(&old.head) {
                return Ok(());
            }
            Err(usage_error(format!(
                "it is an input that holds {}, and the new state would hold {}. Keep each of its slicings with {BY}, or save to another file",
                old.head.describe_slices(),
                new.describe_slices()
            )))
        };
        check().map_err(|error| unsaved(&self.path, error))
    }

    fn check(
        path: &Path,
        inputs: &[PathBuf],
        request: &Request,
        cancellation: &Cancellation,
    ) -> Result<Self, Error> {
        let target = Target::new(path, request, cancellation)?;
        // Not kept, since where it needs a name, a kill during the read would leave it behind.
        target.draft()?;
        let version = target.version()?;
        let start = target.start(MAGIC.len() as u64)?;
        if !MAGIC.starts_with(&start) {
            return Err(usage_error("it would replace a file that is not a state"));
        }
        if inputs.iter().chain(&request.columns.join).any(|input| target.would_be_read_in(input)) {
            return Err(usage_error("it is inside an input folder, whose rows would count twice next time"));
        }
        Ok(Self { path: path.to_owned(), location: target.location()?, target, version })
    }
}

fn unsaved(path: &Path, error: Error) -> Error {
    error.context(format_args!("cannot save {}", shown(path)))
}

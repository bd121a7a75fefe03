//! The file that a run saves its state to.

use std::fs::File;
use std::io::{BufReader, Read, Write};
use std::path::{Path, PathBuf};

use bineval_core::state::{Head, MAGIC, Reader};
use bineval_loader::{AtomicFile, FileVersion};
use bineval_model::Error;
use bineval_model::parameter::BY;

use crate::usage_error;

pub(crate) struct StateFile {
    path: PathBuf,
    pub(crate) location: PathBuf,
    /// The file that may be replaced. Another one there by the end holds rows that this run has not read.
    pub(crate) version: Option<FileVersion>,
}

impl StateFile {
    pub(crate) fn begin(path: &Path, inputs: &[PathBuf]) -> Result<Self, Error> {
        Self::check(path, inputs).map_err(|error| unsaved(path, error))
    }

    pub(crate) fn write(
        self,
        save: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), Error>,
    ) -> Result<FileVersion, Error> {
        let write = || {
            let file = AtomicFile::new(&self.path)?;
            save(&mut file.writer())?;
            Ok(file.commit_over(self.version)?)
        };
        write().map_err(|error| unsaved(&self.path, error))
    }

    /// A running total may be the only record of its slices, so the state that replaces it must have them all.
    pub(crate) fn check_keeps_slicings<'a>(
        &self,
        mut input_states: impl Iterator<Item = &'a Path>,
        new: &Head,
    ) -> Result<(), Error> {
        if !input_states.any(|input| input.canonicalize().is_ok_and(|input| input == self.location)) {
            return Ok(());
        }
        let check = || {
            let old = Reader::new(BufReader::new(File::open(&self.path)?))?;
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

    fn check(path: &Path, inputs: &[PathBuf]) -> Result<Self, Error> {
        let version = FileVersion::at(path)?;
        // Not kept, since where it needs a name, a kill during the read would leave it behind.
        let trial = AtomicFile::new(path)?;
        let mut start = Vec::new();
        if let Ok(existing) = File::open(path) {
            existing.take(MAGIC.len() as u64).read_to_end(&mut start)?;
        }
        if !MAGIC.starts_with(&start) {
            return Err(usage_error("it would replace a file that is not a state"));
        }
        if inputs.iter().any(|input| trial.would_be_read_in(input)) {
            return Err(usage_error("it is inside an input folder, whose rows would count twice next time"));
        }
        Ok(Self { path: path.to_owned(), location: AtomicFile::location(path)?, version })
    }
}

fn unsaved(path: &Path, error: Error) -> Error {
    error.context(format_args!("cannot save {}", path.display()))
}

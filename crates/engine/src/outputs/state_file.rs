//! The file that a run saves its state to.

use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use bineval_core::state::MAGIC;
use bineval_loader::{AtomicFile, FileVersion};
use bineval_model::Error;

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

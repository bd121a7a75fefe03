//! The file that a run saves its state to. It is checked before any input is read.

use std::fmt::Display;
use std::fs::File;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use bineval_core::state::MAGIC;
use bineval_loader::{AtomicFile, FileVersion};

use crate::Error;

pub(crate) struct StateFile<'a> {
    path: &'a Path,
    pub(crate) location: PathBuf,
    /// The file that may be replaced. Another one there by the end holds rows that this run has not read.
    pub(crate) version: Option<FileVersion>,
}

impl<'a> StateFile<'a> {
    pub(crate) fn begin(path: &'a Path, inputs: &[PathBuf]) -> Result<Self, Error> {
        let version = FileVersion::at(path).map_err(|cause| unsaved(path, cause))?;
        // Not kept, since where it needs a name, a kill during the read would leave it behind.
        let atomic_file = AtomicFile::new(path).map_err(|cause| unsaved(path, cause))?;
        let mut start = Vec::new();
        if let Ok(existing) = File::open(path) {
            existing
                .take(MAGIC.len() as u64)
                .read_to_end(&mut start)
                .map_err(|cause| unsaved(path, cause))?;
        }
        if !MAGIC.starts_with(&start) {
            return Err(unsaved(path, "it would replace a file that is not a state"));
        }
        if inputs.iter().any(|input| atomic_file.would_be_read_in(input)) {
            return Err(unsaved(
                path,
                "it is inside an input folder, whose rows would count twice next time",
            ));
        }
        Ok(Self {
            path,
            location: AtomicFile::location(path).map_err(|cause| unsaved(path, cause))?,
            version,
        })
    }

    pub(crate) fn write(
        self,
        save: impl FnOnce(&mut (dyn Write + Send)) -> Result<(), Error>,
    ) -> Result<FileVersion, Error> {
        let atomic_file = AtomicFile::new(self.path).map_err(|cause| unsaved(self.path, cause))?;
        save(&mut atomic_file.writer()).map_err(|cause| unsaved(self.path, cause))?;
        atomic_file.commit_over(self.version).map_err(|cause| unsaved(self.path, cause))
    }
}

fn unsaved(path: &Path, cause: impl Display) -> Error {
    Error::new(format!("cannot save {}: {cause}", path.display()))
}

//! An accumulator's state in a file, which is never saved over what another job has added to it.

use std::collections::HashMap;
use std::ffi::OsString;
use std::io::BufReader;
use std::path::Path;

use bineval_core::distributed::{decode, encode};
use bineval_loader::{Target, TargetVersion};
use bineval_model::location::shown;
use bineval_model::{Cancellation, Error, Request};

use super::Accumulator;
use crate::state_file::StateFile;

/// The state files that an accumulator's rows were loaded from or saved to, as they were at the time.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub(super) struct StateFiles(HashMap<OsString, TargetVersion>);

impl StateFiles {
    pub(super) fn merge(&mut self, other: &Self) {
        self.0.extend(other.0.clone());
    }
}

impl Accumulator {
    pub fn load_file(path: &Path, request: Request, cancellation: &Cancellation) -> Result<Self, Error> {
        // A pipe has no location, and cannot be saved over.
        let opened = Target::new(path, &request, cancellation)
            .and_then(|target| Ok((target.open()?, target.location().ok())));
        let ((file, version), location) = opened.map_err(|cause| Error::from(cause).context(shown(path)))?;
        let mut loaded = Self::load(&mut BufReader::new(file), request, cancellation)?;
        loaded.state_files.0.extend(location.map(|location| (location.into(), version)));
        Ok(loaded)
    }

    /// Saves whole or not at all, and over no other kind of file than a state. `request` has the storage options.
    pub fn save_file(
        &mut self,
        path: &Path,
        request: &Request,
        cancellation: &Cancellation,
    ) -> Result<(), Error> {
        let mut file = StateFile::begin(path, &[], request, cancellation)?;
        let location = file.location.clone().into_os_string();
        // Where the file is gone, nobody's rows can be lost.
        if let (Some(found), Some(known)) = (&mut file.version, self.state_files.0.get(&location)) {
            *found = known.clone();
        }
        let saved = file.write(|output| self.save(output, cancellation))?;
        self.state_files.0.insert(location, saved);
        Ok(())
    }

    /// What a copy needs beside the state, to know the state files that it must not save over.
    pub fn known_state_files(&self) -> Result<Vec<u8>, Error> {
        Ok(encode(&self.state_files)?)
    }

    /// Takes what [`Self::known_state_files`] gave.
    pub fn set_known_state_files(&mut self, known: &[u8]) -> Result<(), Error> {
        self.state_files = decode(known)?;
        Ok(())
    }
}

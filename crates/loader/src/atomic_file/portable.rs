//! What a file needs of a system that is not Unix. See `unix.rs` for what each item is for.

use std::fs::{File, Metadata};
use std::io;
use std::path::Path;

pub(super) struct RemovedOnSignal;

impl RemovedOnSignal {
    pub(super) fn new(_: &Path) -> Self {
        Self
    }
}

pub(super) fn create_unnamed(_: &Path) -> Option<File> {
    None
}

pub(super) fn link(_: &File, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

pub(super) fn create(name: &Path, _will_replace: bool) -> io::Result<File> {
    File::create_new(name)
}

/// On Windows, a file takes its permissions from its folder.
pub(super) fn copy_access(_: &Metadata, _: &File) -> io::Result<()> {
    Ok(())
}

pub(super) fn sync(file: &File) -> io::Result<()> {
    match file.sync_all() {
        Err(error) if error.kind() == io::ErrorKind::Unsupported => Ok(()),
        outcome => outcome,
    }
}

/// Windows' locks would keep readers out too.
pub(super) fn lock(_: &Path) -> Option<File> {
    None
}

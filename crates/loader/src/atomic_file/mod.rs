//! A file that appears whole or not at all. One already at its path stays until then, even in a crash.
//!
//! On Linux a file has no name until it is complete, so that not even a kill leaves it behind.
//! Where it needs one, the name is hidden, and is removed on an error or a signal.

#[cfg(unix)]
mod interrupt;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(not(unix), path = "portable.rs")]
mod system;

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use bineval_stores::REPLACED_MEANWHILE;
use tempfile::TempPath;

use self::system::RemovedOnSignal;
use crate::FileVersion;
use crate::walk::is_hidden;

/// Dropping it removes it.
pub(crate) struct AtomicFile {
    file: File,
    name: Option<HiddenName>,
    path: PathBuf,
}

struct HiddenName {
    path: TempPath,
    _guard: RemovedOnSignal,
}

impl AtomicFile {
    pub(crate) fn new(path: &Path) -> io::Result<Self> {
        let replaced = path.metadata().ok();
        // Renaming onto a device or a pipe would replace it.
        if replaced.as_ref().is_some_and(|found| !found.is_file()) {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "this exists, and is not a regular file",
            ));
        }
        // A link is kept, and what it points to is replaced.
        let path = Self::location(path)?;
        let (file, name) = match system::create_unnamed(folder_of(&path)) {
            Some(file) => (file, None),
            None => {
                let create = |name: &Path| system::create(name, replaced.is_some());
                HiddenName::make(folder_of(&path), create).map(|(file, name)| (file, Some(name)))?
            }
        };
        replaced.iter().try_for_each(|replaced| system::copy_access(replaced, &file))?;
        Ok(Self { file, name, path })
    }

    /// Where a file for `path` would end up, with links resolved.
    pub(crate) fn location(path: &Path) -> io::Result<PathBuf> {
        path.canonicalize().or_else(|_| {
            let path = std::path::absolute(path)?;
            Ok(folder_of(&path).canonicalize()?.join(path.file_name().unwrap_or_default()))
        })
    }

    pub(crate) fn file(&self) -> &File {
        &self.file
    }

    pub(crate) fn commit(self) -> io::Result<()> {
        self.finish(|name, path| Ok(name.persist(path)?)).map(drop)
    }

    /// Commits only if the path still has the `expected` file, or none, so that no other writer's work is lost.
    pub(crate) fn commit_over(self, expected: Option<FileVersion>) -> io::Result<FileVersion> {
        self.finish(|name, path| {
            // Held for the check and the rename, so that of two writers the second sees the first one's file.
            let _lock = system::lock(path);
            if FileVersion::at(path)? != expected {
                return Err(io::Error::new(io::ErrorKind::ResourceBusy, REPLACED_MEANWHILE));
            }
            if expected.is_some() {
                return Ok(name.persist(path)?);
            }
            match name.persist_noclobber(path) {
                Ok(()) => Ok(()),
                Err(_) if path.exists() => {
                    Err(io::Error::new(io::ErrorKind::ResourceBusy, REPLACED_MEANWHILE))
                }
                // Some file systems can neither link nor rename without replacing.
                Err(failure) => Ok(failure.path.persist(path)?),
            }
        })
    }

    fn finish(self, rename: impl FnOnce(TempPath, &Path) -> io::Result<()>) -> io::Result<FileVersion> {
        system::sync(&self.file)?;
        let version = FileVersion::of(&self.file.metadata()?);
        let folder = folder_of(&self.path);
        let name = match self.name {
            Some(name) => name,
            None => HiddenName::make(folder, |name| system::link(&self.file, name))?.1,
        };
        rename(name.path, &self.path)?;
        // The rename itself is only safe from a power cut once the folder is on disk.
        File::open(folder).map_or(Ok(()), |folder| system::sync(&folder))?;
        Ok(version)
    }
}

impl HiddenName {
    /// The name starts with a dot, so a folder that is being read passes over it.
    fn make<T>(folder: &Path, create: impl Fn(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        let guarded = |name: &Path| {
            let guard = RemovedOnSignal::new(name);
            Ok((create(name)?, guard))
        };
        let ((created, guard), path) = tempfile::Builder::new().make_in(folder, guarded)?.into_parts();
        Ok((created, Self { path, _guard: guard }))
    }
}

/// Whether a file at `location` would be one of the inputs that `folder` stands for.
pub(crate) fn would_be_read_in(location: &Path, folder: &Path) -> bool {
    let Some(folder) = folder.canonicalize().ok().filter(|folder| folder.is_dir()) else { return false };
    let Ok(inside) = location.strip_prefix(folder) else { return false };
    !inside.iter().rev().enumerate().any(|(height, name)| is_hidden(name, height > 0))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

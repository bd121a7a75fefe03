//! A file that appears whole or not at all. One already at its path stays until then, even in a crash.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use crate::discover::is_hidden;

/// Its name starts with a dot, so a folder that is being read passes over it. Dropping it removes it.
pub struct Draft {
    file: NamedTempFile,
    path: PathBuf,
}

impl Draft {
    pub fn new(path: &Path) -> io::Result<Self> {
        // Renaming onto a device or a pipe would replace it.
        if path.metadata().is_ok_and(|found| !found.is_file()) {
            return Err(io::Error::other("this exists, and is not a regular file"));
        }
        // A link is kept, and what it points to is replaced.
        let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
        // With `File::create_new`, it gets the permissions of any other new file.
        let file = tempfile::Builder::new()
            .make_in(path.parent().unwrap_or(&path), |name| File::create_new(name))?;
        Ok(Self { file, path })
    }

    /// Whether the finished file would be one of the inputs that `folder` stands for.
    pub fn would_be_read_in(&self, folder: &Path) -> bool {
        let Some(folder) = folder.canonicalize().ok().filter(|folder| folder.is_dir()) else { return false };
        self.path.strip_prefix(folder).is_ok_and(|inside| !inside.iter().any(is_hidden))
    }

    /// The caller flushes it.
    pub fn writer(&self) -> impl Write {
        BufWriter::new(self.file.as_file())
    }

    pub fn commit(self) -> io::Result<()> {
        self.file.as_file().sync_all()?;
        self.file.persist(self.path).map(drop).map_err(|failure| failure.error)
    }
}

//! The files of a log, whether they are on disk or in a store.

use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};

use bineval_model::location::{is_url, is_web_scheme, shown, split_url};
use bineval_stores::Stores;
use percent_encoding::percent_decode_str;

#[derive(Clone)]
pub(crate) struct TableFiles {
    pub(crate) root: PathBuf,
    pub(crate) stores: Stores,
}

impl TableFiles {
    /// `relative` has slashes.
    pub(crate) fn under_root(&self, relative: &str) -> PathBuf {
        match is_url(&self.root) {
            true => format!("{}/{relative}", self.root.to_string_lossy().trim_end_matches('/')).into(),
            false => self.root.join(relative),
        }
    }

    /// A file that the log names in full. A log may come from anyone, so it cannot lead to the web, or from a store
    /// to this machine's disk.
    pub(crate) fn elsewhere(&self, location: &str) -> io::Result<PathBuf> {
        let path = Path::new(without_file_scheme(location));
        let is_allowed = split_url(path).map_or(!is_url(&self.root), |(scheme, _)| !is_web_scheme(scheme));
        match is_allowed {
            true => Ok(path.to_owned()),
            false => Err(invalid(format!("it names {}, which is in no store", shown(path)))),
        }
    }

    pub(crate) fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let read = match is_url(path) {
            true => self.stores.object(path).and_then(|object| object.read_all()).map(Vec::from),
            false => std::fs::read(path),
        };
        read.map_err(|error| in_file(path, error))
    }

    /// The names directly in a folder under the root.
    pub(crate) fn names_in(&self, folder: &str) -> io::Result<Vec<String>> {
        let folder = self.under_root(folder);
        if is_url(&folder) {
            return Ok(self.stores.object(&folder)?.entries()?.into_iter().map(|entry| entry.name).collect());
        }
        folder.read_dir()?.map(|entry| Ok(entry?.file_name().to_string_lossy().into_owned())).collect()
    }
}

/// Hadoop writes `file:/a`, and others `file:///a`.
pub(crate) fn without_file_scheme(location: &str) -> &str {
    location.strip_prefix("file://").or_else(|| location.strip_prefix("file:")).unwrap_or(location)
}

pub(crate) fn percent_decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}

pub(crate) fn in_file(path: &Path, error: io::Error) -> io::Error {
    io::Error::new(error.kind(), format!("{}: {error}", shown(path)))
}

pub(crate) fn invalid(problem: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, problem.to_string())
}

pub(crate) fn no_such_version(problem: impl Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidInput, problem.to_string())
}

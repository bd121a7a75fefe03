//! A place that a file is written to, whole or not at all: a path, or a URL in a store.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};

use bineval_model::location::is_url;
use bineval_model::{Cancellation, Request};
use bineval_stores::{Object, ObjectVersion, Replacing, Stores};
use serde::{Deserialize, Serialize};

use crate::FileVersion;
use crate::atomic_file::AtomicFile;
use crate::source::temporary_file;
use crate::walk::url_reaches;

pub struct Target {
    path: PathBuf,
    /// Set for a URL.
    object: Option<Object>,
    stores: Stores,
    spill_dir: Option<PathBuf>,
}

/// What tells one file at a target from the next.
#[derive(Clone, Serialize, Deserialize)]
pub enum TargetVersion {
    File(FileVersion),
    Object(ObjectVersion),
}

/// A file that is being written. Dropping it leaves its target as it was.
pub struct Draft(DraftFile);

enum DraftFile {
    OnDisk(AtomicFile),
    /// It is uploaded once it is complete.
    ForStore(File, Object),
}

impl Target {
    /// Its requests to a store give up once `cancellation` is cancelled.
    pub fn new(path: &Path, request: &Request, cancellation: &Cancellation) -> io::Result<Self> {
        let stores = Stores::new(&request.columns.storage_options).stopped_by(cancellation);
        let object = is_url(path).then(|| stores.object(path)).transpose()?;
        Ok(Self { path: path.to_owned(), object, stores, spill_dir: request.resources.spill_dir.clone() })
    }

    /// In one spelling for each file, with links resolved.
    pub fn location(&self) -> io::Result<PathBuf> {
        self.location_of(&self.path)
    }

    /// Whether `path` leads here too.
    pub fn is_at(&self, path: &Path) -> bool {
        is_url(path) == self.object.is_some()
            && self.location().is_ok_and(|own| self.location_of(path).is_ok_and(|other| own == other))
    }

    /// Whether a file here would be one of those that a folder stands for, or in a store a prefix or a glob.
    pub fn would_be_read_in(&self, input: &Path) -> bool {
        let Ok(own) = self.location() else { return false };
        match self.object {
            Some(_) => {
                is_url(input)
                    && !self.is_at(input)
                    && self.location_of(input).is_ok_and(|input| url_reaches(&input, &own))
            }
            None => crate::atomic_file::would_be_read_in(&own, input),
        }
    }

    /// `None` if there is no file yet.
    pub fn version(&self) -> io::Result<Option<TargetVersion>> {
        Ok(match &self.object {
            Some(object) => object.version()?.map(TargetVersion::Object),
            None => FileVersion::at(&self.path)?.map(TargetVersion::File),
        })
    }

    /// Up to so many bytes of the file that is there. It is empty if there is none.
    pub fn start(&self, bytes: u64) -> io::Result<Vec<u8>> {
        let mut start = Vec::new();
        match (&self.object, self.version()?) {
            (Some(object), Some(TargetVersion::Object(version))) if version.size > 0 => {
                start = object.read(0..bytes.min(version.size), &version)?.0.into();
            }
            (None, Some(_)) => _ = File::open(&self.path)?.take(bytes).read_to_end(&mut start)?,
            _ => {}
        }
        Ok(start)
    }

    /// The file that is there, or a copy of it, and its version.
    pub fn open(&self) -> io::Result<(File, TargetVersion)> {
        let Some(object) = &self.object else {
            let file = File::open(&self.path)?;
            return file.metadata().map(|metadata| (file, TargetVersion::File(FileVersion::of(&metadata))));
        };
        let copy = temporary_file(self.spill_dir.as_deref())?;
        object.download(&copy).map(|version| (copy, TargetVersion::Object(version)))
    }

    pub fn draft(&self) -> io::Result<Draft> {
        Ok(Draft(match &self.object {
            Some(object)
                if object.is_on_the_web()
                    || object.bucket_and_key().1.is_empty()
                    || self.path.to_string_lossy().ends_with('/') =>
            {
                let problem = "only a file in s3://, gs://, az:// or abfss:// can be written by its URL";
                return Err(io::Error::new(io::ErrorKind::InvalidInput, problem));
            }
            Some(object) => DraftFile::ForStore(temporary_file(self.spill_dir.as_deref())?, object.clone()),
            None => DraftFile::OnDisk(AtomicFile::new(&self.path)?),
        }))
    }

    fn location_of(&self, path: &Path) -> io::Result<PathBuf> {
        if is_url(path) { Ok(self.stores.object(path)?.location()) } else { AtomicFile::location(path) }
    }
}

impl Draft {
    /// The caller flushes it.
    pub fn writer(&self) -> impl Write + Send {
        BufWriter::new(match &self.0 {
            DraftFile::OnDisk(file) => file.file(),
            DraftFile::ForStore(file, _) => file,
        })
    }

    pub fn commit(self) -> io::Result<()> {
        match self.0 {
            DraftFile::OnDisk(file) => file.commit(),
            DraftFile::ForStore(file, object) => object.upload(&file, &Replacing::Anything).map(drop),
        }
    }

    /// Commits only if the target still has the `expected` file, or none, so that no other writer's work is lost.
    pub fn commit_over(self, expected: Option<TargetVersion>) -> io::Result<TargetVersion> {
        match (self.0, expected) {
            (DraftFile::OnDisk(file), Some(TargetVersion::File(version))) => {
                file.commit_over(Some(version)).map(TargetVersion::File)
            }
            (DraftFile::OnDisk(file), _) => file.commit_over(None).map(TargetVersion::File),
            (DraftFile::ForStore(file, object), Some(TargetVersion::Object(version))) => {
                object.upload(&file, &Replacing::Only(version)).map(TargetVersion::Object)
            }
            (DraftFile::ForStore(file, object), _) => {
                object.upload(&file, &Replacing::Nothing).map(TargetVersion::Object)
            }
        }
    }
}

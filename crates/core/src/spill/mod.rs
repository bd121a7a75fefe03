//! A memory budget, and the file that takes what does not fit it. Items are any fixed-size payload.
//!
//! The file has no name, so no other user can open it and nothing is left however the process ends.

mod folder;

use std::marker::PhantomData;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};

use bytemuck::Pod;
use positioned_io::{RandomAccessFile, ReadAt, WriteAt};

pub use self::folder::default_folder;
use crate::Error;

#[derive(Clone)]
pub struct Budget {
    pub bytes: usize,
    disk: Arc<Disk>,
}

struct Disk {
    /// The default is only looked for once it is needed.
    folder: OnceLock<PathBuf>,
    /// Made on first use, so that a run that fits needs no writable folder.
    file: OnceLock<RandomAccessFile>,
    len: AtomicU64,
}

/// Items that were written to disk. They stay readable for as long as this is kept.
#[derive(Clone)]
pub struct Extent<T> {
    disk: Arc<Disk>,
    start: u64,
    len: usize,
    items: PhantomData<T>,
}

impl Budget {
    pub fn new(bytes: usize, folder: Option<PathBuf>) -> Self {
        let folder = folder.map(OnceLock::from).unwrap_or_default();
        Self { bytes, disk: Arc::new(Disk { folder, file: OnceLock::new(), len: AtomicU64::new(0) }) }
    }

    pub fn unlimited() -> Self {
        Self::new(usize::MAX, None)
    }

    /// Another budget that spills to the same file.
    pub fn with_bytes(&self, bytes: usize) -> Self {
        Self { bytes, disk: self.disk.clone() }
    }

    /// Some eighths of this budget.
    pub fn eighths(&self, eighths: usize) -> Self {
        self.with_bytes(self.bytes / 8 * eighths)
    }

    pub fn spilled_bytes(&self) -> u64 {
        self.disk.len.load(Relaxed)
    }

    /// Finds out now whether the folder can be written to.
    pub fn check_folder(&self) -> Result<(), Error> {
        self.disk.file().map(drop)
    }

    pub fn write<T: Pod>(&self, items: &[T]) -> Result<Extent<T>, Error> {
        let (bytes, mut file) = (bytemuck::cast_slice(items), self.disk.file()?);
        let start = self.disk.len.fetch_add(bytes.len() as u64, Relaxed);
        file.write_all_at(start, bytes).map_err(|cause| self.disk.error(cause))?;
        Ok(Extent { disk: self.disk.clone(), start, len: items.len(), items: PhantomData })
    }
}

impl Disk {
    fn file(&self) -> Result<&RandomAccessFile, Error> {
        if let Some(file) = self.file.get() {
            return Ok(file);
        }
        let file = tempfile::tempfile_in(self.folder())
            .and_then(RandomAccessFile::try_new)
            .map_err(|cause| self.error(cause))?;
        Ok(self.file.get_or_init(|| file))
    }

    fn error(&self, cause: std::io::Error) -> Error {
        Error::Spill { folder: self.folder().clone(), cause }
    }

    fn folder(&self) -> &PathBuf {
        self.folder.get_or_init(default_folder)
    }
}

impl<T: Pod> Extent<T> {
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    pub fn read(&self, range: Range<usize>) -> Result<Vec<T>, Error> {
        assert!(range.end <= self.len, "the range lies within the extent");
        let mut items = vec![T::zeroed(); range.len()];
        let start = self.start + (range.start * size_of::<T>()) as u64;
        self.disk
            .file()?
            .read_exact_at(start, bytemuck::cast_slice_mut(&mut items))
            .map_err(|cause| self.disk.error(cause))?;
        Ok(items)
    }

    pub fn read_all(&self) -> Result<Vec<T>, Error> {
        self.read(0..self.len)
    }
}

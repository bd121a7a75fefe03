//! The file that takes what does not fit in memory. Items are any fixed-size payload.
//!
//! It has no name, so no other user can open it and nothing is left however the process ends.

use std::collections::{BTreeMap, BTreeSet};
use std::marker::PhantomData;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, OnceLock};

use bytemuck::Pod;
use positioned_io::{RandomAccessFile, ReadAt, WriteAt};

use super::default_folder;
use crate::{Error, lock};

pub(crate) struct SpillFile {
    folder: OnceLock<PathBuf>,
    /// Made on first use, so that a run that fits needs no writable folder.
    file: OnceLock<RandomAccessFile>,
    /// A forked child inherits the file, but cannot know which parts of it its parent goes on to reuse.
    owning_process: u32,
    space: Mutex<Space>,
}

/// Items that were written to disk. They stay readable for as long as this or a clone is kept.
#[derive(Clone)]
pub(crate) struct Extent<T> {
    region: Arc<Region>,
    items: PhantomData<T>,
}

struct Region {
    file: Arc<SpillFile>,
    start: u64,
    bytes: usize,
}

/// Which parts of the file are free. No two gaps touch.
#[derive(Default)]
struct Space {
    end: u64,
    gap_lengths: BTreeMap<u64, u64>,
    /// The gaps again, each as a length and a start.
    gaps_by_length: BTreeSet<(u64, u64)>,
}

impl SpillFile {
    pub(super) fn new(folder: Option<PathBuf>) -> Self {
        let folder = folder.map(OnceLock::from).unwrap_or_default();
        Self { folder, file: OnceLock::new(), owning_process: std::process::id(), space: Mutex::default() }
    }

    pub(crate) fn len(&self) -> u64 {
        lock(&self.space).end
    }

    pub(crate) fn write<T: Pod>(self: &Arc<Self>, items: &[T]) -> Result<Extent<T>, Error> {
        let bytes = bytemuck::cast_slice(items);
        let mut file = self.open()?;
        let start = lock(&self.space).allocate(bytes.len() as u64);
        let region = Region { file: self.clone(), start, bytes: bytes.len() };
        file.write_all_at(start, bytes).map_err(|cause| self.error(cause))?;
        Ok(Extent { region: Arc::new(region), items: PhantomData })
    }

    pub(super) fn open(&self) -> Result<&RandomAccessFile, Error> {
        if std::process::id() != self.owning_process {
            return Err(Error::SpillFileOfParent);
        }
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

impl Space {
    /// Takes the smallest gap that fits, or else grows the file.
    fn allocate(&mut self, bytes: u64) -> u64 {
        let Some(&(length, start)) = self.gaps_by_length.range((bytes, 0)..).next() else {
            self.end += bytes;
            return self.end - bytes;
        };
        self.remove_gap(start);
        self.add_gap(start + bytes, length - bytes);
        start
    }

    fn free(&mut self, mut start: u64, mut bytes: u64) {
        if bytes == 0 {
            return;
        }
        bytes += self.remove_gap(start + bytes);
        if let Some((&before, &length)) = self.gap_lengths.range(..start).next_back()
            && before + length == start
        {
            bytes += self.remove_gap(before);
            start = before;
        }
        self.add_gap(start, bytes);
    }

    fn add_gap(&mut self, start: u64, length: u64) {
        if length > 0 {
            self.gap_lengths.insert(start, length);
            self.gaps_by_length.insert((length, start));
        }
    }

    /// Returns the gap's length, or 0 if none starts there.
    fn remove_gap(&mut self, start: u64) -> u64 {
        let length = self.gap_lengths.remove(&start).unwrap_or(0);
        self.gaps_by_length.remove(&(length, start));
        length
    }
}

impl Drop for Region {
    fn drop(&mut self) {
        lock(&self.file.space).free(self.start, self.bytes as u64);
    }
}

impl<T: Pod> Extent<T> {
    pub(crate) fn len(&self) -> usize {
        self.region.bytes / size_of::<T>()
    }

    /// Where it is in the file.
    pub(crate) fn start(&self) -> u64 {
        self.region.start
    }

    pub(crate) fn read(&self, range: Range<usize>) -> Result<Vec<T>, Error> {
        assert!(range.end <= self.len(), "the range lies within the extent");
        let Region { file, start, .. } = &*self.region;
        let mut items = vec![T::zeroed(); range.len()];
        file.open()?
            .read_exact_at(
                start + (range.start * size_of::<T>()) as u64,
                bytemuck::cast_slice_mut(&mut items),
            )
            .map_err(|cause| file.error(cause))?;
        Ok(items)
    }

    pub(crate) fn read_all(&self) -> Result<Vec<T>, Error> {
        self.read(0..self.len())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbouring_gaps_join_and_are_used_again() {
        let file = Arc::new(SpillFile::new(None));
        let [first, second, third, fourth] = [1u8, 2, 3, 4].map(|byte| file.write(&[byte; 100]).unwrap());
        let copy = fourth.clone();
        drop((first, third, second, fourth));
        let joined = file.write(&[5u8; 250]).unwrap();
        let rest = file.write(&[6u8; 50]).unwrap();
        assert_eq!(file.len(), 400);
        let past_the_end = file.write(&[7u8; 10]).unwrap();
        assert_eq!(file.len(), 410);
        for (extent, byte, len) in [(copy, 4, 100), (joined, 5, 250), (rest, 6, 50), (past_the_end, 7, 10)] {
            assert_eq!(extent.read_all().unwrap(), vec![byte; len]);
        }
    }
}

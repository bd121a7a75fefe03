//! An input's bytes: in order, or at random and shared by threads, as Parquet and Arrow files need them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use bineval_core::memory::default_folder;
use positioned_io::{ReadAt, SizeCursor};

pub(crate) type Stream<'a> = Box<dyn Read + Send + 'a>;

/// A position of its own in a shared file.
pub(crate) type Reader<'a> = SizeCursor<&'a File>;

pub(crate) struct ByteSource {
    file: File,
    pub(crate) len: u64,
}

impl ByteSource {
    pub(crate) fn new(file: File) -> io::Result<Self> {
        Ok(Self { len: file.metadata()?.len(), file })
    }

    /// A format that keeps its index at the end cannot be read from a pipe, so this copies it to disk.
    pub(crate) fn spool(mut stream: impl Read, folder: Option<&Path>) -> io::Result<Self> {
        let mut file = tempfile::tempfile_in(folder.map_or_else(default_folder, Path::to_owned))?;
        io::copy(&mut stream, &mut file)?;
        Self::new(file)
    }

    pub(crate) fn reader(&self, position: u64) -> Reader<'_> {
        SizeCursor::new_pos(&self.file, position)
    }

    /// The bytes of several ranges, each a start and a length, end to end. The file must be long enough to hold them.
    pub(crate) fn read_ranges(&self, ranges: &[(u64, usize)]) -> io::Result<Vec<u8>> {
        ranges.iter().try_for_each(|&(start, len)| self.check_range(start, len))?;
        let mut bytes = vec![0; ranges.iter().map(|&(_, len)| len).sum()];
        let mut filled = 0;
        for &(start, len) in ranges {
            self.file.read_exact_at(start, &mut bytes[filled..filled + len])?;
            filled += len;
        }
        Ok(bytes)
    }

    pub(crate) fn read(&self, start: u64, len: usize) -> io::Result<Vec<u8>> {
        self.read_ranges(&[(start, len)])
    }

    /// The same into `room`, which is grown as needed.
    pub(crate) fn read_into<'a>(
        &self,
        start: u64,
        len: usize,
        room: &'a mut Vec<u8>,
    ) -> io::Result<&'a [u8]> {
        self.check_range(start, len)?;
        room.resize(room.len().max(len), 0);
        self.file.read_exact_at(start, &mut room[..len])?;
        Ok(&room[..len])
    }

    fn check_range(&self, start: u64, len: usize) -> io::Result<()> {
        if start.saturating_add(len as u64) <= self.len {
            return Ok(());
        }
        Err(io::Error::new(
            io::ErrorKind::UnexpectedEof,
            "the file is cut or corrupt: it points past its own end",
        ))
    }
}

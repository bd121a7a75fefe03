//! An input's bytes: in order, or at random and shared by threads, as Parquet and Arrow files need them.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use bineval_core::memory::{Reservation, default_folder};
use bytes::Bytes;
use positioned_io::{ReadAt, Size, SizeCursor};

pub(crate) type Stream<'a> = Box<dyn Read + Send + 'a>;

/// A position of its own in a shared file.
pub(crate) type Reader<'a> = SizeCursor<&'a ByteSource>;

/// Its clones share its bytes.
#[derive(Clone)]
pub(crate) struct ByteSource {
    contents: Arc<Backing>,
    pub(crate) len: u64,
}

enum Backing {
    File(File),
    /// Some ranges of a file in a store, each with its start, ascending. It seems to end where they do.
    Fetched {
        ranges: Vec<(u64, Bytes)>,
        _memory: Option<Reservation>,
    },
}

impl ReadAt for ByteSource {
    fn read_at(&self, position: u64, buffer: &mut [u8]) -> io::Result<usize> {
        match &*self.contents {
            Backing::File(file) => file.read_at(position, buffer),
            Backing::Fetched { ranges, .. } => {
                let before = &ranges[..ranges.partition_point(|&(start, _)| start <= position)];
                before.last().map_or(Ok(0), |(start, bytes)| bytes.as_ref().read_at(position - start, buffer))
            }
        }
    }
}

impl Size for ByteSource {
    fn size(&self) -> io::Result<Option<u64>> {
        Ok(Some(self.len))
    }
}

/// It has no name, so it is gone once it is closed.
pub(crate) fn temporary_file(folder: Option<&Path>) -> io::Result<File> {
    tempfile::tempfile_in(folder.map_or_else(default_folder, Path::to_owned))
}

impl ByteSource {
    pub(crate) fn new(file: File) -> io::Result<Self> {
        Ok(Self { len: file.metadata()?.len(), contents: Arc::new(Backing::File(file)) })
    }

    pub(crate) fn fetched(ranges: Vec<(u64, Bytes)>, len: u64, memory: Option<Reservation>) -> Self {
        Self { contents: Arc::new(Backing::Fetched { ranges, _memory: memory }), len }
    }

    /// A format that keeps its index at the end cannot be read from a pipe, so this copies it to disk.
    pub(crate) fn spool(mut stream: impl Read, folder: Option<&Path>) -> io::Result<Self> {
        let mut file = temporary_file(folder)?;
        io::copy(&mut stream, &mut file)?;
        Self::new(file)
    }

    pub(crate) fn reader(&self, position: u64) -> Reader<'_> {
        SizeCursor::new_pos(self, position)
    }

    /// The bytes of several ranges, each a start and a length, end to end. The file must be long enough to hold them.
    pub(crate) fn read_ranges(&self, ranges: &[(u64, usize)]) -> io::Result<Vec<u8>> {
        ranges.iter().try_for_each(|&(start, len)| self.check_range(start, len))?;
        let mut bytes = vec![0; ranges.iter().map(|&(_, len)| len).sum()];
        let mut filled = 0;
        for &(start, len) in ranges {
            self.read_exact_at(start, &mut bytes[filled..filled + len])?;
            filled += len;
        }
        Ok(bytes)
    }

    pub(crate) fn read(&self, start: u64, len: usize) -> io::Result<Vec<u8>> {
        self.read_ranges(&[(start, len)])
    }

    /// Like `read`, but into `room`, which is grown as needed.
    pub(crate) fn read_into<'a>(
        &self,
        start: u64,
        len: usize,
        room: &'a mut Vec<u8>,
    ) -> io::Result<&'a [u8]> {
        self.check_range(start, len)?;
        room.resize(room.len().max(len), 0);
        self.read_exact_at(start, &mut room[..len])?;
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

//! Random access to an input's bytes, shared by threads. All reads of Parquet and Arrow files go through here.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use bineval_core::spill::default_folder;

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
        Reader { source: self, position }
    }

    /// Appends exactly `len` bytes, having checked that the file is long enough to hold them.
    pub(crate) fn append(&self, start: u64, len: usize, buffer: &mut Vec<u8>) -> io::Result<()> {
        if start.saturating_add(len as u64) > self.len {
            return Err(io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "the file is cut or corrupt: it points past its own end",
            ));
        }
        let filled = buffer.len();
        buffer.resize(filled + len, 0);
        self.reader(start).read_exact(&mut buffer[filled..])
    }

    pub(crate) fn read(&self, start: u64, len: usize) -> io::Result<Vec<u8>> {
        let mut buffer = Vec::new();
        self.append(start, len, &mut buffer).map(|()| buffer)
    }
}

/// A position of its own in a shared file.
pub(crate) struct Reader<'a> {
    source: &'a ByteSource,
    position: u64,
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        let count = std::os::unix::fs::FileExt::read_at(&self.source.file, buffer, self.position)?;
        #[cfg(windows)]
        let count = std::os::windows::fs::FileExt::seek_read(&self.source.file, buffer, self.position)?;
        self.position += count as u64;
        Ok(count)
    }
}

impl Seek for Reader<'_> {
    fn seek(&mut self, target: SeekFrom) -> io::Result<u64> {
        let position = match target {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.source.len.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or_else(|| io::Error::other("it points before its own start"))?;
        Ok(self.position)
    }
}

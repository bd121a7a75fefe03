//! How a state remembers a file, so as to know it again even after text was appended to it.

use std::io::{self, Read};

use bineval_core::provenance::{FileFingerprint, Source};
use memchr::memchr2_iter;

use crate::part::Part;

/// Lines are sampled within this many bytes, and windows beyond them.
const START_BYTES: u64 = 64 << 10;
/// Up to this many lines, each is sampled, so that small files differ if any line does.
const FEW_LINES: usize = 8;
const WINDOW_BYTES: usize = 1 << 10;

/// `samples` are empty unless the file is text. A pipe or a table in memory gets a random name.
pub(crate) fn of_part(part: &Part, samples: Vec<u32>) -> Source {
    let Some(version) = part.version else { return Source::new_run() };
    Source::File(FileFingerprint {
        location: FileFingerprint::location_of(&part.location),
        inode: version.inode,
        size: version.size,
        modified: version.modified,
        samples,
    })
}

/// Passes text on, and keeps the parts of it that are sampled. It sees compressed text after decompression,
/// since the same text can be compressed to other bytes.
pub(crate) struct Sampler<R> {
    text: R,
    position: u64,
    start: Vec<u8>,
    window_offset: u64,
    window: Vec<u8>,
    window_checksums: Vec<u32>,
}

impl<R> Sampler<R> {
    pub(crate) fn new(text: R) -> Self {
        Self {
            text,
            position: 0,
            start: Vec::new(),
            window_offset: START_BYTES,
            window: Vec::new(),
            window_checksums: Vec::new(),
        }
    }

    /// Checksums at places that do not depend on the text's size, as `docs/state-format.md` specifies them.
    pub(crate) fn samples(self) -> Vec<u32> {
        let mut samples = Vec::new();
        let mut checksum = crc32fast::Hasher::new();
        let mut summed = 0;
        for (end, lines) in memchr2_iter(b'\n', b'\r', &self.start).zip(1usize..) {
            if lines <= FEW_LINES || lines.is_power_of_two() {
                checksum.update(&self.start[summed..end]);
                summed = end;
                samples.push(checksum.clone().finalize());
            }
        }
        samples.extend(self.window_checksums);
        samples
    }

    fn note(&mut self, bytes: &[u8]) {
        let position = self.position;
        let within = |from: u64, to: u64| {
            let index = |offset: u64| {
                usize::try_from(offset.saturating_sub(position))
                    .map_or(bytes.len(), |index| index.min(bytes.len()))
            };
            &bytes[index(from)..index(to)]
        };
        self.start.extend(within(0, START_BYTES));
        loop {
            self.window.extend(within(self.window_offset, self.window_offset + WINDOW_BYTES as u64));
            if self.window.len() < WINDOW_BYTES {
                break;
            }
            self.window_checksums.push(crc32fast::hash(&self.window));
            self.window.clear();
            self.window_offset *= 2;
        }
        self.position += bytes.len() as u64;
    }
}

impl<R: Read> Read for Sampler<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.text.read(buffer)?;
        self.note(&buffer[..count]);
        Ok(count)
    }
}

//! How a state remembers a file, so as to know it again even after text was appended to it.

use std::io;

use bineval_core::provenance::{FileFingerprint, Source as RowSource};
use memchr::memchr2_iter;

use crate::discover::Part;
use crate::source::Source;

/// Lines are sampled within this many bytes, and windows beyond them.
const START_BYTES: u64 = 64 << 10;
/// Up to this many lines, each is sampled, so that small files differ if any line does.
const FEW_LINES: usize = 8;
const WINDOW_BYTES: usize = 1 << 10;

/// `samples` are empty unless the file is text. A pipe or a table in memory gets a random name.
pub(crate) fn of_part(part: &Part, samples: Vec<u32>) -> RowSource {
    let Some(version) = part.version else { return RowSource::new_run() };
    RowSource::File(FileFingerprint {
        location: FileFingerprint::location_of(&part.location),
        inode: version.inode,
        size: version.size,
        modified: version.modified,
        samples,
    })
}

/// Checksums at places that do not depend on the file's size, as `docs/state-format.md` specifies them.
pub(crate) fn samples(text: &Source) -> io::Result<Vec<u32>> {
    let start = text.read(0, usize::try_from(text.len.min(START_BYTES)).map_err(io::Error::other)?)?;
    let mut samples = Vec::new();
    let mut checksum = crc32fast::Hasher::new();
    let mut summed = 0;
    for (end, lines) in memchr2_iter(b'\n', b'\r', &start).zip(1usize..) {
        if lines <= FEW_LINES || lines.is_power_of_two() {
            checksum.update(&start[summed..end]);
            summed = end;
            samples.push(checksum.clone().finalize());
        }
    }
    let offsets = std::iter::successors(Some(START_BYTES), |offset| offset.checked_mul(2));
    for offset in offsets.take_while(|offset| offset + WINDOW_BYTES as u64 <= text.len) {
        samples.push(crc32fast::hash(&text.read(offset, WINDOW_BYTES)?));
    }
    Ok(samples)
}

//! Tells a file's format by its first bytes.

use std::io::{self, Read};

use crate::error::Fault;

/// Enough for the mark of a tar archive, and to tell ORC from a text that starts with those letters.
const SIGNATURE_BYTES: u64 = 1 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Format {
    Indexed(Indexed),
    Compressed(Codec),
    ArrowStream,
    Avro,
    Text,
    State,
}

/// The formats that are not read from start to end.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Indexed {
    Parquet,
    ArrowFile,
    Orc,
    Npy,
    Xls,
    /// Its members say whether it is a workbook, NumPy's arrays or a folder.
    Zip,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Codec {
    Gzip,
    Zstd,
    Bzip2,
    Xz,
}

pub(crate) fn read_start(stream: &mut impl Read) -> io::Result<Vec<u8>> {
    let mut start = Vec::with_capacity(2 << 10);
    stream.take(SIGNATURE_BYTES).read_to_end(&mut start)?;
    Ok(start)
}

pub(crate) fn identify(start: &[u8]) -> Result<Format, Fault> {
    let refuse = |what| Err(Fault::Format(what));
    let is_binary = || start.iter().any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    Ok(match start {
        [] => return Err(Fault::Empty),
        _ if start.starts_with(&bineval_core::state::MAGIC[..4]) => Format::State,
        // A page header or the footer follows, which sets this apart from a column called PAR1.
        [b'P', b'A', b'R', b'1', 0x15, ..] => Format::Indexed(Indexed::Parquet),
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Format::Indexed(Indexed::ArrowFile),
        [b'O', b'R', b'C', ..] if is_binary() => Format::Indexed(Indexed::Orc),
        [0x93, b'N', b'U', b'M', b'P', b'Y', ..] => Format::Indexed(Indexed::Npy),
        [0xd0, 0xcf, 0x11, 0xe0, ..] => Format::Indexed(Indexed::Xls),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Format::Indexed(Indexed::Zip),
        [0xff, 0xff, 0xff, 0xff, ..] => Format::ArrowStream,
        [b'O', b'b', b'j', 1, ..] => Format::Avro,
        [0x1f, 0x8b, ..] => Format::Compressed(Codec::Gzip),
        [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => Format::Compressed(Codec::Zstd),
        [b'B', b'Z', b'h', b'1'..=b'9', b'1' | 0x17, ..] => Format::Compressed(Codec::Bzip2),
        [0xfd, b'7', b'z', b'X', b'Z', ..] => Format::Compressed(Codec::Xz),
        [b'P', b'A', b'R', b'E', 0..0x09, ..] => return refuse("encrypted Parquet"),
        [b'F', b'E', b'A', b'1', 0, ..] => return refuse("Feather version 1"),
        [0x80, 2..=5, ..] => return refuse("a Python pickle"),
        _ if start.get(257..262) == Some(b"ustar") && is_binary() => return refuse("a tar archive"),
        _ => Format::Text,
    })
}

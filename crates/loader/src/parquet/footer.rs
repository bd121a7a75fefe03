//! A Parquet file's description of itself, checked before anything is sized by it.

use polars_parquet::parquet::read::deserialize_metadata;
use polars_parquet::read::FileMetadata;

use super::{FORMAT, corrupt, thrift};
use crate::error::Error;
use crate::guard::guarded;
use crate::source::ByteSource;

/// `None` unless `tail`, the end of a file of `size` bytes, is that of Parquet.
pub(crate) fn footer_start(tail: &[u8], size: u64) -> Option<u64> {
    let (_, &len) = tail.strip_suffix(b"PAR1")?.split_last_chunk()?;
    size.checked_sub(8 + u64::from(u32::from_le_bytes(len)))
}

/// Row groups are passed over by their statistics only if those are kept. Nothing checks them, so that is left for
/// where it saves requests.
pub(crate) fn read_footer(source: &ByteSource, keeps_statistics: bool) -> Result<FileMetadata, Error> {
    let end = source.len.saturating_sub(8);
    let [a, b, c, d, b'P', b'A', b'R', b'1'] = source.read(end, 8)?[..] else {
        return Err(corrupt("it does not end with a footer. Was it still being written?"));
    };
    let len = u32::from_le_bytes([a, b, c, d]);
    let start = end.checked_sub(len.into()).ok_or_else(|| corrupt("its footer is longer than the file"))?;
    let footer = thrift::essentials(&source.read(start, len as usize)?, keeps_statistics)?;
    let mut metadata = guarded(FORMAT, || deserialize_metadata(footer.into()))?;
    let rows = metadata.row_groups.iter().try_fold(0usize, |rows, group| rows.checked_add(group.num_rows()));
    // Some writers leave the file's own count at 0. Each group's count is still checked against its pages.
    metadata.num_rows = rows
        .filter(|&rows| metadata.num_rows == rows || metadata.num_rows == 0)
        .ok_or_else(|| corrupt("its row groups do not add up to its number of rows"))?;
    Ok(metadata)
}

//! From a page in the file to the bytes of its values, through buffers that are used again and again.

use polars_parquet::read::ColumnChunkMetadata;

use super::super::decompress::Decompressor;
use super::super::page::{Page, PageLayout};
use super::hybrid;
use crate::source::ByteSource;

/// They only grow, so they are cleared once and not for each page.
#[derive(Default)]
pub(super) struct PageBuffers {
    stored: Vec<u8>,
    plain: Vec<u8>,
    decompressor: Decompressor,
}

impl PageBuffers {
    /// `None` if the page has a null, or anything is amiss with it.
    pub(super) fn values(
        &mut self,
        source: &ByteSource,
        chunk: &ColumnChunkMetadata,
        page: &Page,
    ) -> Option<&[u8]> {
        let stored =
            source.read_into(page.start + page.header_len as u64, page.body_len, &mut self.stored).ok()?;
        if page.checksum.is_some_and(|checksum| checksum != crc32fast::hash(stored)) {
            return None;
        }
        let highest_level = u8::try_from(chunk.descriptor().descriptor.max_def_level).ok()?;
        let is_nullable = highest_level > 0;
        let mut decompress =
            |bytes, len, plain| self.decompressor.plain_bytes(chunk.compression(), bytes, len, plain);
        let (levels, values) = match page.layout {
            PageLayout::Dictionary => return decompress(stored, page.uncompressed_len, &mut self.plain),
            PageLayout::Version1 { has_hybrid_levels } => {
                let plain = decompress(stored, page.uncompressed_len, &mut self.plain)?;
                if !is_nullable {
                    return Some(plain);
                }
                let (len, rest) = plain.split_first_chunk().filter(|_| has_hybrid_levels)?;
                rest.split_at_checked(u32::from_le_bytes(*len) as usize)?
            }
            PageLayout::Version2 { level_bytes, is_compressed } => {
                let (levels, values) = stored.split_at_checked(level_bytes)?;
                let len = page.uncompressed_len.checked_sub(level_bytes)?;
                match is_compressed {
                    true => (levels, decompress(values, len, &mut self.plain)?),
                    false => (levels, Some(values).filter(|values| values.len() == len)?),
                }
            }
            PageLayout::Unusual => return None,
        };
        let has_no_null = if is_nullable {
            hybrid::are_all_highest(levels, highest_level, page.values)
        } else {
            levels.is_empty()
        };
        has_no_null.then_some(values)
    }
}

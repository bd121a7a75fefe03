//! Where a page is and what it holds, from a header whose claims are checked before use.

use std::io::{BufReader, Seek};
use std::ops::Range;

use polars_parquet::parquet::compression::Compression;
use polars_parquet::parquet::schema::types::PhysicalType;
use polars_parquet::read::{ColumnChunkMetadata, PrimitiveLogicalType};
use polars_parquet_format::thrift::protocol::TCompactInputProtocol;
use polars_parquet_format::{DataPageHeaderV2, Encoding, PageHeader, PageType};

use super::{FORMAT, corrupt};
use crate::error::{Error, Fault};
use crate::guard::guarded;
use crate::source::ByteSource;

pub(super) const MAX_HEADER_BYTES: usize = 16 << 20;

pub(super) struct Page {
    pub(super) start: u64,
    pub(super) header_len: usize,
    pub(super) body_len: usize,
    pub(super) uncompressed_len: usize,
    pub(super) checksum: Option<u32>,
    pub(super) values: usize,
    pub(super) encoding: Encoding,
    pub(super) layout: PageLayout,
    /// The rows that start in this page.
    pub(super) rows: Range<usize>,
    /// It opens with the rest of a list from the page before.
    pub(super) continues: bool,
}

/// How the body of a page of a flat column is laid out.
#[derive(Clone, Copy)]
pub(super) enum PageLayout {
    Dictionary,
    /// Levels and values are compressed together.
    Version1 {
        has_hybrid_levels: bool,
    },
    /// Its header says that it has no nulls. The levels come first, and are never compressed.
    Version2 {
        level_bytes: usize,
        is_compressed: bool,
    },
    Unusual,
}

impl PageLayout {
    fn of_version_2(header: &DataPageHeaderV2) -> Self {
        let is_flat = header.repetition_levels_byte_length == 0 && header.num_rows == header.num_values;
        match usize::try_from(header.definition_levels_byte_length) {
            Ok(level_bytes) if is_flat && header.num_nulls == 0 => {
                Self::Version2 { level_bytes, is_compressed: header.is_compressed != Some(false) }
            }
            _ => Self::Unusual,
        }
    }
}

impl Page {
    pub(super) fn needs_dictionary(&self) -> bool {
        matches!(self.encoding, Encoding::PLAIN_DICTIONARY | Encoding::RLE_DICTIONARY)
    }

    pub(super) fn read(
        source: &ByteSource,
        metadata: &ColumnChunkMetadata,
        start: u64,
    ) -> Result<(PageType, Self), Error> {
        let mut reader = BufReader::with_capacity(256, source.reader(start));
        let header = guarded(FORMAT, || {
            PageHeader::read_from_in_protocol(&mut TCompactInputProtocol::new(&mut reader, MAX_HEADER_BYTES))
        })?;
        let (values, encoding, layout) = match (
            header.type_,
            &header.data_page_header,
            &header.data_page_header_v2,
            &header.dictionary_page_header,
        ) {
            (PageType::DATA_PAGE, Some(page), ..) => {
                let has_hybrid_levels = page.definition_level_encoding == Encoding::RLE;
                (page.num_values, page.encoding, PageLayout::Version1 { has_hybrid_levels })
            }
            (PageType::DATA_PAGE_V2, _, Some(page), _) => {
                (page.num_values, page.encoding, PageLayout::of_version_2(page))
            }
            (PageType::DICTIONARY_PAGE, .., Some(page)) => {
                let is_plain = matches!(page.encoding, Encoding::PLAIN | Encoding::PLAIN_DICTIONARY);
                (
                    page.num_values,
                    page.encoding,
                    if is_plain { PageLayout::Dictionary } else { PageLayout::Unusual },
                )
            }
            _ => return Err(corrupt("a page header describes no page")),
        };
        let leaf = &metadata.descriptor().descriptor.primitive_type;
        let is_split_float16 = leaf.logical_type == Some(PrimitiveLogicalType::Float16)
            && encoding == Encoding::BYTE_STREAM_SPLIT;
        let is_fixed = matches!(leaf.physical_type, PhysicalType::FixedLenByteArray(_)) && !is_split_float16;
        if is_fixed && matches!(encoding, Encoding::DELTA_BYTE_ARRAY | Encoding::BYTE_STREAM_SPLIT) {
            return Err(Fault::FixedWidthEncoding.into());
        }
        let size = |size: i32| usize::try_from(size).map_err(|_| corrupt("a page has a negative size"));
        let page = Self {
            start,
            header_len: usize::try_from(reader.stream_position()? - start).map_err(corrupt)?,
            body_len: size(header.compressed_page_size)?,
            uncompressed_len: size(header.uncompressed_page_size)?,
            checksum: header.crc.map(i32::cast_unsigned),
            values: size(values)?,
            encoding,
            layout,
            rows: 0..0,
            continues: false,
        };
        // polars allocates these sizes unchecked.
        let is_plausible = page.uncompressed_len as i64 <= metadata.uncompressed_size()
            && page.uncompressed_len <= page.body_len.saturating_mul(best_ratio(metadata.compression()))
            && (header.type_ != PageType::DICTIONARY_PAGE || page.values / 8 <= page.uncompressed_len);
        if is_plausible {
            Ok((header.type_, page))
        } else {
            Err(corrupt("a page claims to hold more than it can"))
        }
    }
}

/// No data shrinks by more than this under a codec.
fn best_ratio(codec: Compression) -> usize {
    match codec {
        Compression::Uncompressed => 1,
        Compression::Snappy => 32,
        Compression::Lz4 | Compression::Lz4Raw => 256,
        Compression::Gzip => 1100,
        Compression::Zstd => 1 << 16,
        _ => usize::MAX,
    }
}

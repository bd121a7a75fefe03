//! One column of one row group, indexed by page, so that any range of rows decodes from its own pages.

use std::io::Cursor;
use std::ops::Range;

use polars_arrow::array::Array;
use polars_arrow::compute::concatenate::concatenate;
use polars_arrow::datatypes::{ArrowDataType, DTYPE_CATEGORICAL_NEW, Field, IntegerType};
use polars_parquet::parquet::encoding::hybrid_rle::HybridRleDecoder;
use polars_parquet::parquet::page::split_buffer;
use polars_parquet::parquet::read::PageMetaData;
use polars_parquet::parquet::read::levels::get_bit_width;
use polars_parquet::read::{
    BasicDecompressor, ColumnChunkMetadata, Filter, PageReader, column_iter_to_arrays,
};
use polars_parquet_format::PageType;

use super::flat::{Buffers, StoredRows};
use super::page::{MAX_HEADER_BYTES, Page};
use super::{FORMAT, corrupt, decompress, schema};
use crate::error::Error;
use crate::guard::guarded;
use crate::source::ByteSource;

/// Tasks do not end inside a page larger than this, since each would decompress all of it.
const LARGE_PAGE_BYTES: usize = 4 << 20;

pub(crate) struct IndexedChunk<'a> {
    metadata: &'a ColumnChunkMetadata,
    dictionary: Option<Page>,
    pages: Vec<Page>,
}

pub(super) fn byte_range(chunk: &ColumnChunkMetadata) -> Range<u64> {
    // Some writers say that there is a dictionary at offset 0 when there is none.
    let start =
        chunk.dictionary_page_offset().filter(|&offset| offset > 0).unwrap_or(chunk.data_page_offset());
    start.cast_unsigned()..start.saturating_add(chunk.compressed_size()).cast_unsigned()
}

/// Where a task that starts at `start` should end, to have about `rows` rows.
pub(super) fn task_end<'a>(
    chunks: impl Iterator<Item = &'a IndexedChunk<'a>> + Clone,
    start: usize,
    rows: usize,
) -> usize {
    let aim = start + rows;
    // Both tasks would decompress a page that they share, so the end moves to an edge of the largest.
    let largest =
        chunks.clone().filter_map(|chunk| chunk.page_across(aim)).max_by_key(|page| page.uncompressed_len);
    let edges = largest.into_iter().flat_map(|page| [page.rows.start, page.rows.end]);
    let near = edges
        .filter(|edge| (aim - rows / 2..aim + rows).contains(edge))
        .min_by_key(|edge| edge.abs_diff(aim));
    chunks.fold(near.unwrap_or(aim), |end, chunk| {
        let large = chunk.page_across(end).filter(|page| page.uncompressed_len > LARGE_PAGE_BYTES);
        large.map_or(end, |page| page.rows.end)
    })
}

impl<'a> IndexedChunk<'a> {
    /// `is_whole` promises that all the rows will be decoded at once.
    pub(super) fn index(
        source: &ByteSource,
        metadata: &'a ColumnChunkMetadata,
        rows: usize,
        is_whole: bool,
    ) -> Result<Self, Error> {
        let mut chunk = Self { metadata, dictionary: None, pages: Vec::new() };
        let mut position = byte_range(metadata).start;
        let mut values = 0;
        while (values as i64) < metadata.num_values() {
            let (kind, page) = Page::read(source, metadata, position)?;
            position += (page.header_len + page.body_len) as u64;
            match kind {
                PageType::DICTIONARY_PAGE if chunk.pages.is_empty() && chunk.dictionary.is_none() => {
                    chunk.dictionary = Some(page)
                }
                PageType::DATA_PAGE | PageType::DATA_PAGE_V2 => {
                    values += page.values;
                    chunk.pages.push(Page { rows: values - page.values..values, ..page });
                }
                _ => return Err(corrupt("a page is of an unexpected kind")),
            }
        }
        if metadata.descriptor().descriptor.max_rep_level > 0 {
            chunk.count_list_rows(source, rows, is_whole)?;
        }
        match chunk.pages.last() {
            Some(last) if last.rows.end == rows && values as i64 == metadata.num_values() => Ok(chunk),
            _ => Err(corrupt("the pages do not add up to the rows of their group")),
        }
    }

    /// A list's page headers count items. Only the repetition levels say where rows start.
    fn count_list_rows(
        &mut self,
        source: &ByteSource,
        group_rows: usize,
        is_whole: bool,
    ) -> Result<(), Error> {
        let mut start = 0;
        for index in 0..self.pages.len() {
            let (rows, continues) = match is_whole {
                true => (group_rows - start, index > 0),
                false => self.row_starts(source, &self.pages[index])?,
            };
            (self.pages[index].rows, self.pages[index].continues) = (start..start + rows, continues);
            start += rows;
        }
        Ok(())
    }

    fn row_starts(&self, source: &ByteSource, page: &Page) -> Result<(usize, bool), Error> {
        let mut pages = self.decompressor(source, None, std::slice::from_ref(page))?;
        let width = get_bit_width(self.metadata.descriptor().descriptor.max_rep_level);
        let levels = guarded(FORMAT, || {
            let Some(compressed) = pages.next().transpose()? else { return Ok(Vec::new()) };
            let decompressed = compressed.decompress(&mut pages)?;
            HybridRleDecoder::new(split_buffer(&decompressed)?.rep, width, page.values).collect()
        })?;
        Ok((levels.iter().filter(|&&level| level == 0).count(), levels.first() != Some(&0)))
    }

    /// The page that a task ending at `row` would share with the next, if any.
    fn page_across(&self, row: usize) -> Option<&Page> {
        self.pages
            .get(self.pages.partition_point(|page| page.rows.end <= row))
            .filter(|page| page.rows.start < row)
    }

    pub(super) fn decode(
        &self,
        source: &ByteSource,
        field: &Field,
        rows: &Range<usize>,
        buffers: &mut Buffers,
    ) -> Result<Box<dyn Array>, Error> {
        if !schema::has_levels_of(field, &self.metadata.descriptor().descriptor) {
            return Err(corrupt("the levels of a column do not fit its type"));
        }
        let stored = self.pages_of(source, rows);
        stored.decode(&field.dtype, buffers).map_or_else(|| self.decode_with_polars(field, &stored), Ok)
    }

    pub(super) fn pages_of<'b>(&'b self, source: &'b ByteSource, rows: &'b Range<usize>) -> StoredRows<'b> {
        let first = self.pages.partition_point(|page| page.rows.end <= rows.start);
        let first = self.pages[..=first].iter().rposition(|page| !page.continues).unwrap_or(0);
        let end = self.pages.partition_point(|page| {
            page.rows.start < rows.end || (page.continues && page.rows.start == rows.end)
        });
        let pages = &self.pages[first..end];
        let dictionary = self.dictionary.as_ref().filter(|_| pages.iter().any(Page::needs_dictionary));
        StoredRows { source, chunk: self.metadata, dictionary, pages, rows }
    }

    pub(super) fn decode_with_polars(
        &self,
        field: &Field,
        stored: &StoredRows,
    ) -> Result<Box<dyn Array>, Error> {
        let StoredRows { source, dictionary, pages, rows, .. } = *stored;
        let decompressor = self.decompressor(source, dictionary, pages)?;
        let filter = Filter::new_ranged(rows.start - pages[0].rows.start, rows.end - pages[0].rows.start);
        let is_coded = dictionary.is_some() && pages.iter().all(Page::needs_dictionary);
        let field = if is_coded && field.dtype == ArrowDataType::Utf8View {
            as_dictionary(field)
        } else {
            field.clone()
        };
        let array = guarded(FORMAT, || {
            let leaf = &self.metadata.descriptor().descriptor.primitive_type;
            let (mut arrays, _) = column_iter_to_arrays(vec![decompressor], vec![leaf], field, Some(filter))?;
            if arrays.len() == 1 {
                Ok(arrays.remove(0))
            } else {
                concatenate(&arrays.iter().map(AsRef::as_ref).collect::<Vec<_>>())
            }
        })?;
        // polars stops quietly when the values run out.
        if array.len() == rows.len() {
            Ok(array)
        } else {
            Err(corrupt("a page holds fewer rows than it claims"))
        }
    }

    fn decompressor(
        &self,
        source: &ByteSource,
        dictionary: Option<&Page>,
        pages: &[Page],
    ) -> Result<BasicDecompressor, Error> {
        let range = |neighbours: &[Page]| {
            let len = neighbours.iter().map(|page| page.header_len + page.body_len).sum();
            Some((neighbours.first()?.start, len))
        };
        let stretches = [dictionary.map(std::slice::from_ref).unwrap_or_default(), pages];
        let bytes = source.read_ranges(&Vec::from_iter(stretches.into_iter().filter_map(range)))?;
        let mut offset = 0;
        for page in stretches.into_iter().flatten() {
            let body = &bytes[offset + page.header_len..][..page.body_len];
            if page.checksum.is_some_and(|checksum| checksum != crc32fast::hash(body)) {
                return Err(corrupt("a page does not match its checksum"));
            }
            offset += page.header_len + page.body_len;
        }
        let values = pages.iter().map(|page| page.values as i64).sum();
        let descriptor = self.metadata.descriptor().descriptor.clone();
        let (bytes, compression) = decompress::for_polars(bytes, self.metadata.compression())?;
        let metadata = PageMetaData::new(0, values, compression, descriptor);
        let limit = bytes.len() + MAX_HEADER_BYTES;
        let reader = PageReader::new_with_page_meta(Cursor::new(bytes.into()), metadata, Vec::new(), limit);
        Ok(BasicDecompressor::new(reader, Vec::new()))
    }
}

/// Text as keys to its dictionary, which are a quarter the size of its views. polars gives those only for its categoricals.
fn as_dictionary(field: &Field) -> Field {
    let dtype = ArrowDataType::Dictionary(IntegerType::UInt32, ArrowDataType::Utf8View.into(), false);
    Field { dtype, ..field.clone() }.with_metadata([(DTYPE_CATEGORICAL_NEW.into(), "".into())].into())
}

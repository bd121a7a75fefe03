//! Inflates gzip pages for polars, which stops at the end of a page's first gzip member.

use std::io::Read;

use flate2::bufread::MultiGzDecoder;
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TCompactOutputProtocol};
use polars_parquet_format::{PageHeader, PageType};

use super::page::MAX_HEADER_BYTES;
use super::{FORMAT, corrupt};
use crate::error::Error;
use crate::guard::guarded;

/// From whole pages, each with its header, to the same pages without compression.
pub(super) fn inflate_pages(mut pages: &[u8]) -> Result<Vec<u8>, Error> {
    let mut inflated = Vec::new();
    while !pages.is_empty() {
        let mut header = guarded(FORMAT, || {
            PageHeader::read_from_in_protocol(&mut TCompactInputProtocol::new(&mut pages, MAX_HEADER_BYTES))
        })?;
        let body_len = usize::try_from(header.compressed_page_size).ok();
        let body = body_len.and_then(|len| pages.split_off(..len)).ok_or_else(|| corrupt("a page is cut"))?;
        header.compressed_page_size = header.uncompressed_page_size;
        guarded(FORMAT, || header.write_to_out_protocol(&mut TCompactOutputProtocol::new(&mut inflated)))?;
        append_body(&header, body, &mut inflated)?;
    }
    Ok(inflated)
}

fn append_body(header: &PageHeader, body: &[u8], inflated: &mut Vec<u8>) -> Result<(), Error> {
    let wrong_size = || corrupt("a page is not of the size that it claims");
    // A page of version 2 never compresses its levels, and need not compress its values.
    let plain_len = match (header.type_, &header.data_page_header_v2) {
        (PageType::DATA_PAGE_V2, Some(page)) if page.is_compressed == Some(false) => body.len(),
        (PageType::DATA_PAGE_V2, Some(page)) => {
            let levels =
                page.definition_levels_byte_length.saturating_add(page.repetition_levels_byte_length);
            usize::try_from(levels).map_err(|_| wrong_size())?
        }
        _ => 0,
    };
    let (plain, compressed) = body.split_at_checked(plain_len).ok_or_else(wrong_size)?;
    let expected = u64::from(header.uncompressed_page_size.cast_unsigned());
    let start = inflated.len();
    inflated.extend_from_slice(plain);
    if !compressed.is_empty() {
        // One byte more than expected, so that the last member's checksum is reached.
        MultiGzDecoder::new(compressed).take(expected + 1).read_to_end(inflated).map_err(corrupt)?;
    }
    if (inflated.len() - start) as u64 == expected { Ok(()) } else { Err(wrong_size()) }
}

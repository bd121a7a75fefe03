//! Decompresses pages for the flat decoder, and those that polars gives up on part of the way: gzip of several
//! members, and Hadoop's LZ4 of several blocks.

use std::io::{self, Read};

use flate2::bufread::MultiGzDecoder;
use polars_parquet::parquet::compression::Compression;
use polars_parquet_format::thrift::protocol::{TCompactInputProtocol, TCompactOutputProtocol};
use polars_parquet_format::{PageHeader, PageType};

use super::page::MAX_HEADER_BYTES;
use super::{FORMAT, corrupt};
use crate::error::Error;
use crate::guard::guarded;

/// Fills its second argument exactly, from all of the first.
type Decompress = fn(&[u8], &mut [u8]) -> io::Result<()>;

/// zstd's tables are slow to make, so they are kept from page to page.
#[derive(Default)]
pub(super) struct Decompressor(Option<zstd::bulk::Decompressor<'static>>);

impl Decompressor {
    /// `None` unless `stored` holds exactly `len` bytes. `room` is grown as needed.
    pub(super) fn plain_bytes<'a>(
        &mut self,
        codec: Compression,
        stored: &'a [u8],
        len: usize,
        room: &'a mut Vec<u8>,
    ) -> Option<&'a [u8]> {
        if codec == Compression::Uncompressed {
            return Some(stored).filter(|stored| stored.len() == len);
        }
        room.resize(room.len().max(len), 0);
        let plain = &mut room[..len];
        let filled = match codec {
            Compression::Snappy => snap::raw::Decoder::new().decompress(stored, plain).ok()?,
            Compression::Zstd => self.0.get_or_insert_default().decompress_to_buffer(stored, plain).ok()?,
            Compression::Lz4Raw => lz4_block(stored, plain)?,
            Compression::Gzip => gzip(stored, plain).ok().map(|()| len)?,
            _ => return None,
        };
        (filled == len).then_some(plain)
    }
}

/// From whole pages, each with its header, to the same pages under a codec that polars can be trusted with.
pub(super) fn for_polars(pages: Vec<u8>, codec: Compression) -> Result<(Vec<u8>, Compression), Error> {
    let decoder = match codec {
        Compression::Gzip => gzip,
        Compression::Lz4 => legacy_lz4,
        _ => return Ok((pages, codec)),
    };
    Ok((plain_pages(&pages, decoder)?, Compression::Uncompressed))
}

fn plain_pages(mut pages: &[u8], decoder: Decompress) -> Result<Vec<u8>, Error> {
    let wrong_size = || corrupt("a page is not of the size that it claims");
    let size = |size: i32| usize::try_from(size).map_err(|_| wrong_size());
    let mut plain = Vec::new();
    while !pages.is_empty() {
        let mut header = guarded(FORMAT, || {
            PageHeader::read_from_in_protocol(&mut TCompactInputProtocol::new(&mut pages, MAX_HEADER_BYTES))
        })?;
        let body = pages.split_off(..size(header.compressed_page_size)?).ok_or_else(wrong_size)?;
        header.compressed_page_size = header.uncompressed_page_size;
        guarded(FORMAT, || header.write_to_out_protocol(&mut TCompactOutputProtocol::new(&mut plain)))?;

        // A page of version 2 never compresses its levels, and need not compress its values.
        let stored_len = match (header.type_, &header.data_page_header_v2) {
            (PageType::DATA_PAGE_V2, Some(page)) if page.is_compressed == Some(false) => body.len(),
            (PageType::DATA_PAGE_V2, Some(page)) => {
                size(page.definition_levels_byte_length)? + size(page.repetition_levels_byte_length)?
            }
            _ => 0,
        };
        let (stored, compressed) = body.split_at_checked(stored_len).ok_or_else(wrong_size)?;
        let decoded_len =
            size(header.uncompressed_page_size)?.checked_sub(stored_len).ok_or_else(wrong_size)?;
        plain.extend_from_slice(stored);
        if decoded_len > 0 {
            let start = plain.len();
            plain.resize(start + decoded_len, 0);
            decoder(compressed, &mut plain[start..]).map_err(corrupt)?;
        }
    }
    Ok(plain)
}

fn gzip(compressed: &[u8], plain: &mut [u8]) -> io::Result<()> {
    let mut decoder = MultiGzDecoder::new(compressed);
    decoder.read_exact(plain)?;
    // Only a read past the end checks the last member's checksum.
    if decoder.read(&mut [0])? == 0 {
        Ok(())
    } else {
        Err(io::Error::other("a page is longer than it claims"))
    }
}

/// Under this codec's number, Hadoop writes framed blocks, and other writers one bare block.
fn legacy_lz4(compressed: &[u8], plain: &mut [u8]) -> io::Result<()> {
    let is_whole =
        hadoop_lz4(compressed, plain).is_some() || lz4_block(compressed, plain) == Some(plain.len());
    if is_whole { Ok(()) } else { Err(io::Error::other("a page is not valid LZ4")) }
}

/// Each frame has its plain length, and then blocks that each start with their compressed length.
fn hadoop_lz4(mut compressed: &[u8], mut plain: &mut [u8]) -> Option<()> {
    fn length(bytes: &mut &[u8]) -> Option<usize> {
        usize::try_from(u32::from_be_bytes(bytes.split_off(..4)?.try_into().ok()?)).ok()
    }
    while !plain.is_empty() {
        let mut frame = plain.split_off_mut(..length(&mut compressed)?)?;
        while !frame.is_empty() {
            let block_len = length(&mut compressed)?;
            let decoded_len = lz4_block(compressed.split_off(..block_len)?, frame)?;
            frame.split_off_mut(..decoded_len)?;
        }
    }
    Some(())
}

/// Returns how much of `plain` it has filled.
fn lz4_block(block: &[u8], plain: &mut [u8]) -> Option<usize> {
    lz4::block::decompress_to_buffer(block, Some(i32::try_from(plain.len()).ok()?), plain).ok()
}

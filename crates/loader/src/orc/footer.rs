//! Checks what orc-rust takes on trust in a file's footer: the size of its blocks, and that its types form a tree.

use std::io::Read;

use bytes::Bytes;
use orc_rust::compression::{Compression, Decompressor};
use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{CompressionKind, Footer, PostScript, Type};
use orc_rust::reader::metadata::read_metadata;
use prost::Message;

use super::FORMAT;
use crate::error::{Fault, MOST_NESTING};
use crate::guard::guarded;
use crate::source::ByteSource;

/// A block's header has 23 bits for its length.
const MOST_BLOCK_BYTES: u64 = 1 << 23;
const MOST_FOOTER_BYTES: u64 = 64 << 20;

pub(super) fn check(source: &ByteSource) -> Result<(), Fault> {
    let no_footer = || Fault::corrupt(FORMAT, "it does not end with a footer. Was it still being written?");
    let len = source.read(source.len - 1, 1)?[0];
    let footer_end = source.len.checked_sub(1 + u64::from(len)).ok_or_else(no_footer)?;
    let postscript = PostScript::decode(&source.read(footer_end, len.into())?[..]).ok();
    let postscript = postscript.filter(|postscript| postscript.magic() == "ORC").ok_or_else(no_footer)?;
    let footer_start = footer_end.checked_sub(postscript.footer_length()).ok_or_else(no_footer)?;
    if postscript.compression_block_size() > MOST_BLOCK_BYTES || postscript.metadata_length() > footer_start {
        return Err(no_footer());
    }
    let stored =
        source.read(footer_start, usize::try_from(postscript.footer_length()).map_err(|_| no_footer())?)?;
    let (mut decompressor, mut footer) = (
        Decompressor::new(stored.into(), compression(&postscript)?, Vec::new()).take(MOST_FOOTER_BYTES),
        Vec::new(),
    );
    if guarded(FORMAT, || decompressor.read_to_end(&mut footer))? as u64 == MOST_FOOTER_BYTES {
        return Err(Fault::PastLimit("its footer has 64 MiB or more".to_owned()));
    }
    check_types(&guarded(FORMAT, || Footer::decode(&footer[..]))?.types)
}

/// orc-rust hands this out only with a file's metadata, so it is given an empty file with the same postscript.
fn compression(postscript: &PostScript) -> Result<Option<Compression>, Fault> {
    if postscript.compression() == CompressionKind::None {
        return Ok(None);
    }
    let root = Type { kind: Some(Kind::Struct.into()), ..Type::default() };
    let footer = Footer { types: vec![root], ..Footer::default() }.encode_to_vec();
    // The header of a block that is not compressed.
    let mut file = [&(2 * footer.len() + 1).to_le_bytes()[..3], &footer].concat();
    let postscript = PostScript {
        footer_length: Some(file.len() as u64),
        metadata_length: Some(0),
        compression: postscript.compression,
        compression_block_size: postscript.compression_block_size,
        ..PostScript::default()
    };
    file.extend(postscript.encode_to_vec());
    file.push(postscript.encoded_len().to_le_bytes()[0]);
    Ok(guarded(FORMAT, || read_metadata(&mut Bytes::from(file)))?.compression())
}

/// Each type comes after its one parent.
fn check_types(types: &[Type]) -> Result<(), Fault> {
    let mut depths = vec![0; types.len()];
    for (parent, children) in types.iter().map(|kind| &kind.subtypes).enumerate() {
        for child in children.iter().map(|&child| child as usize) {
            if child <= parent || depths.get(child) != Some(&0) {
                return Err(Fault::corrupt(FORMAT, "its types do not form a tree"));
            }
            depths[child] = depths[parent] + 1;
        }
    }
    if depths.iter().any(|&depth| depth > MOST_NESTING) { Err(Fault::DeepNesting) } else { Ok(()) }
}

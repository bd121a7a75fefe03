//! Delimited text and NDJSON: cut into blocks of whole records by one thread, and parsed by all.

mod blocks;
mod columns;
pub(crate) mod delimited;
mod header;
pub(crate) mod ndjson;
mod records;
mod simple_records;

use encoding_rs_io::DecodeReaderBytesBuilder;

pub use self::blocks::TEXT_BLOCK_BYTES;
use self::blocks::TextBlocks;
use crate::error::{Error, Fault};
use crate::source::Stream;

pub(crate) enum Syntax {
    Delimited,
    Ndjson,
}

pub(crate) fn identify(stream: Stream) -> Result<(Syntax, TextBlocks), Error> {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(stream);
    let blocks = TextBlocks::new(Box::new(decoded))?;
    let mut visible = blocks.start().iter().filter(|byte| !byte.is_ascii_whitespace());
    match (visible.next(), visible.next()) {
        (None, _) => Err(Fault::Empty.into()),
        (Some(b'{'), Some(b'"' | b'}')) => Ok((Syntax::Ndjson, blocks)),
        (Some(b'['), Some(b'{')) => Err(Fault::Format("one JSON array, not one object a line").into()),
        _ => Ok((Syntax::Delimited, blocks)),
    }
}

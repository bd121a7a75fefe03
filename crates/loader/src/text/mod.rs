//! Delimited text, JSON and ARFF: cut into blocks of whole records by one thread, and parsed by all.

pub(crate) mod arff;
mod blocks;
mod columns;
pub(crate) mod delimited;
mod header;
pub(crate) mod json;
mod records;
mod simple_records;

use bineval_model::parameter::ENCODING;
use bineval_model::request::Columns;
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

pub use self::blocks::TEXT_BLOCK_BYTES;
use self::blocks::TextBlocks;
use crate::decode::Projection;
use crate::error::{Error, Fault, quoted};
use crate::source::Stream;

pub(crate) enum Syntax {
    Delimited,
    Arff,
    Json(json::JsonForm),
}

pub(crate) fn identify<'a>(
    projection: Projection,
    stream: Stream<'a>,
) -> Result<(Syntax, TextBlocks<'a>), Error> {
    let decoded = DecodeReaderBytesBuilder::new()
        .encoding(encoding(&projection.options.columns)?)
        .bom_override(true)
        .utf8_passthru(true)
        .strip_bom(true)
        .build(stream);
    let mut blocks = TextBlocks::new(Box::new(decoded))?;
    if blocks.unread().trim_ascii().is_empty() {
        return Err(Fault::Empty.into());
    }
    if let Some(form) = json::identify(projection, &mut blocks)? {
        return Ok((Syntax::Json(form), blocks));
    }
    blocks.read_a_line()?;
    Ok((if arff::is_arff(blocks.start()) { Syntax::Arff } else { Syntax::Delimited }, blocks))
}

/// `None` for UTF-8, whose bytes are passed on as they are.
pub(crate) fn encoding(columns: &Columns) -> Result<Option<&'static Encoding>, Fault> {
    let Some(name) = &columns.encoding else { return Ok(None) };
    match Encoding::for_label_no_replacement(name.as_bytes()) {
        Some(encoding) => Ok(Some(encoding).filter(|&encoding| encoding != UTF_8)),
        None => Err(Fault::Usage(format!(
            "{ENCODING} {} is unknown. It takes the names that browsers do, such as windows-1252, latin1, shift_jis, gbk and utf-16le",
            quoted(name.as_bytes())
        ))),
    }
}

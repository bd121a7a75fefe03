//! NDJSON: one object a line.

use super::keys::{Keys, ParsedObject};
use crate::decode::{Decoder, Output, Positioned, Projection};
use crate::error::{Error, Place};
use crate::json::parse_object;
use crate::names::Binding;
use crate::text::blocks::{TextBlock, TextBlocks, after_last_line, lines};

pub(crate) struct LinesDecoder<'a>(Keys<'a>);

pub(crate) fn open<'a>(
    projection: Projection<'a>,
    blocks: TextBlocks,
) -> Result<(LinesDecoder<'a>, impl Iterator<Item = Positioned<TextBlock>> + Send), Error> {
    let keys = Keys::find(projection, rows(blocks.start()), |start| Place::Line(blocks.line_at(start)))?;
    Ok((LinesDecoder(keys), blocks.split(after_last_line)))
}

impl Decoder for LinesDecoder<'_> {
    type Task = TextBlock;

    fn binding(&self) -> &Binding {
        &self.0.binding
    }

    fn decode(&self, block: TextBlock, output: &dyn Output) -> Result<Vec<Positioned<TextBlock>>, Error> {
        self.0.read(rows(&block.bytes), &|start| block.place(start), output).map(|()| Vec::new())
    }

    fn finish(&self) -> Result<(), Error> {
        self.0.check_all_were_met()
    }
}

fn rows(text: &[u8]) -> impl Iterator<Item = ParsedObject<'_>> {
    lines(text).map(|(start, line)| (start, parse_object(line)))
}

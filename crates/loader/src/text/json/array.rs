//! One array of objects, which is cut between them as it streams past.

use super::FORMAT;
use super::keys::{Keys, ParsedObject};
use super::nesting::{Nesting, whole_values};
use crate::decode::{Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place};
use crate::json::{JsonObject, parse_object};
use crate::names::Binding;
use crate::text::blocks::TextBlocks;

pub(crate) struct ArrayDecoder<'a>(Keys<'a>);

/// Whole elements. A comma comes before each but the array's first.
pub(crate) struct ElementBlock {
    text: Vec<u8>,
    first_row: u64,
}

/// `None` for an empty array, which has neither rows nor columns.
pub(crate) fn open<'a>(
    projection: Projection<'a>,
    mut blocks: TextBlocks,
) -> Result<Option<(ArrayDecoder<'a>, impl Iterator<Item = Positioned<ElementBlock>> + Send)>, Error> {
    blocks.skip("[".len());
    let mut rows = 0;
    let Some(first) = next_elements(&mut blocks, &mut rows)? else { return Ok(None) };
    let keys = Keys::find(projection, first.rows(), |row| first.place(row))?;
    let others = std::iter::from_fn(move || Some((rows, next_elements(&mut blocks, &mut rows).transpose()?)));
    Ok(Some((ArrayDecoder(keys), [(0, Ok(first))].into_iter().chain(others))))
}

/// `rows` counts those that have been taken.
fn next_elements(blocks: &mut TextBlocks, rows: &mut u64) -> Result<Option<ElementBlock>, Error> {
    loop {
        let (count, end) = whole_values(blocks.unread());
        if count > 0 {
            let first_row = std::mem::replace(rows, *rows + count);
            let text = blocks.take(end).bytes;
            if !blocks.is_at_end() {
                blocks.read_more()?;
            }
            return Ok(Some(ElementBlock { text, first_row }));
        }
        let fault = match blocks.unread().trim_ascii() {
            b"]" if blocks.is_at_end() => return Ok(None),
            [b']', _, ..] => Fault::corrupt(FORMAT, "there is more after the end of its array"),
            _ if blocks.is_at_end() => {
                Fault::corrupt(FORMAT, "its array does not end with a whole object and a bracket")
            }
            _ if blocks.is_full() => {
                Fault::PastLimit("an element of the array is longer than 64 MiB".to_owned())
            }
            _ => {
                blocks.read_more()?;
                continue;
            }
        };
        return Err(fault.at(Place::Row(*rows + 1)));
    }
}

impl Decoder for ArrayDecoder<'_> {
    type Task = ElementBlock;

    fn binding(&self) -> &Binding {
        &self.0.binding
    }

    fn decode(
        &self,
        elements: ElementBlock,
        output: &dyn Output,
    ) -> Result<Vec<Positioned<ElementBlock>>, Error> {
        self.0.read(elements.rows(), &|row| elements.place(row), output).map(|()| Vec::new())
    }

    fn finish(&self) -> Result<(), Error> {
        self.0.check_all_were_met()
    }
}

impl ElementBlock {
    fn place(&self, row: usize) -> Place {
        Place::Row(self.first_row + row as u64 + 1)
    }

    /// They must not be read past one that is at fault.
    fn rows(&self) -> impl Iterator<Item = ParsedObject<'_>> {
        let (bytes, valid) = (&self.text[..], str::from_utf8(&self.text).unwrap_or_default());
        let mut position = 0;
        (0..).map_while(move |row| {
            let rest = bytes[position..].trim_ascii_start();
            let rest = match (rest.first()?, self.first_row == 0 && row == 0) {
                (_, true) => rest,
                (b',', _) => &rest[1..],
                _ => return Some((row, Err("no comma comes before it".to_owned()))),
            };
            position = bytes.len() - rest.len();
            let mut values =
                serde_json::Deserializer::from_str(valid.get(position..).unwrap_or_default()).into_iter();
            if let Some(Ok(JsonObject(members))) = values.next() {
                position += values.byte_offset();
                return Some((row, Ok(members)));
            }
            // It may have a bare NaN, which takes a copy of the one element.
            let mut nesting = Nesting::default();
            let len = rest.iter().position(|&byte| nesting.is_delimiter(byte)).unwrap_or(rest.len());
            position += len;
            Some((row, parse_object(&rest[..len])))
        })
    }
}

//! The dense form of ARFF, as Weka and OpenML write it.

use std::borrow::Cow;

use super::blocks::{TextBlock, TextBlocks, after_last_line, lines};
use super::columns::TextColumns;
use crate::decode::{Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place};
use crate::names::Binding;

const MOST_ATTRIBUTES: usize = 1_000_000;

pub(crate) struct ArffDecoder {
    binding: Binding,
    /// For each attribute, its place among the binding's fields, if it has one.
    places: Vec<Option<usize>>,
}

pub(super) fn is_arff(start: &[u8]) -> bool {
    statements(start).next().is_some_and(|(_, line)| after_keyword(line, "@relation").is_some())
}

pub(crate) fn open(
    projection: Projection,
    mut blocks: TextBlocks,
) -> Result<(ArffDecoder, impl Iterator<Item = Positioned<TextBlock>> + Send), Error> {
    let names = read_header(&mut blocks)?;
    let binding = projection.bind(&names)?;
    let places = (0..names.len()).map(|field| binding.fields.binary_search(&field).ok()).collect();
    Ok((ArffDecoder { binding, places }, blocks.split(after_last_line)))
}

/// The names of the attributes. It leaves `blocks` at the first row.
fn read_header(blocks: &mut TextBlocks) -> Result<Vec<String>, Error> {
    let mut names = Vec::new();
    let end = 'header: loop {
        for (start, line) in statements(blocks.start()) {
            let here = |fault: Fault| fault.at(Place::Line(blocks.line_at(start)));
            if after_keyword(line, "@data").is_some_and(is_over) {
                break 'header start + line.len();
            } else if let Some(declaration) = after_keyword(line, "@attribute") {
                let (name, kind) = value(declaration, b" \t{").map_err(here)?;
                if after_keyword(kind, "relational").is_some() {
                    return Err(here(Fault::Format("ARFF with a relational attribute")));
                } else if names.len() + 1 == MOST_ATTRIBUTES {
                    return Err(here(Fault::ManyColumns));
                }
                names.push(String::from_utf8_lossy(&name).into_owned());
            } else if after_keyword(line, "@relation").is_none() {
                return Err(here(Fault::corrupt("ARFF", "a line above @data declares nothing")));
            }
        }
        if blocks.is_at_end() {
            return Err(Fault::corrupt("ARFF", "it has no @data line").into());
        }
        blocks.skip(blocks.start().len());
        blocks.read_a_line()?;
    };
    blocks.skip(end);
    Ok(names)
}

impl Decoder for ArffDecoder {
    type Task = TextBlock;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(&self, block: TextBlock, output: &dyn Output) -> Result<Vec<Positioned<TextBlock>>, Error> {
        let place = |start| block.place(start);
        let mut table = TextColumns::new(&self.binding, &place, output);
        for (start, line) in statements(&block.bytes) {
            self.read_row(line, &mut table).map_err(|fault| table.refuse(start, fault))?;
            table.end_record(start)?;
        }
        table.flush().map(|()| Vec::new())
    }
}

impl ArffDecoder {
    fn read_row<'a>(&self, mut line: &'a [u8], table: &mut TextColumns<'a>) -> Result<(), Fault> {
        let mut found = 0;
        loop {
            if line.trim_ascii_start().starts_with(b"{") {
                return Err(Fault::Format(if found == 0 {
                    "sparse ARFF"
                } else {
                    "ARFF with a weight in braces"
                }));
            }
            let (text, rest) = value(line, b",\t%")?;
            if let Some(&Some(place)) = self.places.get(found) {
                table.columns[place].push(text);
            }
            found += 1;
            if is_over(rest) {
                let expected = self.places.len();
                return if found == expected { Ok(()) } else { Err(Fault::FieldCount { found, expected }) };
            }
            line = rest.trim_ascii_start().strip_prefix(b",").unwrap_or(rest);
        }
    }
}

/// The lines that are not comments, each with its offset.
fn statements(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    lines(text).filter(|(_, line)| !is_over(line))
}

/// Whether nothing but a comment is left of a line.
fn is_over(rest: &[u8]) -> bool {
    matches!(rest.trim_ascii_start(), [] | [b'%', ..])
}

fn after_keyword<'a>(line: &'a [u8], keyword: &str) -> Option<&'a [u8]> {
    let (start, rest) = line.trim_ascii_start().split_at_checked(keyword.len())?;
    (start.eq_ignore_ascii_case(keyword.as_bytes()) && rest.first().is_none_or(u8::is_ascii_whitespace))
        .then_some(rest)
}

/// The first value of some text, and what follows it. One without quotes stops at any of `ends`.
fn value<'a>(text: &'a [u8], ends: &[u8]) -> Result<(Cow<'a, [u8]>, &'a [u8]), Fault> {
    let text = text.trim_ascii_start();
    let [quote @ (b'\'' | b'"'), inside @ ..] = text else {
        let (value, rest) =
            text.split_at(text.iter().position(|byte| ends.contains(byte)).unwrap_or(text.len()));
        // A bare question mark is the format's null.
        let value = Some(value.trim_ascii_end()).filter(|&value| value != b"?").unwrap_or_default();
        return Ok((value.into(), rest));
    };
    let (mut value, mut bytes) = (Vec::new(), inside.iter());
    loop {
        match bytes.next().ok_or(Fault::UnclosedQuote)? {
            byte if byte == quote => return Ok((value.into(), bytes.as_slice())),
            b'\\' => value.push(match bytes.next().ok_or(Fault::UnclosedQuote)? {
                b'n' => b'\n',
                b'r' => b'\r',
                b't' => b'\t',
                &other => other,
            }),
            &byte => value.push(byte),
        }
    }
}

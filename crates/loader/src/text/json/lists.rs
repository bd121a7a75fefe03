//! One object with an array for each column. A row's values lie far apart, so the text is copied to disk, and each
//! array is read there from a position of its own.

use std::io::{BufRead, BufReader, Seek};

use super::FORMAT;
use super::nesting::Nesting;
use crate::decode::{BATCH_ROWS, Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault, Place, quoted};
use crate::json::parse_value;
use crate::names::Binding;
use crate::source::{ByteSource, Reader};
use crate::text::blocks::{MAX_LINE_BYTES, TEXT_BLOCK_BYTES, TextBlocks};
use crate::text::columns::TextColumns;

const MOST_MEMBERS: usize = 1_000_000;

pub(crate) struct ListsDecoder {
    binding: Binding,
    /// The names of the binding's fields.
    names: Vec<String>,
}

/// Some rows, with the JSON of their values end to end.
#[derive(Default)]
pub(crate) struct ValueBlock {
    first_row: u64,
    text: Vec<u8>,
    ends: Vec<usize>,
}

pub(crate) fn spool(projection: Projection, blocks: TextBlocks) -> Result<ByteSource, Error> {
    Ok(ByteSource::spool(blocks.into_reader(), projection.options.spill_dir.as_deref())?)
}

pub(crate) fn open<'a>(
    projection: Projection,
    source: &'a ByteSource,
) -> Result<(ListsDecoder, impl Iterator<Item = Positioned<ValueBlock>> + Send + use<'a>), Error> {
    let (names, starts) = members(source)?;
    let binding = projection.bind(&names)?;
    let lists = binding.fields.iter().map(|&field| List::open(source, starts[field], &names[field]));
    let mut lists = lists.collect::<Result<Vec<_>, _>>()?;
    let names = lists.iter().map(|list| list.name.clone()).collect();
    let mut rows = 0;
    let tasks = std::iter::from_fn(move || Some((rows, next_values(&mut lists, &mut rows).transpose()?)));
    Ok((ListsDecoder { binding, names }, tasks))
}

/// The object's keys, and where the value of each starts.
fn members(source: &ByteSource) -> Result<(Vec<String>, Vec<u64>), Fault> {
    let malformed = || Fault::corrupt(FORMAT, "it is neither one object, nor one object a line");
    let mut text = BufReader::new(source.reader("{".len() as u64));
    let (mut names, mut starts) = (Vec::new(), Vec::new());
    loop {
        let mut key = Vec::new();
        let delimiter = read_value(&mut text, Some(&mut key))?;
        names.push(serde_json::from_slice(&key).ok().filter(|_| delimiter == b':').ok_or_else(malformed)?);
        starts.push(text.stream_position()?);
        match read_value(&mut text, None)? {
            b',' if names.len() + 1 == MOST_MEMBERS => return Err(Fault::ManyColumns),
            b',' => {}
            b'}' if next_visible(&mut text)?.is_none() => return Ok((names, starts)),
            _ => return Err(malformed()),
        }
    }
}

/// Reads one value, adding it to `kept`, and returns the delimiter after it.
fn read_value(text: &mut impl BufRead, mut kept: Option<&mut Vec<u8>>) -> Result<u8, Fault> {
    let mut nesting = Nesting::default();
    loop {
        let bytes = text.fill_buf()?;
        let end = bytes.iter().position(|&byte| nesting.is_delimiter(byte));
        let len = end.unwrap_or(bytes.len());
        if let Some(kept) = &mut kept {
            kept.extend(&bytes[..len]);
            if kept.len() > MAX_LINE_BYTES {
                return Err(Fault::PastLimit("a value is longer than 64 MiB".to_owned()));
            }
        }
        match end.map(|end| bytes[end]) {
            Some(delimiter) => {
                text.consume(len + 1);
                return Ok(delimiter);
            }
            None if len == 0 => return Err(Fault::corrupt(FORMAT, "it ends inside its object")),
            None => text.consume(len),
        }
    }
}

/// Passes over spaces, and leaves the byte that it returns unread.
fn next_visible(text: &mut impl BufRead) -> Result<Option<u8>, Fault> {
    loop {
        match text.fill_buf()?.first() {
            Some(byte) if byte.is_ascii_whitespace() => text.consume(1),
            byte => return Ok(byte.copied()),
        }
    }
}

struct List<'a> {
    name: String,
    text: BufReader<Reader<'a>>,
    has_ended: bool,
}

impl<'a> List<'a> {
    fn open(source: &'a ByteSource, start: u64, name: &str) -> Result<Self, Error> {
        let mut text = BufReader::new(source.reader(start));
        if next_visible(&mut text)? != Some(b'[') {
            let problem = "the file is one JSON object, and this member of it is not an array. From pandas, save with orient=\"records\"";
            return Err(Error::from(Fault::Layout(problem.to_owned())).in_column(name));
        }
        text.consume(1);
        Ok(Self { name: name.to_owned(), has_ended: next_visible(&mut text)? == Some(b']'), text })
    }

    fn read_into(&mut self, values: &mut ValueBlock) -> Result<(), Fault> {
        match read_value(&mut self.text, Some(&mut values.text))? {
            b',' => {}
            b']' => self.has_ended = true,
            _ => return Err(Fault::corrupt(FORMAT, "neither a comma nor a bracket follows this value")),
        }
        values.ends.push(values.text.len());
        Ok(())
    }
}

/// `rows` counts those that have been taken.
fn next_values(lists: &mut [List], rows: &mut u64) -> Result<Option<ValueBlock>, Error> {
    let mut values = ValueBlock { first_row: *rows, ..ValueBlock::default() };
    while values.ends.len() < BATCH_ROWS * lists.len() && values.text.len() < TEXT_BLOCK_BYTES {
        if let Some(ended) = lists.iter().find(|list| list.has_ended) {
            let Some(longer) = lists.iter().find(|list| !list.has_ended) else { break };
            let [ended, longer] = [ended, longer].map(|list| quoted(list.name.as_bytes()));
            return Err(Fault::Layout(format!(
                "the arrays differ in length: {ended} has {rows} values, and {longer} has more"
            ))
            .into());
        }
        *rows += 1;
        for list in &mut *lists {
            list.read_into(&mut values).map_err(|fault| fault.at(Place::Row(*rows)).in_column(&list.name))?;
        }
    }
    Ok(Some(values).filter(|values| !values.ends.is_empty()))
}

impl Decoder for ListsDecoder {
    type Task = ValueBlock;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(&self, values: ValueBlock, output: &dyn Output) -> Result<Vec<Positioned<ValueBlock>>, Error> {
        let place = |row| Place::Row(values.first_row + row as u64 + 1);
        let mut table = TextColumns::new(&self.binding, &place, output);
        let mut start = 0;
        for (row, ends) in values.ends.chunks(self.names.len()).enumerate() {
            for (field, &end) in ends.iter().enumerate() {
                let value = parse_value(&values.text[std::mem::replace(&mut start, end)..end]);
                let value = value.map_err(|problem| {
                    table.refuse(row, Fault::corrupt(FORMAT, problem)).in_column(&self.names[field])
                })?;
                table.columns[field].push(value);
            }
            table.end_record(row)?;
        }
        table.flush().map(|()| Vec::new())
    }
}

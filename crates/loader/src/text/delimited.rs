//! CSV and its relatives. Every field of every row is counted, whether or not it is used.

use super::blocks::{TextBlock, TextBlocks};
use super::columns::TextColumns;
use super::records::Dialect;
use super::{header, simple_records};
use crate::decode::{Decoder, Output, Positioned, Projection};
use crate::error::{Error, Fault};
use crate::names::Binding;

/// After this many records in a row that are not simple, the rest of a block is taken to be like them.
const MOST_FAILURES: usize = 16;

pub(crate) struct DelimitedDecoder {
    binding: Binding,
    dialect: Dialect,
    places: Vec<Option<usize>>,
}

pub(crate) fn open(
    projection: Projection,
    mut blocks: TextBlocks,
) -> Result<(DelimitedDecoder, impl Iterator<Item = Positioned<TextBlock>> + Send), Error> {
    let header = header::find(projection, &blocks)?;
    let binding = projection.bind(&header.names)?;
    let dialect = header.dialect;
    let places = (0..header.names.len()).map(|field| binding.fields.binary_search(&field).ok()).collect();
    blocks.skip(header.end);
    Ok((
        DelimitedDecoder { binding, dialect, places },
        blocks.split(move |text| dialect.last_record_end(text)),
    ))
}

impl Decoder for DelimitedDecoder {
    type Task = TextBlock;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(&self, block: TextBlock, output: &dyn Output) -> Result<Vec<Positioned<TextBlock>>, Error> {
        read_block(TextColumns::new(&self.binding, &block, output), &block, self.dialect, &self.places)?;
        Ok(Vec::new())
    }

    fn expects_decimal_commas(&self) -> bool {
        self.dialect.separator == b';'
    }
}

/// `places` gives each field of a row its column in the table, if it has one.
fn read_block<'a>(
    mut table: TextColumns<'a>,
    block: &'a TextBlock,
    dialect: Dialect,
    places: &[Option<usize>],
) -> Result<(), Error> {
    let mut position = 0;
    // A file that quotes its fields would try the simple way in vain for each record.
    let mut failures_left = if dialect.separator == b' ' { 0 } else { MOST_FAILURES };
    while position < block.bytes.len() {
        if failures_left > 0 {
            let end = simple_records::read(&mut table, &block.bytes, position, dialect.separator, places)?;
            failures_left = if end > position { MOST_FAILURES } else { failures_left - 1 };
            position = end;
        }
        let record = dialect.read_record(&block.bytes, position, |field, text| {
            if let Some(&Some(place)) = places.get(field) {
                table.columns[place].push(text);
            }
        });
        let record = record.map_err(|fault| table.refuse(position, fault))?;
        if record.is_blank {
            table.discard_record();
        } else if record.fields == places.len() {
            table.end_record(position)?;
        } else {
            return Err(
                table.refuse(position, Fault::FieldCount { found: record.fields, expected: places.len() })
            );
        }
        position = record.end;
    }
    table.flush()
}

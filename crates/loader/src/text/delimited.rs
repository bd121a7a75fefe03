//! CSV and its relatives. Every field of every row is counted, whether or not it is used.

use bineval_core::lock;

use super::blocks::{TextBlock, TextBlocks};
use super::records::Dialect;
use super::{TextColumns, header};
use crate::error::{Error, Fault};
use crate::names::Binding;
use crate::run::Reading;

pub(super) fn read(reading: &Reading, mut blocks: TextBlocks) -> Result<(), Error> {
    let header = header::find(reading, &blocks)?;
    let binding = Binding::new(&reading.run.wanted, &header.names, reading.part)?;
    let dialect = header.dialect;
    lock(&reading.marks).expects_commas = dialect.separator == b';';
    let places: Vec<_> =
        (0..header.names.len()).map(|field| binding.fields.binary_search(&field).ok()).collect();
    blocks.skip(header.end);
    let blocks = blocks.split(|text| dialect.last_record_end(text));
    reading.in_parallel(blocks, |block| {
        read_block(TextColumns::new(reading, &binding, &block), &block, dialect, &places)
    });
    Ok(())
}

/// `places` gives each field of a row its column in the table, if it has one.
fn read_block<'a>(
    mut table: TextColumns<'a>,
    block: &'a TextBlock,
    dialect: Dialect,
    places: &[Option<usize>],
) -> Result<(), Error> {
    let mut position = 0;
    while position < block.bytes.len() {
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

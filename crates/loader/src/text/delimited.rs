//! CSV and its relatives. Every field of every row is counted, whether or not it is used.

use super::blocks::{TextBlock, TextBlocks};
use super::columns::TextColumns;
use super::header::RowNames;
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
    /// For each field of a row, its place among the binding's, if it has one.
    places: Vec<Option<usize>>,
    row_names: RowNames,
    /// To pass over a row whose values are all missing would shift those after it, in a join by position.
    keeps_blank_rows: bool,
}

pub(crate) fn open(
    projection: Projection,
    mut blocks: TextBlocks,
) -> Result<(DelimitedDecoder, impl Iterator<Item = Positioned<TextBlock>> + Send), Error> {
    let header = header::find(projection, &blocks)?;
    let binding = projection.bind(&header.names).map_err(|fault| match fault {
        Fault::NoSuchColumn { .. } if !header.is_utf8(blocks.start()) => Fault::NotUtf8(fault.into()),
        fault => fault,
    })?;
    let (dialect, row_names) = (header.dialect, header.row_names(projection, blocks.start()));
    let named = (0..header.names.len()).map(|field| binding.fields.binary_search(&field).ok());
    let places = (row_names != RowNames::None).then_some(None).into_iter().chain(named).collect();
    blocks.skip(header.end);
    Ok((
        DelimitedDecoder {
            binding,
            dialect,
            places,
            row_names,
            keeps_blank_rows: projection.options.columns.on_position,
        },
        blocks.split(move |text| dialect.last_record_end(text)),
    ))
}

impl Decoder for DelimitedDecoder {
    type Task = TextBlock;

    fn binding(&self) -> &Binding {
        &self.binding
    }

    fn decode(&self, block: TextBlock, output: &dyn Output) -> Result<Vec<Positioned<TextBlock>>, Error> {
        read_block(TextColumns::new(&self.binding, &|start| block.place(start), output), &block, self)?;
        Ok(Vec::new())
    }

    fn expects_decimal_commas(&self) -> bool {
        self.dialect.separator == b';'
    }
}

fn read_block<'a>(
    mut table: TextColumns<'a>,
    block: &'a TextBlock,
    &DelimitedDecoder { dialect, ref places, row_names, keeps_blank_rows, .. }: &DelimitedDecoder,
) -> Result<(), Error> {
    let mut position = 0;
    // A file that quotes its fields would try the simple way in vain for each record.
    let mut failures_left =
        if dialect.separator == b' ' || row_names == RowNames::Quoted { 0 } else { MOST_FAILURES };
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
            if keeps_blank_rows && record.fields.max(1) == places.len() && position < block.bytes.len() {
                table.columns.iter_mut().for_each(|column| column.push(b"".into()));
                table.end_record(position)?;
            }
        } else if row_names == RowNames::Quoted && block.bytes[position] != b'"' {
            let problem = "the line does not start with a row name in quotes, as those above it do";
            return Err(table.refuse(position, Fault::Layout(problem.to_owned())));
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

//! What a table says of one of its files: its partition, and which rows are deleted, by position or by value.

use std::io::Write;
use std::ops::Range;

use bineval_tables::{TableColumn, Value};
use foldhash::HashMap;
use roaring::RoaringTreemap;
use serde::{Deserialize, Serialize};

use crate::values::{Cell, Column};

/// What a key takes in a hash table and in the allocator, beside its own bytes.
const BYTES_PER_KEY: usize = 48;

/// What the files of one table share.
#[derive(Serialize, Deserialize)]
pub(crate) struct Table {
    /// `None` if its files are read like any others.
    pub(crate) columns: Option<Vec<TableColumn>>,
    pub(crate) equality_deletes: Vec<EqualityDeletes>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct InTable {
    /// Its place among the tables of the listing.
    pub(crate) table: usize,
    pub(crate) partition: Vec<(String, Value)>,
    pub(crate) deleted_rows: RoaringTreemap,
    /// The places of the table's equality deletes that may hold rows of this file.
    pub(crate) equality_deletes: Vec<usize>,
    /// Only a delete with a higher one applies.
    pub(crate) sequence: i64,
}

impl Table {
    pub(crate) fn delete_bytes(&self) -> usize {
        self.equality_deletes.iter().map(EqualityDeletes::bytes).sum()
    }
}

/// All the deletes by one set of columns, in one partition or in all.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct EqualityDeletes {
    pub(crate) columns: Vec<TableColumn>,
    /// The highest sequence number at which each key was deleted.
    pub(crate) sequences: HashMap<Box<[u8]>, i64>,
}

impl EqualityDeletes {
    fn bytes(&self) -> usize {
        self.sequences.keys().map(|key| key.len() + BYTES_PER_KEY).sum()
    }

    /// `columns` are its own, of some rows of a file.
    pub(crate) fn mark(&self, file: &InTable, columns: &[Column], is_deleted: &mut [bool]) {
        let mut key = Vec::new();
        for (row, is_deleted) in is_deleted.iter_mut().enumerate() {
            key_of(columns, row, &mut key);
            *is_deleted |= self.sequences.get(&key[..]).is_some_and(|&deleted_at| deleted_at > file.sequence);
        }
    }
}

impl InTable {
    /// For each of some rows, whether it is deleted by its position. It is empty if none can be deleted at all.
    pub(crate) fn deleted_among(&self, rows: Range<u64>) -> Vec<bool> {
        let mut positions = self.deleted_rows.iter();
        positions.advance_to(rows.start);
        let mut positions = positions.take_while(|&row| row < rows.end).peekable();
        if positions.peek().is_none() && self.equality_deletes.is_empty() {
            return Vec::new();
        }
        rows.clone().map(|row| positions.next_if_eq(&row).is_some()).collect()
    }
}

/// Two rows have the same key if all their values are equal, where null equals null.
pub(crate) fn key_of(columns: &[Column], row: usize, key: &mut Vec<u8>) {
    key.clear();
    for column in columns {
        match column.cell(row) {
            Cell::Null => key.push(b'0'),
            Cell::Integer(value) => {
                key.push(b'i');
                key.extend(value.to_le_bytes());
            }
            Cell::Text(text) => {
                key.push(b't');
                key.extend(text.len().to_le_bytes());
                key.extend(&*text);
            }
            // Writing to a vector cannot fail.
            other => _ = write!(key, "={other};"),
        }
    }
}

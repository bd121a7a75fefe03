//! Copies a Parquet footer, keeping only the fields that are needed and checking the type of each.
//!
//! polars' parser allocates whatever a list claims, which can abort, and refuses a whole file for one
//! logical type that it does not know, such as variant or geometry. The copy holds neither.

use Shape::{Bool, Byte, Bytes, Children, Integer, List, SchemaElement, Statistics, Struct, Union, Unused};

use super::FORMAT;
use crate::error::{Fault, MOST_NESTING};

#[derive(Clone, Copy)]
enum Shape {
    Unused,
    Bool,
    Byte,
    Integer,
    Bytes,
    List(&'static Shape),
    /// Its fields in the order of their numbers in parquet.thrift, from 1.
    Struct(&'static [Shape]),
    SchemaElement,
    /// An integer: how many of the next elements of the schema are inside this one.
    Children,
    /// Unused, unless they are asked for.
    Statistics,
    /// Left out if its one field is unused.
    Union(&'static [Shape]),
}

const MARK: Shape = Struct(&[]);
const DECIMAL: Shape = Struct(&[Integer, Integer]);
const TIME: Shape = Struct(&[Bool, Union(&[MARK; 3])]);
const WIDTH: Shape = Struct(&[Byte, Bool]);
const LOGICAL_TYPE: Shape =
    Union(&[MARK, MARK, MARK, MARK, DECIMAL, MARK, TIME, TIME, Unused, WIDTH, MARK, MARK, MARK, MARK, MARK]);
const SCHEMA_ELEMENT: Shape =
    Struct(&[Integer, Integer, Integer, Bytes, Children, Integer, Integer, Integer, Integer, LOGICAL_TYPE]);
/// Its first two fields are bounds too, but old writers put them in the wrong order.
const BOUNDS: Shape = Struct(&[Unused, Unused, Unused, Unused, Bytes, Bytes]);
const COLUMN_METADATA: Shape = Struct(&[
    Integer, Unused, Unused, Integer, Integer, Integer, Integer, Unused, Integer, Unused, Integer, Statistics,
]);
const COLUMN_CHUNK: Shape = Struct(&[Unused, Integer, COLUMN_METADATA]);
const ROW_GROUP: Shape = Struct(&[List(&COLUMN_CHUNK), Integer, Integer]);
const FILE_METADATA: Shape = Struct(&[Integer, List(&SchemaElement), Integer, List(&ROW_GROUP)]);

// The types of Thrift's compact protocol.
const STOP: u8 = 0;
const TRUE: u8 = 1;
const FALSE: u8 = 2;
const BYTE: u8 = 3;
const I16: u8 = 4;
const I64: u8 = 6;
const DOUBLE: u8 = 7;
const BINARY: u8 = 8;
const LIST: u8 = 9;
const STRUCT: u8 = 12;

const MAX_DEPTH: usize = 16;

pub(super) fn essentials(footer: &[u8], keeps_statistics: bool) -> Result<Vec<u8>, Fault> {
    let mut copier = Copier { input: footer, output: Vec::new(), keeps_statistics, open_groups: Vec::new() };
    match copier.value(STRUCT, FILE_METADATA, 0) {
        Some(()) => Ok(copier.output),
        None if copier.open_groups.len() > MOST_NESTING => Err(Fault::DeepNesting),
        None => Err(Fault::corrupt(FORMAT, "its footer is malformed")),
    }
}

struct Copier<'a> {
    input: &'a [u8],
    output: Vec<u8>,
    keeps_statistics: bool,
    /// For each group around the current element of the schema, how many of its children are still to come.
    open_groups: Vec<u64>,
}

impl Copier<'_> {
    fn value(&mut self, kind: u8, shape: Shape, depth: usize) -> Option<()> {
        match (kind, shape) {
            _ if depth > MAX_DEPTH => None,
            // A boolean field has its value in its type.
            (TRUE | FALSE, Bool | Unused) => Some(()),
            (BYTE, Byte | Unused) => self.bytes(1).map(drop),
            (I16..=I64, Integer | Unused) => self.varint().map(drop),
            (DOUBLE, Unused) => self.bytes(8).map(drop),
            (BINARY, Bytes | Unused) => self.varint().and_then(|len| self.bytes(len)).map(drop),
            (LIST, List(&item)) => self.list(item, depth),
            (LIST, Unused) => self.list(Unused, depth),
            (STRUCT, Struct(fields) | Union(fields)) => self.fields(fields, depth),
            (STRUCT, SchemaElement) => {
                while self.open_groups.pop_if(|to_come| *to_come == 0).is_some() {}
                self.open_groups.last_mut().into_iter().for_each(|to_come| *to_come -= 1);
                self.value(kind, SCHEMA_ELEMENT, depth)
            }
            (I16..=I64, Children) => {
                let children = self.varint()? / 2;
                self.open_groups.push(children);
                (self.open_groups.len() <= MOST_NESTING).then_some(())
            }
            (STRUCT, Unused) => self.fields(&[], depth),
            _ => None,
        }
    }

    fn list(&mut self, item: Shape, depth: usize) -> Option<()> {
        let header = self.bytes(1)?[0];
        let len = if header >> 4 == 15 { self.varint()? } else { u64::from(header >> 4) };
        let kind = if matches!(header & 15, TRUE | FALSE) { BYTE } else { header & 15 };
        (0..len).try_for_each(|_| self.value(kind, item, depth + 1))
    }

    fn fields(&mut self, shapes: &[Shape], depth: usize) -> Option<()> {
        let mut number = 0u8;
        loop {
            let start = self.output.len();
            let header = self.bytes(1)?[0];
            let kind = header & 15;
            if kind == STOP {
                return Some(());
            }
            number = match header >> 4 {
                0 => u8::try_from(self.varint()? / 2).unwrap_or(u8::MAX),
                step => number.saturating_add(step),
            };
            let shape = match shapes.get(usize::from(number).wrapping_sub(1)) {
                Some(Statistics) if self.keeps_statistics => BOUNDS,
                Some(Statistics) | None => Unused,
                Some(&shape) => shape,
            };
            // With fields left out, each needs its own number, not a step from the one before.
            self.output.truncate(start);
            self.output.extend([kind, number.wrapping_mul(2)]);
            self.value(kind, shape, depth + 1)?;
            if matches!((shape, &self.output[start + 2..]), (Unused, _) | (Union(_), [STOP])) {
                self.output.truncate(start);
            }
        }
    }

    fn bytes(&mut self, len: u64) -> Option<&[u8]> {
        let bytes = self.input.split_off(..usize::try_from(len).ok()?)?;
        self.output.extend_from_slice(bytes);
        Some(bytes)
    }

    fn varint(&mut self) -> Option<u64> {
        let last = self.input.iter().take(10).position(|&byte| byte < 0x80)?;
        let bytes = self.bytes(last as u64 + 1)?;
        Some(bytes.iter().rfold(0, |value, &byte| value << 7 | u64::from(byte & 0x7f)))
    }
}

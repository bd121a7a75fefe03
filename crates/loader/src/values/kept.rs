//! A copy of some rows of a column, which a join can reorder, spill and read back with every cell's meaning intact.

use std::borrow::Cow;

use bytemuck::Pod;
use chrono::{DateTime, NaiveDate};
use uuid::Uuid;

use super::arrow::numbers;
use super::bits::as_bytes;
use super::column::{Plain, Stored};
use super::{Borrowed, Cell, Column};

/// The common types without nulls are kept as they are, and all else cell by cell.
pub(crate) enum KeptColumn {
    Flags(Vec<u8>),
    I8(Vec<i8>),
    I32(Vec<i32>),
    I64(Vec<i64>),
    F32(Vec<f32>),
    F64(Vec<f64>),
    Cells(KeptCells),
}

/// Each is a byte for its kind, and then its value.
#[derive(Default)]
pub(crate) struct KeptCells {
    bytes: Vec<u8>,
    ends: Vec<usize>,
    is_from_text_file: bool,
}

/// Evaluates `$typed` with the list of a common type, or `$other` with the cells.
macro_rules! by_type {
    ($column:expr, $values:ident => $typed:expr, $cells:pat => $other:expr) => {
        match $column {
            KeptColumn::Flags($values) => $typed,
            KeptColumn::I8($values) => $typed,
            KeptColumn::I32($values) => $typed,
            KeptColumn::I64($values) => $typed,
            KeptColumn::F32($values) => $typed,
            KeptColumn::F64($values) => $typed,
            KeptColumn::Cells($cells) => $other,
        }
    };
}

impl Default for KeptColumn {
    fn default() -> Self {
        Self::Cells(KeptCells::default())
    }
}

impl KeptColumn {
    pub(crate) fn of(column: &Column, rows: std::ops::Range<usize>) -> Self {
        match column.plain {
            Plain::Bool(bits) => Self::Flags(as_bytes(bits, rows)),
            Plain::I8(flags) if !rows.is_empty() && matches!(column.cell(rows.start), Cell::Bool(_)) => {
                Self::Flags(bytemuck::cast_slice(&flags[rows]).to_vec())
            }
            Plain::I8(values) => Self::I8(values[rows].to_vec()),
            Plain::I32(values) => Self::I32(values[rows].to_vec()),
            Plain::I64(values) => Self::I64(values[rows].to_vec()),
            Plain::F32(values) => Self::F32(values[rows].to_vec()),
            Plain::F64(values) => Self::F64(values[rows].to_vec()),
            _ => {
                let mut cells =
                    KeptCells { is_from_text_file: column.is_from_text_file(), ..KeptCells::default() };
                rows.for_each(|row| cells.push(&column.cell(row)));
                Self::Cells(cells)
            }
        }
    }

    pub(crate) fn len(&self) -> usize {
        by_type!(self, values => values.len(), cells => cells.ends.len())
    }

    pub(crate) fn bytes(&self) -> usize {
        by_type!(self, values => size_of_val(&values[..]), cells => cells.bytes.len() + size_of_val(&cells.ends[..]))
    }

    #[inline]
    pub(crate) fn cell(&self, row: usize) -> Cell<'_> {
        match self {
            Self::Flags(flags) => Cell::Bool(flags[row] != 0),
            Self::I8(values) => Cell::Integer(values[row].into()),
            Self::I32(values) => Cell::Integer(values[row].into()),
            Self::I64(values) => Cell::Integer(values[row].into()),
            Self::F32(values) => Cell::F32(values[row]),
            Self::F64(values) => Cell::F64(values[row]),
            Self::Cells(cells) => decode(cells.encoded(row)).expect("a kept cell was encoded here"),
        }
    }

    #[inline]
    fn is_narrow(&self, row: usize) -> bool {
        match self {
            Self::Cells(cells) => matches!(cells.encoded(row), [b'f' | b'0', ..]),
            _ => matches!(self, Self::F32(_)),
        }
    }

    /// It has this one's type.
    fn without_rows(&self) -> Self {
        match self {
            Self::Flags(_) => Self::Flags(Vec::new()),
            Self::I8(_) => Self::I8(Vec::new()),
            Self::I32(_) => Self::I32(Vec::new()),
            Self::I64(_) => Self::I64(Vec::new()),
            Self::F32(_) => Self::F32(Vec::new()),
            Self::F64(_) => Self::F64(Vec::new()),
            Self::Cells(cells) => Self::Cells(KeptCells { bytes: Vec::new(), ends: Vec::new(), ..*cells }),
        }
    }

    /// Appends some rows of `other`, which may be of another type.
    pub(crate) fn extend(&mut self, other: &Self, rows: impl Iterator<Item = usize>) {
        if self.len() == 0 {
            *self = other.without_rows();
        }
        match (&mut *self, other) {
            (Self::Flags(ours), Self::Flags(theirs)) => ours.extend(rows.map(|row| theirs[row])),
            (Self::I8(ours), Self::I8(theirs)) => ours.extend(rows.map(|row| theirs[row])),
            (Self::I32(ours), Self::I32(theirs)) => ours.extend(rows.map(|row| theirs[row])),
            (Self::I64(ours), Self::I64(theirs)) => ours.extend(rows.map(|row| theirs[row])),
            (Self::F32(ours), Self::F32(theirs)) => ours.extend(rows.map(|row| theirs[row])),
            (Self::F64(ours), Self::F64(theirs)) => ours.extend(rows.map(|row| theirs[row])),
            (Self::Cells(ours), Self::Cells(theirs)) => {
                ours.is_from_text_file &= theirs.is_from_text_file;
                for row in rows {
                    ours.bytes.extend_from_slice(theirs.encoded(row));
                    ours.ends.push(ours.bytes.len());
                }
            }
            (Self::Cells(ours), _) => {
                ours.is_from_text_file = false;
                rows.for_each(|row| ours.push(&other.cell(row)));
            }
            _ => {
                let mut cells = KeptCells::default();
                (0..self.len()).for_each(|row| cells.push(&self.cell(row)));
                *self = Self::Cells(cells);
                self.extend(other, rows);
            }
        }
    }

    /// What [`Self::column`] borrows. It is empty unless the rows are of a text file.
    pub(crate) fn texts(&self, is_present: &[bool]) -> Vec<Cow<'_, [u8]>> {
        let Self::Cells(cells @ KeptCells { is_from_text_file: true, .. }) = self else { return Vec::new() };
        let text = |row| if is_present.get(row) == Some(&false) { &[] } else { &cells.encoded(row)[1..] };
        (0..self.len()).map(|row| text(row).into()).collect()
    }

    /// Rows that are not present are null. `is_present` is empty if all are.
    pub(crate) fn column<'a>(&'a self, texts: &'a [Cow<'a, [u8]>], is_present: &'a [bool]) -> Column<'a> {
        // It goes by these rows alone, since the others of their part may be of another width, and have no partner.
        let is_narrow =
            || (0..self.len()).all(|row| is_present.get(row) == Some(&false) || self.is_narrow(row));
        let all = 0..self.len();
        match self {
            Self::Cells(KeptCells { is_from_text_file: true, .. }) => Column::of_text(texts, &[]),
            _ if !is_present.is_empty() => Column {
                is_narrow: is_narrow(),
                ..Column::of_cells(|row| if is_present[row] { self.cell(row) } else { Cell::Null })
            },
            Self::Flags(flags) => Column {
                stored: Stored::None,
                ..numbers(bytemuck::cast_slice(flags), Plain::I8, |flag| Cell::Bool(flag != 0))
            },
            Self::I8(values) => Borrowed::I8(values).column(all),
            Self::I32(values) => Borrowed::I32(values).column(all),
            Self::I64(values) => Borrowed::I64(values).column(all),
            Self::F32(values) => Borrowed::F32(values).column(all),
            Self::F64(values) => Borrowed::F64(values).column(all),
            Self::Cells(_) => Column { is_narrow: is_narrow(), ..Column::of_cells(|row| self.cell(row)) },
        }
    }

    /// It takes at most 24 bytes more than [`Self::bytes`].
    pub(crate) fn write(&self, output: &mut Vec<u8>) {
        output.push(match self {
            Self::Flags(_) => b'b',
            Self::I8(_) => b'1',
            Self::I32(_) => b'4',
            Self::I64(_) => b'8',
            Self::F32(_) => b'f',
            Self::F64(_) => b'd',
            Self::Cells(_) => b'c',
        });
        by_type!(self, values => write_list(values, output), cells => {
            output.push(cells.is_from_text_file.into());
            write_list(&cells.bytes, output);
            write_list(&cells.ends, output);
        });
    }

    /// Takes what [`Self::write`] wrote off the start of `input`.
    pub(crate) fn read(input: &mut &[u8]) -> Option<Self> {
        Some(match input.split_off_first()? {
            b'b' => Self::Flags(read_list(input)?),
            b'1' => Self::I8(read_list(input)?),
            b'4' => Self::I32(read_list(input)?),
            b'8' => Self::I64(read_list(input)?),
            b'f' => Self::F32(read_list(input)?),
            b'd' => Self::F64(read_list(input)?),
            _ => {
                let is_from_text_file = *input.split_off_first()? == 1;
                let (bytes, ends) = (read_list(input)?, read_list(input)?);
                Self::Cells(KeptCells { bytes, ends, is_from_text_file })
            }
        })
    }
}

fn write_list<T: Pod>(values: &[T], output: &mut Vec<u8>) {
    output.extend(size_of_val(values).to_ne_bytes());
    output.extend_from_slice(bytemuck::cast_slice(values));
}

fn read_list<T: Pod>(input: &mut &[u8]) -> Option<Vec<T>> {
    let len = usize::from_ne_bytes(input.split_off(..size_of::<usize>())?.try_into().ok()?);
    Some(input.split_off(..len)?.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect())
}

impl KeptCells {
    #[inline]
    fn encoded(&self, row: usize) -> &[u8] {
        &self.bytes[row.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[row]]
    }

    #[inline]
    pub(super) fn push(&mut self, cell: &Cell) {
        let mut put = |kind: u8, value: &[u8]| {
            self.bytes.push(kind);
            self.bytes.extend_from_slice(value);
        };
        match cell {
            Cell::Null => put(b'0', &[]),
            Cell::Bool(value) => put(b'b', &[u8::from(*value)]),
            Cell::Integer(value) => match i64::try_from(*value) {
                Ok(value) => put(b'i', &value.to_ne_bytes()),
                Err(_) => put(b'I', &value.to_ne_bytes()),
            },
            Cell::F32(value) => put(b'f', &value.to_ne_bytes()),
            Cell::F64(value) => put(b'd', &value.to_ne_bytes()),
            Cell::LongDecimal(text) => put(b'D', text.as_bytes()),
            Cell::Uuid(value) => put(b'u', value.as_bytes()),
            Cell::Date(date) => put(b'y', &date.to_epoch_days().to_ne_bytes()),
            Cell::Instant(time) => {
                let time = time.and_utc();
                put(b's', bytemuck::bytes_of(&[time.timestamp(), time.timestamp_subsec_nanos().into()]));
            }
            Cell::Text(text) => put(b't', text),
            Cell::NoElement { index, length } => put(b'e', bytemuck::bytes_of(&[*index, *length])),
            Cell::Unusable(reason) => put(b'!', reason.as_bytes()),
        }
        self.ends.push(self.bytes.len());
    }
}

#[inline]
fn decode(encoded: &[u8]) -> Option<Cell<'_>> {
    fn value<T: Pod>(bytes: &[u8]) -> Option<T> {
        bytemuck::try_pod_read_unaligned(bytes).ok()
    }
    let (kind, bytes) = encoded.split_first()?;
    Some(match kind {
        b't' => Cell::text(bytes),
        b'b' => Cell::Bool(bytes == [1]),
        b'i' => Cell::Integer(value::<i64>(bytes)?.into()),
        b'I' => Cell::Integer(value(bytes)?),
        b'f' => Cell::F32(value(bytes)?),
        b'd' => Cell::F64(value(bytes)?),
        b'D' => Cell::LongDecimal(str::from_utf8(bytes).ok()?.into()),
        b'u' => Cell::Uuid(Uuid::from_bytes(value(bytes)?)),
        b'y' => Cell::Date(NaiveDate::from_epoch_days(value(bytes)?)?),
        b's' => {
            let [seconds, nanos]: [i64; 2] = value(bytes)?;
            Cell::Instant(DateTime::from_timestamp(seconds, nanos.try_into().ok()?)?.naive_utc())
        }
        b'e' => value::<[usize; 2]>(bytes).map(|[index, length]| Cell::NoElement { index, length })?,
        b'!' => Cell::Unusable(str::from_utf8(bytes).ok()?.into()),
        _ => Cell::Null,
    })
}

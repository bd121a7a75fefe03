//! Numbers the rows of one slicing. It remembers the values that it has met, so few rows need the shared book.

use std::collections::hash_map::Entry;

use bineval_core::SliceIndex;
use foldhash::HashMap;

use super::column::Plain;
use super::keys::Key;
use super::{Column, RowFault};
use crate::error::Fault;

/// Enough that few of some hundred values share a place.
const RECENT_BITS: u32 = 13;
const MOST_INDEXED: usize = 1 << 16;
/// No slice has this number.
const UNKNOWN: u32 = u32::MAX;

pub(crate) struct Slicer<'a, 'b> {
    slicing: usize,
    /// Each with its index among the wanted columns.
    columns: Vec<(usize, &'b Column<'a>)>,
    /// For each column, a code for the values so far, by the code for those before it. The last is the slice's number.
    codes: Vec<Codes<'a>>,
    /// The first column's code for each small integer or dictionary key.
    indexed: Vec<u32>,
}

#[derive(Default)]
struct Codes<'a> {
    by_value: HashMap<(u32, Key<'a>), u32>,
    /// The last stamp that hashed to each place. Unlike a map, it takes no search and cannot grow.
    recent: Vec<Option<Recent>>,
}

#[derive(Clone, Copy)]
struct Recent {
    stamp: [u64; 2],
    earlier_code: u32,
    code: u32,
}

impl<'a, 'b> Slicer<'a, 'b> {
    pub(crate) fn new(slicing: usize, columns: Vec<(usize, &'b Column<'a>)>) -> Self {
        Self {
            slicing,
            codes: columns.iter().map(|_| Codes::default()).collect(),
            columns,
            indexed: Vec::new(),
        }
    }

    /// A fault comes with the index of its column.
    pub(crate) fn numbers(
        &mut self,
        slice_index: &SliceIndex,
        rows: &[usize],
    ) -> Result<Vec<u32>, (usize, RowFault)> {
        let (mut numbers, mut finder) = (vec![0; rows.len()], slice_index.finder());
        for (place, (&(index, column), codes)) in self.columns.iter().zip(&mut self.codes).enumerate() {
            let mut new_code = |row, known: usize| {
                let code = if place + 1 < self.columns.len() {
                    u32::try_from(known).map_err(|_| bineval_core::Error::TooManySlices(known))
                } else {
                    let texts = self.columns.iter().map(|(_, column)| Ok(Key::of(column, row)?.to_text()));
                    finder.number(self.slicing, &texts.collect::<Result<Vec<_>, RowFault>>()?)
                };
                code.map_err(|error| (row, Fault::Sink(error.into())))
            };
            if column.stamp.is_some() && codes.recent.is_empty() {
                codes.recent = vec![None; (4 * rows.len()).next_power_of_two().min(1 << RECENT_BITS)];
            }
            let mut code = |row, earlier_code| codes.of(column, row, earlier_code, &mut new_code);
            let indexed = &mut self.indexed;
            let numbers = &mut numbers[..];
            let coded = match (place, column.plain) {
                (0, Plain::Keys(keys)) => code_by_index(indexed, keys, rows, numbers, code),
                (0, Plain::I32(values)) => code_by_index(indexed, values, rows, numbers, code),
                (0, Plain::I64(values)) => code_by_index(indexed, values, rows, numbers, code),
                _ => (numbers.iter_mut().zip(rows))
                    .try_for_each(|(number, &row)| code(row, *number).map(|code| *number = code)),
            };
            coded.map_err(|fault| (index, fault))?;
        }
        Ok(numbers)
    }
}

/// Sets the number of each row. `code` is asked once for each small value, and each time for others.
fn code_by_index<T: Copy + TryInto<usize>>(
    indexed: &mut Vec<u32>,
    values: &[T],
    rows: &[usize],
    numbers: &mut [u32],
    mut code: impl FnMut(usize, u32) -> Result<u32, RowFault>,
) -> Result<(), RowFault> {
    indexed.resize(values.len().min(MOST_INDEXED), UNKNOWN);
    let mut done = 0;
    while let Some(&row) = rows.get(done) {
        let Some(known) = values[row].try_into().ok().and_then(|value: usize| indexed.get_mut(value)) else {
            numbers[done] = code(row, 0)?;
            done += 1;
            continue;
        };
        if *known == UNKNOWN {
            *known = code(row, 0)?;
        }
        done += number_while_known(indexed, values, &rows[done..], &mut numbers[done..]);
    }
    Ok(())
}

/// Returns how many rows it numbered. It stands apart so that the loop keeps its slices in registers.
#[inline(never)]
fn number_while_known<T: Copy + TryInto<usize>>(
    indexed: &[u32],
    values: &[T],
    rows: &[usize],
    numbers: &mut [u32],
) -> usize {
    for (done, (number, &row)) in numbers.iter_mut().zip(rows).enumerate() {
        match values[row].try_into().ok().and_then(|value: usize| indexed.get(value)) {
            Some(&known) if known != UNKNOWN => *number = known,
            _ => return done,
        }
    }
    rows.len()
}

impl<'a> Codes<'a> {
    /// `new_code` is given the row and the number of codes so far, if the row's values are new.
    #[inline(always)]
    fn of(
        &mut self,
        column: &Column<'a>,
        row: usize,
        earlier_code: u32,
        new_code: &mut dyn FnMut(usize, usize) -> Result<u32, RowFault>,
    ) -> Result<u32, RowFault> {
        let stamp = column.stamp.as_ref().map(|stamp| bytemuck::cast(stamp(row)));
        if let Some(stamp) = stamp
            && let Some(recent) = self.recent(stamp, earlier_code)
            && (recent.stamp[0] ^ stamp[0]) | (recent.stamp[1] ^ stamp[1]) == 0
            && recent.earlier_code == earlier_code
        {
            return Ok(recent.code);
        }
        let known = self.by_value.len();
        let code = match self.by_value.entry((earlier_code, Key::of(column, row)?)) {
            Entry::Occupied(code) => *code.get(),
            Entry::Vacant(new) => *new.insert(new_code(row, known)?),
        };
        if let Some(stamp) = stamp {
            *self.recent(stamp, earlier_code) = Some(Recent { stamp, earlier_code, code });
        }
        Ok(code)
    }

    #[inline(always)]
    fn recent(&mut self, [low, high]: [u64; 2], earlier_code: u32) -> &mut Option<Recent> {
        let hash = (low ^ u64::from(earlier_code).rotate_right(24)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ high.wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let place = (hash >> (u64::BITS - RECENT_BITS)) as usize & (self.recent.len() - 1);
        &mut self.recent[place]
    }
}

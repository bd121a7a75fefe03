//! Numbers the rows of one slicing. A thread remembers the values that it has met, so few rows need the shared index.

use bineval_core::{Searched, SliceIndex};
use foldhash::HashMap;

use super::column::Plain;
use super::keys::Key;
use super::own_numbers::{holds_strings, own_numbers};
use super::{BatchMarks, Numbers, RowFault, SliceColumn, Survivors};
use crate::error::{Error, Fault};

/// Enough that few of some hundred values share a place.
const RECENT_BITS: u32 = 13;
/// Integers and dictionary keys below this are looked up by their value, in a table of at most 4 MB.
const MOST_INDEXED: usize = 1 << 20;
/// A thread that knows more values than this starts afresh at its next task, so that it does not copy a huge index.
const MOST_KNOWN: usize = 1 << 17;
/// Past so many values, a column of numbers is sure to be cut into bands by a search.
const MANY_VALUES: usize = 1 << 10;
/// No slice has this number.
const UNKNOWN: u32 = u32::MAX;

/// What a thread has learnt of one slicing. It holds for every file of a read.
#[derive(Default)]
pub(crate) struct KnownSlices {
    /// For each column, a code for the values so far, by the code for those before it. The last is the slice's number.
    codes: Vec<Codes>,
    /// The first column's code for each small integer.
    of_integers: Vec<u32>,
    /// For each column, whether its keys are of periods or bands. Another file may have such a column ready-made.
    are_derived: Vec<bool>,
}

type Codes = HashMap<(u32, Key<'static>), u32>;

/// It lasts as long as its columns, since their stamps and dictionary keys mean nothing in any others.
pub(crate) struct Slicer<'a, 'b> {
    slicing: usize,
    columns: Vec<SliceColumn<'a, 'b>>,
    known: &'b mut KnownSlices,
    /// The first column's code for each dictionary key.
    of_keys: Vec<u32>,
    /// For each column, the last stamp that hashed to each place. Unlike a map, it takes no search and cannot grow.
    recent: Vec<Vec<Option<Recent>>>,
}

#[derive(Clone, Copy)]
struct Recent {
    stamp: [u64; 2],
    earlier_code: u32,
    code: u32,
}

impl<'a, 'b> Slicer<'a, 'b> {
    pub(crate) fn new(slicing: usize, columns: Vec<SliceColumn<'a, 'b>>, known: &'b mut KnownSlices) -> Self {
        let are_derived = Vec::from_iter(columns.iter().map(|column| column.derived.is_some()));
        if known.codes.iter().map(Codes::len).sum::<usize>() > MOST_KNOWN || known.are_derived != are_derived
        {
            *known = KnownSlices { are_derived, ..KnownSlices::default() };
        }
        known.codes.resize_with(columns.len(), Codes::default);
        Self { slicing, recent: vec![Vec::new(); columns.len()], columns, known, of_keys: Vec::new() }
    }

    /// It comes before [`Self::numbers`], for each batch. `explain` is given the index of a fault's column.
    pub(crate) fn begin_batch(
        &mut self,
        rows: &Survivors,
        marks: &mut BatchMarks,
        explain: impl Fn(usize, RowFault) -> Error,
    ) -> Result<(), Error> {
        for column in &mut self.columns {
            let marks = marks.of(column.index);
            column.begin_batch(rows, marks).map_err(|fault| explain(column.index, fault))?;
            marks.place(|row, fault| explain(column.index, (row, fault)));
        }
        Ok(())
    }

    /// How a search is to take these rows.
    pub(crate) fn searched(&self, rows: &Survivors) -> Searched<Numbers<'static>> {
        match &self.columns[..] {
            [only] if only.derived.is_none() && holds_strings(only.values, rows) => Searched::Strings,
            [only] if only.derived.is_none() && self.known.codes[0].len() > MANY_VALUES => {
                own_numbers(only.values, rows).map_or(Searched::Slices, Searched::Numbers)
            }
            _ => Searched::Slices,
        }
    }

    /// A fault comes with the index of its column.
    pub(crate) fn numbers(
        &mut self,
        slice_index: &SliceIndex,
        rows: &Survivors,
    ) -> Result<Vec<u32>, (usize, RowFault)> {
        let (mut numbers, mut finder) = (vec![0; rows.len()], slice_index.finder());
        for (place, column) in self.columns.iter().enumerate() {
            let mut new_code = |survivor, known: usize| {
                let code = if place + 1 < self.columns.len() {
                    u32::try_from(known).map_err(|_| bineval_core::Error::TooManySlices(known))
                } else {
                    let texts = self.columns.iter().map(|column| column.text(rows, survivor));
                    finder.number(self.slicing, &texts.collect::<Result<Vec<_>, RowFault>>()?)
                };
                code.map_err(|error| (rows.row(survivor), Fault::Sink(error.into())))
            };
            let KnownSlices { codes, of_integers, .. } = &mut *self.known;
            let mut coder = Coder {
                column,
                codes: &mut codes[place],
                recent: &mut self.recent[place],
                rows,
                new_code: &mut new_code,
            };
            let (of_keys, codes) = (&mut self.of_keys, &mut numbers[..]);
            let coded = match (place, &column.derived, column.values.plain) {
                (0, Some(derived), _) => coder.by_index(of_integers, &derived.keys, codes),
                (0, _, Plain::Keys(keys)) => coder.by_index(of_keys, &rows.values(keys), codes),
                (0, _, Plain::ByteKeys(keys)) => coder.by_index(of_keys, &rows.values(keys), codes),
                (0, _, Plain::I8(values)) => coder.by_index(of_integers, &rows.values(values), codes),
                (0, _, Plain::I32(values)) => coder.by_index(of_integers, &rows.values(values), codes),
                (0, _, Plain::I64(values)) => coder.by_index(of_integers, &rows.values(values), codes),
                _ => (codes.iter_mut().enumerate()).try_for_each(|(survivor, code)| {
                    coder.by_stamp(survivor, *code).map(|found| *code = found)
                }),
            };
            coded.map_err(|fault| (column.index, fault))?;
        }
        Ok(numbers)
    }
}

/// Finds the codes of one column, by the quickest of three ways that has them.
struct Coder<'a, 'b> {
    column: &'b SliceColumn<'a, 'b>,
    codes: &'b mut Codes,
    recent: &'b mut Vec<Option<Recent>>,
    rows: &'b Survivors,
    /// It is given a survivor whose values are new, and the number of codes so far.
    new_code: &'b mut dyn FnMut(usize, usize) -> Result<u32, RowFault>,
}

impl Coder<'_, '_> {
    /// Sets the code of each survivor from its value, for a first column. `table` has the codes of small values.
    fn by_index<T: Copy + TryInto<usize>>(
        &mut self,
        table: &mut Vec<u32>,
        values: &[T],
        codes: &mut [u32],
    ) -> Result<(), RowFault> {
        let index_of = |value: T| value.try_into().unwrap_or(usize::MAX);
        let indexes = values.iter().map(|&value| index_of(value));
        table.resize(table.len().max(1 << u8::BITS), UNKNOWN);
        let are_known = match table.first_chunk::<{ 1 << u8::BITS }>() {
            // A byte cannot be past the end of this, which leaves the loop no check.
            Some(first) if size_of::<T>() == 1 => look_up(first, indexes, codes),
            _ => look_up(table, indexes, codes),
        };
        if are_known {
            return Ok(());
        }
        for (survivor, code) in codes.iter_mut().enumerate().filter(|(_, code)| **code == UNKNOWN) {
            let index = index_of(values[survivor]);
            if index >= MOST_INDEXED {
                *code = self.by_stamp(survivor, 0)?;
                continue;
            }
            table.resize(table.len().max(index + 1), UNKNOWN);
            if table[index] == UNKNOWN {
                table[index] = self.by_value(survivor, 0)?;
            }
            *code = table[index];
        }
        Ok(())
    }

    #[inline(always)]
    fn by_stamp(&mut self, survivor: usize, earlier_code: u32) -> Result<u32, RowFault> {
        let Some(stamp) = self.column.stamp(self.rows, survivor) else {
            return self.by_value(survivor, earlier_code);
        };
        if self.recent.is_empty() {
            *self.recent = vec![None; (4 * self.rows.len()).next_power_of_two().min(1 << RECENT_BITS)];
        }
        let stamp @ [low, high]: [u64; 2] = bytemuck::cast(stamp);
        let hash = (low ^ u64::from(earlier_code).rotate_right(24)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
            ^ high.wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let place = (hash >> (u64::BITS - RECENT_BITS)) as usize & (self.recent.len() - 1);
        if let Some(recent) = &self.recent[place]
            && (recent.stamp[0] ^ low) | (recent.stamp[1] ^ high) == 0
            && recent.earlier_code == earlier_code
        {
            return Ok(recent.code);
        }
        let code = self.by_value(survivor, earlier_code)?;
        self.recent[place] = Some(Recent { stamp, earlier_code, code });
        Ok(code)
    }

    fn by_value(&mut self, survivor: usize, earlier_code: u32) -> Result<u32, RowFault> {
        let key = (earlier_code, self.column.key(self.rows, survivor)?);
        if let Some(&code) = self.codes.get(&key) {
            return Ok(code);
        }
        let code = (self.new_code)(survivor, self.codes.len())?;
        self.codes.insert((earlier_code, key.1.into_owned()), code);
        Ok(code)
    }
}

/// Says whether every code was known. It stands apart so that the loop keeps its slices in registers.
#[inline(never)]
fn look_up(table: &impl AsRef<[u32]>, indexes: impl Iterator<Item = usize>, codes: &mut [u32]) -> bool {
    let table = table.as_ref();
    let mut all_bits = 0;
    for (code, index) in codes.iter_mut().zip(indexes) {
        *code = *table.get(index).unwrap_or(&UNKNOWN);
        all_bits |= *code;
    }
    all_bits != UNKNOWN
}

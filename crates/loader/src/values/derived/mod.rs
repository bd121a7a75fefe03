//! Periods of a time and bands of a number, which stand in a slicing as columns do.
//!
//! Each row gets a small integer, its key. Only a key that is new is written out as text.

mod bands;
mod edge_table;
mod period;

use std::sync::Arc;

use bineval_model::parameter::Parameter;
use bineval_model::request::values::parse_slicing;

use self::bands::Bands;
use self::period::Period;
use super::column::Stored;
use super::{Cell, Column, DecimalMarks, RowFault, Survivors};
use crate::error::{Fault, quoted};

/// The key of a missing value.
const NULL: i32 = i32::MIN;
/// Stands for the key of a row whose cell has yet to be asked.
const UNDECIDED: i32 = NULL + 1;

/// A name such as `week(time)` or `bins(amount,10,100)`. It counts only in a file that has no column of that very name.
#[derive(Clone)]
pub(crate) struct Call {
    pub(crate) column: String,
    /// The derivation, or what is wrong with it.
    derivation: Result<Derivation, String>,
}

impl Call {
    pub(crate) fn parse(name: &str) -> Option<Self> {
        let (function, inside) = name.trim().strip_suffix(')')?.split_once('(')?;
        let function = function.trim_end().to_ascii_lowercase();
        let arguments = parse_slicing(inside).ok()?;
        let (column, others) = arguments.split_first()?;
        let derivation = match Period::named(&function) {
            Some(period) if others.is_empty() => Ok(Derivation::Period(period)),
            Some(_) => Err("a period takes one column and nothing else, and is in UTC".to_owned()),
            None if function == "bins" => Bands::new(others).map(Arc::new).map(Derivation::Bands),
            None => return None,
        };
        let explain = |problem| format!("{}: {problem}", quoted(name.as_bytes()));
        Some(Self { column: column.clone(), derivation: derivation.map_err(explain) })
    }

    /// `parameter` is the one that named it.
    pub(crate) fn derivation(&self, parameter: Parameter) -> Result<Derivation, Fault> {
        self.derivation.clone().map_err(|problem| Fault::Usage(format!("{parameter} {problem}")))
    }

    pub(super) fn is_of_bands(&self) -> bool {
        matches!(self.derivation, Ok(Derivation::Bands(_)))
    }

    /// The start of the period after the one with this text, if there is one.
    pub(super) fn end_of_period(&self, text: &str) -> Option<String> {
        let Ok(Derivation::Period(period)) = &self.derivation else { return None };
        let key = period.key_of(&Cell::text(text.as_bytes())).filter(|_| !text.ends_with("infinity"))?;
        Some(period.text(key.checked_add(1)?))
    }
}

#[derive(Clone)]
pub(crate) enum Derivation {
    Period(Period),
    Bands(Arc<Bands>),
}

impl Derivation {
    /// The value of a key's slice. It is in saved states, so it must not change.
    pub(super) fn text(&self, key: i32) -> Option<String> {
        (key != NULL).then(|| match self {
            Self::Period(period) => period.text(key),
            Self::Bands(bands) => bands.text(key),
        })
    }

    fn key_of(&self, cell: &Cell, row: usize, marks: &mut DecimalMarks) -> Result<i32, Fault> {
        cell.fault().map_or(Ok(()), Err)?;
        let key = match self {
            Self::Period(period) => period.key_of(cell),
            Self::Bands(bands) => bands.key_of(cell, row, marks),
        };
        key.or_else(|| cell.is_missing().then_some(NULL)).ok_or_else(|| match self {
            Self::Period(_) => Fault::NotATime(cell.to_string()),
            Self::Bands(_) => Fault::NotInABand(cell.to_string()),
        })
    }
}

/// The keys of one column, a batch at a time.
pub(super) struct DerivedKeys<'a> {
    pub(super) derivation: &'a Derivation,
    /// One for each row of the last batch that goes on.
    pub(super) keys: Vec<i32>,
    /// The key of each entry of the column's dictionary that has been met.
    of_entries: Vec<i32>,
}

impl<'a> DerivedKeys<'a> {
    pub(super) fn new(derivation: &'a Derivation) -> Self {
        Self { derivation, keys: Vec::new(), of_entries: Vec::new() }
    }

    /// A row that is left out is no fault, whatever it holds.
    pub(super) fn read(
        &mut self,
        column: &Column,
        rows: &Survivors,
        marks: &mut DecimalMarks,
    ) -> Result<(), RowFault> {
        self.read_at_once(column, rows);
        if !self.keys.iter().fold(false, |any, &key| any | (key == UNDECIDED)) {
            return Ok(());
        }
        // A partition has one value, and sorted rows have long runs of each.
        let mut previous = (None, UNDECIDED);
        for (survivor, key) in self.keys.iter_mut().enumerate().filter(|(_, key)| **key == UNDECIDED) {
            let row = rows.row(survivor);
            let stamp = column.stamp.as_ref().map(|stamp| stamp(row));
            if stamp.is_none() || stamp != previous.0 {
                previous = (stamp, UNDECIDED);
            }
            let entry = stamp.filter(|_| matches!(column.stored, Stored::Dictionary(_)));
            let known = match entry.and_then(|entry| usize::try_from(entry).ok()) {
                Some(entry) => {
                    self.of_entries.resize(self.of_entries.len().max(entry + 1), UNDECIDED);
                    &mut self.of_entries[entry]
                }
                None => &mut previous.1,
            };
            if *known == UNDECIDED {
                *known =
                    self.derivation.key_of(&column.cell(row), row, marks).map_err(|fault| (row, fault))?;
            }
            *key = *known;
        }
        Ok(())
    }

    /// Sets each key that a tight loop can find, and leaves the others undecided.
    fn read_at_once(&mut self, column: &Column, rows: &Survivors) {
        let (keys, batch) = (&mut self.keys, rows.batch.clone());
        keys.clear();
        match (&column.stored, self.derivation) {
            (Stored::Dictionary(look_up), _) => look_up(batch, &self.of_entries, UNDECIDED, keys),
            (_, Derivation::Period(period)) => period.append_keys(&column.stored, batch, keys),
            (_, Derivation::Bands(bands)) => bands.append_keys(column, batch, keys),
        }
        keys.resize(rows.batch.len(), UNDECIDED);
        if let Some(validity) = column.validity {
            let nulls = !&validity.clone().sliced(rows.batch.start, rows.batch.len());
            nulls.true_idx_iter().for_each(|row| keys[row] = NULL);
        }
        if let Some(kept) = &rows.kept {
            *keys = kept.iter().map(|&row| keys[row]).collect();
        }
    }
}

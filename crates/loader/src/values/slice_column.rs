//! One column of a slicing, whose slices are its own values, or their periods or bands.

use super::derived::DerivedKeys;
use super::keys::Key;
use super::{Column, DecimalMarks, Derivation, RowFault, Survivors};

/// Its methods take a row by its place among the survivors of a batch.
pub(crate) struct SliceColumn<'a, 'b> {
    /// Its index among the wanted columns.
    pub(super) index: usize,
    pub(super) values: &'b Column<'a>,
    pub(super) derived: Option<DerivedKeys<'b>>,
}

impl<'a, 'b> SliceColumn<'a, 'b> {
    pub(crate) fn new(index: usize, values: &'b Column<'a>, derivation: Option<&'b Derivation>) -> Self {
        Self { index, values, derived: derivation.map(DerivedKeys::new) }
    }

    /// It comes before the other methods, for each batch.
    pub(super) fn begin_batch(&mut self, rows: &Survivors, marks: &mut DecimalMarks) -> Result<(), RowFault> {
        self.derived.as_mut().map_or(Ok(()), |derived| derived.read(self.values, rows, marks))
    }

    #[inline(always)]
    pub(super) fn stamp(&self, rows: &Survivors, survivor: usize) -> Option<u128> {
        match &self.derived {
            Some(derived) => Some(derived.keys[survivor].cast_unsigned().into()),
            None => self.values.stamp.as_ref().map(|stamp| stamp(rows.row(survivor))),
        }
    }

    #[inline]
    pub(super) fn key(&self, rows: &Survivors, survivor: usize) -> Result<Key<'a>, RowFault> {
        match &self.derived {
            Some(derived) => Ok(Key::Integer(derived.keys[survivor].into())),
            None => Key::of(self.values, rows.row(survivor)),
        }
    }

    pub(super) fn text(&self, rows: &Survivors, survivor: usize) -> Result<Option<String>, RowFault> {
        match &self.derived {
            Some(derived) => Ok(derived.derivation.text(derived.keys[survivor])),
            None => Ok(self.key(rows, survivor)?.to_text()),
        }
    }
}

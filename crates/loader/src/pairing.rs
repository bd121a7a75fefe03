//! What a join's rule makes of the rows that have no partner, once the conditions have been applied.

use std::sync::Mutex;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use bineval_model::request::Unmatched;

use crate::error::{Error, Fault};
use crate::values::{DecimalMarks, RowMask};

#[derive(Default)]
pub(crate) struct PairCounts {
    pub(crate) matched: AtomicU64,
    pub(crate) unmatched: AtomicU64,
}

/// Goes with some joined rows.
pub(crate) struct Pairing<'a> {
    pub(crate) rule: Unmatched,
    /// For each row, or empty if all have one.
    pub(crate) has_partner: &'a [bool],
    pub(crate) counts: &'a PairCounts,
    /// The side of each wanted column, and the decimal marks of each side.
    pub(crate) sides: &'a [usize],
    pub(crate) marks: &'a [Mutex<DecimalMarks>],
    /// For a row without a partner.
    pub(crate) refuse: &'a dyn Fn(usize) -> Error,
    /// Says where a fault is, from the place of its column among the wanted ones, and its row.
    pub(crate) explain: &'a dyn Fn(usize, usize, Fault) -> Error,
}

impl Pairing<'_> {
    /// Counts the rows of a batch that meet the conditions, and leaves out or refuses those without a partner.
    pub(crate) fn apply(&self, mask: &mut RowMask) -> Result<(), Error> {
        let has_partner = self.has_partner.get(mask.rows.clone()).unwrap_or_default();
        let kept = mask.rows.len() - count(mask.filtered.iter().copied());
        let unmatched = match mask.is_whole() {
            true => count(has_partner.iter().map(|has_partner| !has_partner)),
            false => count(
                has_partner
                    .iter()
                    .zip(&mask.filtered)
                    .map(|(has_partner, is_filtered)| !has_partner & !is_filtered),
            ),
        };
        self.counts.matched.fetch_add((kept - unmatched) as u64, Relaxed);
        self.counts.unmatched.fetch_add(unmatched as u64, Relaxed);
        match self.rule {
            _ if unmatched == 0 => {}
            Unmatched::Negative => {}
            Unmatched::Drop => {
                mask.filtered.resize(has_partner.len(), false);
                mask.filtered
                    .iter_mut()
                    .zip(has_partner)
                    .for_each(|(is_filtered, has_partner)| *is_filtered |= !has_partner);
            }
            _ => {
                let first = mask.rows.clone().find(|&row| !self.has_partner[row] && !mask.is_filtered(row));
                return Err((self.refuse)(first.unwrap_or_default()));
            }
        }
        Ok(())
    }

    /// For each row of a batch, whether it may be positive. It is empty if all may.
    pub(crate) fn may_be_positive(&self, mask: &RowMask) -> &[bool] {
        self.has_partner
            .get(mask.rows.clone())
            .filter(|_| self.rule == Unmatched::Negative)
            .unwrap_or_default()
    }
}

fn count(flags: impl Iterator<Item = bool>) -> usize {
    flags.map(usize::from).sum()
}

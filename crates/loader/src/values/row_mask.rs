//! The rows of a batch that a condition or a missing value leaves out.

use std::borrow::Cow;
use std::ops::Range;

use super::Cell;
use crate::error::Fault;

/// Which rows of a batch go on. Both lists stay empty while every row does.
pub(crate) struct RowMask {
    pub(crate) rows: Range<usize>,
    pub(crate) filtered: Vec<bool>,
    pub(crate) missing: Vec<bool>,
    may_drop: bool,
}

impl RowMask {
    pub(crate) fn new(rows: Range<usize>, may_drop: bool) -> Self {
        Self { rows, filtered: Vec::new(), missing: Vec::new(), may_drop }
    }

    pub(crate) fn is_whole(&self) -> bool {
        self.filtered.is_empty()
    }

    pub(crate) fn is_filtered(&self, row: usize) -> bool {
        self.filtered.get(row - self.rows.start) == Some(&true)
    }

    pub(crate) fn mark_missing(&mut self, row: usize, cell: &Cell) -> Result<(), Fault> {
        if !self.may_drop {
            return Err(Fault::Missing(cell.to_string()));
        }
        self.missing.resize(self.rows.len(), false);
        self.missing[row - self.rows.start] = true;
        Ok(())
    }

    /// Does `work` as if a condition had also left out the rows at these places in the batch.
    pub(crate) fn passing_over<T>(
        &mut self,
        is_passed_over: impl Fn(usize) -> bool,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let is_out = |place| self.filtered.get(place) == Some(&true) || is_passed_over(place);
        let narrowed = (0..self.rows.len()).map(is_out).collect();
        let filtered = std::mem::replace(&mut self.filtered, narrowed);
        let result = work(self);
        self.filtered = filtered;
        result
    }

    pub(crate) fn is_missing(&self, row: usize) -> bool {
        self.missing.get(row - self.rows.start) == Some(&true)
    }

    pub(crate) fn survivors(&self) -> Survivors {
        let is_out = |list: &[bool], row: usize| list.get(row) == Some(&true);
        let all = 0..self.rows.len();
        let kept = (!self.filtered.is_empty() || !self.missing.is_empty()).then(|| {
            all.filter(|&row| !is_out(&self.filtered, row) && !is_out(&self.missing, row)).collect()
        });
        Survivors { batch: self.rows.clone(), kept }
    }
}

/// The rows of a batch that go on.
pub(crate) struct Survivors {
    pub(super) batch: Range<usize>,
    /// The places of the surviving rows in the batch, or `None` if all survive.
    pub(crate) kept: Option<Vec<usize>>,
}

impl Survivors {
    pub(super) fn len(&self) -> usize {
        self.kept.as_ref().map_or(self.batch.len(), Vec::len)
    }

    /// The place of one of them in its column.
    #[inline]
    pub(super) fn row(&self, index: usize) -> usize {
        self.batch.start + self.kept.as_ref().map_or(index, |kept| kept[index])
    }

    /// Picks the values of the surviving rows from a whole column.
    pub(super) fn values<'a, T: Copy>(&self, column: &'a [T]) -> Cow<'a, [T]> {
        let of_batch = &column[self.batch.clone()];
        self.kept.as_ref().map_or(of_batch.into(), |kept| kept.iter().map(|&row| of_batch[row]).collect())
    }
}

//! The rows of a batch that a condition or a missing value leaves out.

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

    pub(crate) fn survivors(&self) -> Option<Vec<usize>> {
        let is_out = |list: &[bool], row: usize| list.get(row) == Some(&true);
        let all = 0..self.rows.len();
        (!self.filtered.is_empty() || !self.missing.is_empty())
            .then(|| all.filter(|&row| !is_out(&self.filtered, row) && !is_out(&self.missing, row)).collect())
    }
}

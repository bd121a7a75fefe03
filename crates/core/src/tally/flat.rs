//! A small tally as one sorted list of rows. With pages, 50,000 slices would make 39 million of them.

use bineval_model::ClassWeights;

use super::Scratch;
use super::group::{Group, GroupSum};
use super::sorted_rows::{take_counted, take_weighted};
use crate::shuffle::{Extra, Form, Record, Row};
use crate::{Distinct, RowCounts};

/// Sorted rows of any form. Only whole blocks cross this interface, so folds are not compiled for each.
pub(super) trait Flat: Send + Sync {
    fn class_weights(&self) -> ClassWeights;

    fn total_between(&self, positive: bool, low: f64, high: f64) -> Group;

    /// The lowest score and the highest. There is at least one row.
    fn ends(&self) -> [f64; 2];

    /// Takes the highest rows that are not yet `taken`, if there are any, into the scratch's block. Unweighted
    /// rows go to its keys instead, which the caller converts with its own instruction set.
    fn fill(&self, scratch: &mut Scratch, taken: &mut usize) -> bool;

    fn for_each_distinct(&self, visit: &mut dyn FnMut(Distinct));
}

pub(super) struct SortedRows<'a, R>(pub(super) &'a [R]);

pub(super) fn row_counts<F: Form, X: Extra>(rows: &[Record<F, X>], whole: RowCounts) -> RowCounts {
    let count = |positive| {
        rows.iter().map(|row| u64::from(row.is_positive() == positive) * row.form().as_group().rows).sum()
    };
    RowCounts { positives: count(true), negatives: count(false), ..whole }
}

/// The negative rows and the positive, each summed.
#[inline(always)]
fn totals<R: Row>(rows: &[R]) -> [Group; 2] {
    if R::Form::IS_UNIT {
        let positives = rows.iter().map(|row| u64::from(row.is_positive())).sum();
        return [rows.len() as u64 - positives, positives].map(|rows| Group::unweighted(0, rows));
    }
    let mut sums = [GroupSum::default(); 2];
    for row in rows {
        sums[usize::from(row.is_positive())].add(row.form().as_group());
    }
    [sums[0].value(), sums[1].value()]
}

/// Takes the distinct scores off the end of ascending rows.
#[inline(always)]
pub(super) fn descending<R: Row>(rows: &mut &[R]) -> impl Iterator<Item = Distinct> {
    std::iter::from_fn(
        #[inline(always)]
        || {
            let (top, lower) = rows.split_last()?;
            let ties = lower.iter().rev().take_while(|row| row.form().order() == top.form().order()).count();
            let equals;
            (*rows, equals) = rows.split_at(lower.len() - ties);
            let classes = if ties == 0 { totals(std::slice::from_ref(top)) } else { totals(equals) };
            Some(Distinct { score: top.form().score(), classes })
        },
    )
}

impl<R: Row> Flat for SortedRows<'_, R> {
    fn class_weights(&self) -> ClassWeights {
        Distinct::weights(totals(self.0))
    }

    fn total_between(&self, positive: bool, low: f64, high: f64) -> Group {
        let rows = &self.0[self.0.partition_point(|row| row.form().score() < low)..];
        totals(&rows[..rows.partition_point(|row| row.form().score() <= high)])[usize::from(positive)]
    }

    fn ends(&self) -> [f64; 2] {
        [0, self.0.len() - 1].map(|index| self.0[index].form().score())
    }

    fn fill(&self, scratch: &mut Scratch, taken: &mut usize) -> bool {
        let mut rest = &self.0[..self.0.len() - *taken];
        if rest.is_empty() {
            return false;
        }
        let order = |row: &R| row.form().order();
        if R::Form::IS_NARROW {
            take_counted(
                &mut rest,
                &mut scratch.narrow_keys,
                |row| row.narrow_key(),
                |row| row.is_positive(),
            );
        } else if R::Form::IS_UNIT {
            take_counted(&mut rest, &mut scratch.wide_keys, order, |row| row.is_positive());
        } else {
            let class_and_weight = |row: &R| (row.is_positive(), row.form().as_group());
            take_weighted(&mut rest, &mut scratch.block, order, |row| row.form().score(), class_and_weight);
        }
        *taken = self.0.len() - rest.len();
        true
    }

    fn for_each_distinct(&self, visit: &mut dyn FnMut(Distinct)) {
        descending(&mut { self.0 }).for_each(visit);
    }
}

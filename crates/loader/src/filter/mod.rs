//! Which rows a condition keeps. A comparison that could mean two things is an error.

mod compare;
mod literal;
mod parse;
mod prune;

use std::cmp::Ordering;
use std::ops::Range;

use bineval_core::provenance::{Selection, Test};
use bineval_model::request::Columns;
use serde::{Deserialize, Serialize};

use self::compare::{ComparePurpose, Operand};
use self::literal::Literal;
pub(crate) use self::prune::Pruner;
use crate::error::{Fault, quoted};
use crate::values::{Cell, Column, DecimalMarks};

pub(crate) struct Filter {
    pub(crate) column: String,
    /// As it was written.
    text: String,
    test: Test<Literal>,
    /// It is `=` or `!=` with a comma outside quotes, and so may have been meant as a list.
    may_be_list: bool,
}

/// What the rows so far show of a condition's meaning. Only all the rows together can refute it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub(crate) struct FilterEvidence {
    has_equal_row: bool,
    /// For `is null` on a column of a text file.
    has_words: bool,
    took_word_for_null: bool,
}

impl FilterEvidence {
    pub(crate) fn merge(&mut self, other: Self) {
        self.has_equal_row |= other.has_equal_row;
        self.has_words |= other.has_words;
        self.took_word_for_null |= other.took_word_for_null;
    }
}

/// A condition at work on one batch of rows.
pub(crate) struct BatchFilter<'a, 'cells> {
    filter: &'a Filter,
    column: &'a Column<'cells>,
    /// Whether `NA` and its like are null to `is null`. They are among numbers and dates, not among words.
    missing_words_are_null: bool,
    pub(crate) evidence: FilterEvidence,
}

impl Filter {
    pub(crate) fn on_batch<'a, 'cells>(
        &'a self,
        column: &'a Column<'cells>,
        rows: Range<usize>,
    ) -> BatchFilter<'a, 'cells> {
        // Typed columns and partitions have a null of their own.
        let depends_on_words = matches!(self.test, Test::Null | Test::NotNull) && column.is_from_text_file();
        let has_words = depends_on_words && rows.into_iter().any(|row| compare::is_word(&column.cell(row)));
        BatchFilter {
            filter: self,
            column,
            missing_words_are_null: depends_on_words && !has_words,
            evidence: FilterEvidence { has_words, ..FilterEvidence::default() },
        }
    }

    /// Whether a row that another condition has left out still has to be tested, for the evidence.
    pub(crate) fn needs_every_row(&self) -> bool {
        self.may_be_list
    }

    /// `evidence` is from all the rows.
    pub(crate) fn check(&self, evidence: FilterEvidence) -> Result<(), Fault> {
        if self.may_be_list && !evidence.has_equal_row {
            return Err(self.perhaps_a_list());
        }
        if evidence.has_words && evidence.took_word_for_null {
            let advice = "the column holds text, and long runs of a word such as NA, which may be a value or null. Compare with that word instead";
            return Err(parse::refusal(&self.text, advice));
        }
        Ok(())
    }

    /// The condition, as a state records it.
    pub(crate) fn selection(&self, evidence: FilterEvidence) -> Selection {
        Selection {
            column: self.column.clone(),
            test: self.test.map(Literal::recorded),
            took_word_for_null: evidence.took_word_for_null,
        }
    }

    fn perhaps_a_list(&self) -> Fault {
        let keyword = if matches!(self.test, Test::In(_)) { "in" } else { "not in" };
        let value = parse::value_of(&self.text);
        let list = quoted(format!("{} {keyword} {value}", self.column).as_bytes());
        parse::refusal(
            &self.text,
            &format!("no row has this value. For a list, write {list}; for one value, put it in quotes"),
        )
    }
}

impl BatchFilter<'_, '_> {
    pub(crate) fn keeps(&mut self, row: usize, marks: &mut DecimalMarks) -> Result<bool, Fault> {
        let cell = self.column.cell(row);
        if let Cell::Unusable(reason) = cell {
            return Err(Fault::Unusable(reason));
        }
        match &self.filter.test {
            Test::Null => Ok(self.is_null(&cell)),
            Test::NotNull => Ok(!self.is_null(&cell)),
            Test::In(values) => Ok(self.is_among(values, &cell, row, marks)? == Some(true)),
            Test::NotIn(values) => Ok(self.is_among(values, &cell, row, marks)? == Some(false)),
            Test::Below(limit) => holds(Ordering::is_lt, ComparePurpose::FromStart, limit, &cell, row, marks),
            Test::AtLeast(limit) => {
                holds(Ordering::is_ge, ComparePurpose::FromStart, limit, &cell, row, marks)
            }
            Test::AtMost(limit) => holds(Ordering::is_le, ComparePurpose::FromEnd, limit, &cell, row, marks),
            Test::Above(limit) => holds(Ordering::is_gt, ComparePurpose::FromEnd, limit, &cell, row, marks),
        }
    }

    fn is_null(&mut self, cell: &Cell) -> bool {
        match cell {
            Cell::NoElement { .. } => true,
            Cell::Text(text) if text.is_empty() => true,
            Cell::Text(_) => {
                let is_null = self.missing_words_are_null && cell.is_missing();
                self.evidence.took_word_for_null |= is_null;
                is_null
            }
            _ => cell.is_missing(),
        }
    }

    /// `None` for null, which is neither in a list nor outside it.
    fn is_among(
        &mut self,
        values: &[Literal],
        cell: &Cell,
        row: usize,
        marks: &mut DecimalMarks,
    ) -> Result<Option<bool>, Fault> {
        let operand = Operand::new(cell, row);
        let mut is_among = Some(false);
        // Every value is compared, so that a mistyped one is an error wherever it stands in the list.
        for value in values {
            let order = operand.compare(value, ComparePurpose::Equality, marks).map_err(|fault| {
                if self.filter.may_be_list { self.filter.perhaps_a_list() } else { fault }
            })?;
            match order {
                Some(Ordering::Equal) => is_among = Some(true),
                None if is_among == Some(false) => is_among = None,
                _ => {}
            }
        }
        self.evidence.has_equal_row |= is_among == Some(true);
        Ok(is_among)
    }
}

#[inline]
fn holds(
    is_kept: fn(Ordering) -> bool,
    purpose: ComparePurpose,
    limit: &Literal,
    cell: &Cell,
    row: usize,
    marks: &mut DecimalMarks,
) -> Result<bool, Fault> {
    Ok(Operand::new(cell, row).compare(limit, purpose, marks)?.is_some_and(is_kept))
}

pub(crate) fn parse_filters(columns: &Columns) -> Result<Vec<Filter>, Fault> {
    columns.filters.iter().map(|text| Filter::parse(text)).collect()
}

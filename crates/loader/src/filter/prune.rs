//! Rules out folders, files and row groups in which no row can meet the conditions, before they are read.
//!
//! A value that cannot be compared rules out nothing, so that it is refused when its rows are read.

use std::cmp::Ordering;

use bineval_core::provenance::Test;
use bineval_model::request::Columns;
use bineval_tables::Value;

use super::compare::{ComparePurpose, Operand};
use super::literal::{Literal, Meaning};
use super::{Filter, FilterEvidence, parse_filters};
use crate::error::Fault;
use crate::values::{Cell, Column, DecimalMarks};

/// Judges the values of partitions.
pub(crate) struct Pruner {
    filters: Vec<Filter>,
    /// For each condition.
    pub(crate) evidence: Vec<FilterEvidence>,
}

impl Pruner {
    pub(crate) fn new(columns: &Columns) -> Result<Self, Fault> {
        let filters = parse_filters(columns)?;
        Ok(Self { evidence: vec![FilterEvidence::default(); filters.len()], filters })
    }

    pub(crate) fn rules_out(&mut self, partitions: &[(String, Value)]) -> bool {
        let mut is_ruled_out = false;
        for (filter, evidence) in self.filters.iter().zip(&mut self.evidence) {
            let partition = partitions.iter().find(|(name, _)| *name == filter.column);
            let Some((_, value)) = partition.filter(|(_, value)| *value != Value::Unknown) else { continue };
            let column = Column::constant(Cell::of_partition(value));
            let mut filter = filter.on_batch(&column, 0..1);
            is_ruled_out |= matches!(filter.keeps(0, &mut DecimalMarks::default()), Ok(false));
            evidence.merge(filter.evidence);
        }
        is_ruled_out
    }
}

impl Filter {
    /// Whether it keeps no value from `least` to `most`.
    pub(crate) fn rules_out_between(&self, least: &Cell, most: &Cell) -> bool {
        let is = |cell: &Cell, holds: fn(Ordering) -> bool, value: &Literal, purpose| {
            // Text that reads as a number or a date is not compared in the order of its bytes.
            let is_ordered = !matches!(cell, Cell::Text(_))
                || (purpose == ComparePurpose::Equality && matches!(value.meaning, Meaning::Text));
            let order = Operand::new(cell, 0).compare(value, purpose, &mut DecimalMarks::default());
            is_ordered && matches!(order, Ok(Some(order)) if holds(order))
        };
        match &self.test {
            Test::In(values) => values.iter().all(|value| {
                is(least, Ordering::is_gt, value, ComparePurpose::Equality)
                    || is(most, Ordering::is_lt, value, ComparePurpose::Equality)
            }),
            Test::Below(limit) => is(least, Ordering::is_ge, limit, ComparePurpose::FromStart),
            Test::AtMost(limit) => is(least, Ordering::is_gt, limit, ComparePurpose::FromEnd),
            Test::AtLeast(limit) => is(most, Ordering::is_lt, limit, ComparePurpose::FromStart),
            Test::Above(limit) => is(most, Ordering::is_le, limit, ComparePurpose::FromEnd),
            Test::NotIn(_) | Test::Null | Test::NotNull => false,
        }
    }
}

//! The conditions that rows were selected by, and whether two sets of them can keep the same row.
//!
//! A column's type is not known here, so only what holds for every type counts as proof.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use crate::key::round_to_narrow;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    pub column: String,
    pub test: Test<Value>,
    /// The test took a word such as `NA` for null, which a comparison with text takes for a value.
    pub took_word_for_null: bool,
}

/// Null meets none of these but `Null`. `=` and `!=` are lists of one value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Test<V> {
    In(Vec<V>),
    NotIn(Vec<V>),
    Below(V),
    AtMost(V),
    Above(V),
    AtLeast(V),
    Null,
    NotNull,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Value {
    /// As text, since JSON has no infinity, and identifiers may be beyond 2^53.
    Number(String),
    /// Nanoseconds since 1970.
    Instant(i128),
    Text(String),
}

impl<V> Test<V> {
    pub fn map<W>(&self, convert: impl Fn(&V) -> W) -> Test<W> {
        match self {
            Self::In(values) => Test::In(values.iter().map(convert).collect()),
            Self::NotIn(values) => Test::NotIn(values.iter().map(convert).collect()),
            Self::Below(value) => Test::Below(convert(value)),
            Self::AtMost(value) => Test::AtMost(convert(value)),
            Self::Above(value) => Test::Above(convert(value)),
            Self::AtLeast(value) => Test::AtLeast(convert(value)),
            Self::Null => Test::Null,
            Self::NotNull => Test::NotNull,
        }
    }
}

/// Whether no row can meet both all of `ours` and all of `theirs`.
pub(super) fn exclude_each_other(ours: &[Selection], theirs: &[Selection]) -> bool {
    ours.iter().any(|Selection { column, .. }| {
        let on_column = ours.iter().chain(theirs).filter(|selection| selection.column == *column);
        let has_null_words = on_column.clone().any(|selection| selection.took_word_for_null);
        let tests = on_column.map(|selection| &selection.test);
        is_unsatisfiable(
            &tests.filter(|test| !has_null_words || !compares_with_text(test)).collect::<Vec<_>>(),
        )
    })
}

fn compares_with_text(test: &Test<Value>) -> bool {
    let values = match test {
        Test::In(values) | Test::NotIn(values) => &values[..],
        Test::Below(value) | Test::AtMost(value) | Test::Above(value) | Test::AtLeast(value) => {
            std::slice::from_ref(value)
        }
        Test::Null | Test::NotNull => &[],
    };
    values.iter().any(|value| matches!(value, Value::Text(_)))
}

fn is_unsatisfiable(tests: &[&Test<Value>]) -> bool {
    use Test::{Above, AtLeast, AtMost, Below, In, Null};
    let any_other = |contradicts: &dyn Fn(&Test<Value>) -> bool| tests.iter().any(|other| contradicts(other));
    tests.iter().any(|test| match test {
        Null => any_other(&|other| *other != Null),
        In(values) => values.iter().all(|value| any_other(&|other| surely_rejects(other, value))),
        AtMost(top) => {
            any_other(&|other| matches!(other, Above(_) | AtLeast(_)) && surely_rejects(other, top))
        }
        Below(top) => any_other(&|other| match other {
            Above(bottom) | AtLeast(bottom) => top.compare(bottom).is_some_and(Ordering::is_le),
            _ => false,
        }),
        _ => false,
    })
}

fn surely_rejects(test: &Test<Value>, value: &Value) -> bool {
    match test {
        Test::In(listed) => listed.iter().all(|other| value.surely_differs(other)),
        Test::NotIn(listed) => listed.iter().any(|other| value.compare(other) == Some(Ordering::Equal)),
        Test::Below(limit) => value.compare(limit).is_some_and(Ordering::is_ge),
        Test::AtMost(limit) => value.compare(limit).is_some_and(Ordering::is_gt),
        Test::Above(limit) => value.compare(limit).is_some_and(Ordering::is_le),
        Test::AtLeast(limit) => value.compare(limit).is_some_and(Ordering::is_lt),
        Test::Null => true,
        Test::NotNull => false,
    }
}

impl Value {
    /// `None` where the order depends on the column's type.
    fn compare(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Number(ours), Self::Number(theirs)) => compare_numbers(ours, theirs),
            (Self::Instant(ours), Self::Instant(theirs)) => Some(ours.cmp(theirs)),
            (Self::Text(ours), Self::Text(theirs)) => Some(ours.cmp(theirs)),
            _ => None,
        }
    }

    fn surely_differs(&self, other: &Self) -> bool {
        match (self, other) {
            // Against dates, a number is a year.
            (Self::Number(_), Self::Instant(_)) | (Self::Instant(_), Self::Number(_)) => false,
            _ if std::mem::discriminant(self) != std::mem::discriminant(other) => true,
            _ => self.compare(other).is_some_and(Ordering::is_ne),
        }
    }
}

fn compare_numbers(ours: &str, theirs: &str) -> Option<Ordering> {
    if let (Ok(ours), Ok(theirs)) = (ours.parse::<i128>(), theirs.parse::<i128>()) {
        return Some(ours.cmp(&theirs));
    }
    let ours: f64 = ours.parse().ok()?;
    let theirs: f64 = theirs.parse().ok()?;
    // Against a float32 column, both are first rounded.
    let as_float32 = round_to_narrow(ours).partial_cmp(&round_to_narrow(theirs));
    ours.partial_cmp(&theirs).filter(|&order| Some(order) == as_float32)
}

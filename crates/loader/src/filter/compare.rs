//! A cell against a condition's value: numbers as numbers, dates as dates, and text as text.
//!
//! Values of different kinds have no order. Text may still be equal to any value or not, since a
//! column of text can hold both `7` and `seven`.

use std::cell::OnceCell;
use std::cmp::Ordering;

use bineval_core::key::round_to_narrow;
use chrono::{NaiveDateTime, NaiveTime};
use uuid::Uuid;

use super::literal::{Literal, Meaning};
use crate::error::{Fault, quoted};
use crate::values::{Cell, DecimalMarks, Number, parse_instant, parse_month, starts_with_date};

const DATE_BYTES: usize = "2024-01-31".len();

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ComparePurpose {
    Equality,
    /// `<` and `>=`, for which a bare date can only mean its start.
    FromStart,
    /// `<=` and `>`, for which it may mean its end.
    FromEnd,
}

/// A cell, whose text is read as a number at most once, however long the list that it is looked for in.
pub(super) struct Operand<'a> {
    cell: &'a Cell<'a>,
    row: usize,
    number: OnceCell<Option<Number>>,
}

type Compared = Result<Option<Ordering>, Fault>;

impl<'a> Operand<'a> {
    #[inline]
    pub(super) fn new(cell: &'a Cell<'a>, row: usize) -> Self {
        Self { cell, row, number: OnceCell::new() }
    }

    /// `None` if the cell is null.
    #[inline]
    pub(super) fn compare(
        &self,
        value: &Literal,
        purpose: ComparePurpose,
        marks: &mut DecimalMarks,
    ) -> Compared {
        let cell = self.cell;
        match (cell, &value.meaning) {
            (Cell::Text(text), _) => self.compare_text(text, value, purpose, marks),
            (Cell::NoElement { .. }, _) => Ok(None),
            _ if cell.is_missing() => Ok(None),
            (&Cell::Bool(own), &Meaning::Number(number)) => Ok(Number::Integer(own.into()).order(number)),
            (&Cell::Integer(own), &Meaning::Number(number)) => Ok(Number::Integer(own).order(number)),
            // As with thresholds, 0.7 means the float32 that is printed so.
            (Cell::F32(own), Meaning::Number(number)) => {
                Ok(own.partial_cmp(&round_to_narrow(number.to_float())))
            }
            (Cell::F64(own), Meaning::Number(number)) => Ok(own.partial_cmp(&number.to_float())),
            (Cell::LongDecimal(own), &Meaning::Number(number)) => {
                Ok(Number::parse(own.as_bytes()).and_then(|own| own.order(number)))
            }
            (Cell::Uuid(own), Meaning::Uuid(uuid)) => Ok(Some(own.cmp(uuid))),
            (Cell::Uuid(_), _) => Err(self.incomparable(value, "write a UUID as its usual 36 characters")),
            (Cell::Date(date), _) => self.compare_instant(date.and_time(NaiveTime::MIN), value, purpose),
            (&Cell::Instant(instant), _) => self.compare_instant(instant, value, purpose),
            _ => Err(self.not_a_number(value)),
        }
    }

    fn compare_text(
        &self,
        text: &[u8],
        value: &Literal,
        purpose: ComparePurpose,
        marks: &mut DecimalMarks,
    ) -> Compared {
        let as_text = || Ok(Some(text.cmp(value.text.as_bytes())));
        let is_equality = purpose == ComparePurpose::Equality;
        match value.meaning {
            _ if text.is_empty() => Ok(None),
            Meaning::Number(number) => match self.number(text) {
                Some(own) => {
                    marks.note(text, self.row);
                    Ok(own.order(number))
                }
                // "NA" is no age, but it may be a country.
                None if self.cell.is_missing() => Ok(None),
                None if is_equality => as_text(),
                None if starts_with_date(text) => Err(self.not_a_date(value)),
                None => Err(self.incomparable(value, "only the second is a number")),
            },
            // Two months sort rightly as text, and so do seasons such as 2011-12 and 2012-13.
            Meaning::Month { .. } if is_month_or_season(text) => as_text(),
            Meaning::Instant { .. } | Meaning::Month { .. } => {
                self.compare_text_with_date(text, value, purpose)
            }
            Meaning::Uuid(uuid) if is_equality && Uuid::try_parse_ascii(text) == Ok(uuid) => {
                Ok(Some(Ordering::Equal))
            }
            _ if is_equality => as_text(),
            _ if self.number(text).is_some() => Err(self.not_a_number(value)),
            _ if parse_instant(text.trim_ascii()).is_some() => Err(self.not_a_date(value)),
            _ => as_text(),
        }
    }

    fn compare_text_with_date(&self, text: &[u8], date: &Literal, purpose: ComparePurpose) -> Compared {
        let text = text.trim_ascii();
        if let Some(instant) = parse_month(text).or_else(|| parse_instant(text)) {
            return self.compare_instant(instant, date, purpose);
        }
        // The time after a date may be in a form that is not read, such as 10:00 AM.
        let day_asked_for = date.text.as_bytes().get(..DATE_BYTES).unwrap_or(date.text.as_bytes());
        let has_full_date =
            starts_with_date(text) && text.get(..DATE_BYTES).and_then(parse_instant).is_some();
        let is_of_another_day = has_full_date && !text.starts_with(day_asked_for);
        let is_period = matches!(date.period(), Some((_, Some(_))));
        let sorts_as_text = match purpose {
            // 01/02/2024 or 20240201 may be the very day that is asked for.
            ComparePurpose::Equality => is_of_another_day || !text.iter().any(u8::is_ascii_digit),
            ComparePurpose::FromStart => is_of_another_day || (is_period && has_full_date),
            ComparePurpose::FromEnd => false,
        };
        match text {
            // Databases write an open end so.
            b"infinity" => Ok(Some(Ordering::Greater)),
            b"-infinity" => Ok(Some(Ordering::Less)),
            _ if self.cell.is_missing() => Ok(None),
            _ if sorts_as_text => Ok(Some(text.cmp(date.text.as_bytes()))),
            _ => Err(self.not_a_date(date)),
        }
    }

    fn compare_instant(&self, own: NaiveDateTime, value: &Literal, purpose: ComparePurpose) -> Compared {
        let (start, end) = value.period().ok_or_else(|| self.not_a_date(value))?;
        match end {
            Some(end) if purpose != ComparePurpose::FromStart && start < own && own < end => {
                Err(Fault::PartOfPeriod {
                    cell: self.cell.to_string(),
                    value: value.text.clone(),
                    start: start.date(),
                    end: end.date(),
                })
            }
            _ => Ok(Some(own.cmp(&start))),
        }
    }

    fn number(&self, text: &[u8]) -> Option<Number> {
        *self.number.get_or_init(|| Number::parse(text))
    }

    fn not_a_number(&self, value: &Literal) -> Fault {
        let advice = if Cell::text(value.text.as_bytes()).is_missing() {
            "for missing values, write COLUMN is null, or COLUMN is not null"
        } else {
            "only the first is a number. Write one as in 1000, 1_000 or 1e3; a value cannot be another column"
        };
        self.incomparable(value, advice)
    }

    fn not_a_date(&self, value: &Literal) -> Fault {
        self.incomparable(value, "write both as dates with the year first, as in 2024-01-31")
    }

    fn incomparable(&self, value: &Literal, advice: &'static str) -> Fault {
        Fault::Incomparable { cell: self.cell.to_string(), value: quoted(value.text.as_bytes()), advice }
    }
}

fn is_month_or_season(text: &[u8]) -> bool {
    matches!(text, &[a, b, c, d, b'-', e, f] if [a, b, c, d, e, f].iter().all(u8::is_ascii_digit))
}

/// Whether this is text that is neither a number, a date, nor a word for a missing value.
pub(super) fn is_word(cell: &Cell) -> bool {
    let Cell::Text(text) = cell else { return false };
    !cell.is_missing() && Number::parse(text).is_none() && !starts_with_date(text)
}

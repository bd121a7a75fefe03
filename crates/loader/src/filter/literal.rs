//! A value in a condition, and what it reads as.

use bineval_core::provenance::Value;
use chrono::{Days, Months, NaiveDate, NaiveDateTime, NaiveTime};
use uuid::fmt::Hyphenated;

use crate::values::{Number, may_separate_thousands, parse_instant, parse_month, parse_number};

pub(super) struct Literal {
    pub(super) text: String,
    pub(super) meaning: Meaning,
}

pub(super) enum Meaning {
    Number(Number),
    /// `end` is set for a bare date, which may stand for its start or for all of it.
    Instant {
        start: NaiveDateTime,
        end: Option<NaiveDateTime>,
    },
    /// Such as `2024-01`, which is a period like a bare date, but only against dates.
    Month {
        start: NaiveDateTime,
        end: Option<NaiveDateTime>,
    },
    Uuid(uuid::Uuid),
    Text,
}

impl Literal {
    pub(super) fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let meaning = if let Some(number) = Number::parse(bytes) {
            Meaning::Number(number)
        } else if let Some(start) = parse_month(bytes) {
            Meaning::Month { start, end: start.checked_add_months(Months::new(1)) }
        } else if let Some(start) = parse_instant(bytes) {
            let is_bare_date = start.time() == NaiveTime::MIN && !text.contains(':');
            Meaning::Instant { start, end: start.checked_add_days(Days::new(1)).filter(|_| is_bare_date) }
        } else if let Ok(uuid) = text.parse::<Hyphenated>() {
            Meaning::Uuid(uuid.into_uuid())
        } else {
            Meaning::Text
        };
        Self { text: text.to_owned(), meaning }
    }

    /// Against a date: its start, and its end if it is a whole day, month or year.
    pub(super) fn period(&self) -> Option<(NaiveDateTime, Option<NaiveDateTime>)> {
        let new_year = |year| NaiveDate::from_yo_opt(year, 1).map(|date| date.and_time(NaiveTime::MIN));
        match self.meaning {
            Meaning::Instant { start, end } | Meaning::Month { start, end } => Some((start, end)),
            Meaning::Number(Number::Integer(year @ 1000..=9999)) => {
                let year = i32::try_from(year).ok()?;
                Some((new_year(year)?, new_year(year + 1)))
            }
            _ => None,
        }
    }

    pub(super) fn recorded(&self) -> Value {
        match self.meaning {
            Meaning::Number(Number::Integer(value)) => Value::Number(value.to_string()),
            Meaning::Number(Number::Float(value)) => Value::Number(value.to_string()),
            Meaning::Instant { start, .. } | Meaning::Month { start, .. } => {
                let start = start.and_utc();
                let nanoseconds = i128::from(start.timestamp_subsec_nanos());
                Value::Instant(i128::from(start.timestamp()) * 1_000_000_000 + nanoseconds)
            }
            Meaning::Uuid(uuid) => Value::Text(uuid.to_string()),
            Meaning::Text => Value::Text(self.text.clone()),
        }
    }
}

pub(super) fn has_thousands_comma(text: &str) -> bool {
    parse_number(text.as_bytes()).is_some()
        && text.find(',').is_some_and(|comma| may_separate_thousands(text.as_bytes(), comma))
}

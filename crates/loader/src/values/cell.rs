//! One value of any column.

use std::borrow::Cow;
use std::fmt;

use bineval_tables::Value;
use chrono::{DateTime, NaiveDate, NaiveDateTime};
use polars_arrow::datatypes::TimeUnit;
use uuid::Uuid;

use super::dates::{NANOS_PER_SECOND, ticks_per_second};
use crate::error::{Fault, quoted};

#[derive(Clone, Debug)]
pub(crate) enum Cell<'a> {
    Null,
    Bool(bool),
    Integer(i128),
    F32(f32),
    F64(f64),
    /// A decimal that is too long for float64, as `DIGITSe-N`.
    LongDecimal(Box<str>),
    Uuid(Uuid),
    Date(NaiveDate),
    /// In UTC, if its column has a time zone.
    Instant(NaiveDateTime),
    /// Not always UTF-8.
    Text(Cow<'a, [u8]>),
    /// An element was asked for that this row's list does not have.
    NoElement {
        index: usize,
        length: usize,
    },
    /// It is an error wherever it is used, for this reason.
    Unusable(Box<str>),
}

impl<'a> Cell<'a> {
    #[inline]
    pub(crate) fn text(text: &'a [u8]) -> Self {
        Self::Text(Cow::Borrowed(text))
    }

    /// The day of a time in seconds since 1970.
    pub(crate) fn date(seconds: i64) -> Self {
        DateTime::from_timestamp(seconds, 0)
            .map_or(beyond_the_calendar(seconds), |time| Self::Date(time.date_naive()))
    }

    pub(crate) fn instant(ticks: i64, unit: TimeUnit) -> Self {
        let per_second = ticks_per_second(unit);
        let nanos =
            u32::try_from(ticks.rem_euclid(per_second) * (NANOS_PER_SECOND / per_second)).unwrap_or_default();
        DateTime::from_timestamp(ticks.div_euclid(per_second), nanos)
            .map_or(beyond_the_calendar(ticks), |time| Self::Instant(time.naive_utc()))
    }

    /// A value that is unknown must have been refused.
    pub(crate) fn of_partition(value: &'a Value) -> Self {
        match *value {
            Value::Null | Value::Unknown => Self::Null,
            Value::Bool(value) => Self::Bool(value),
            Value::Integer(value) => Self::Integer(value.into()),
            Value::F32(value) => Self::F32(value),
            Value::F64(value) => Self::F64(value),
            Value::Date(days) => Self::date(i64::from(days) * 86_400),
            Value::Timestamp(micros) => Self::instant(micros, TimeUnit::Microsecond),
            Value::Text(ref text) => Self::text(text.as_bytes()),
        }
    }

    /// Lower-case "none" and "na" are not here, since they are plausible names for a class.
    pub(crate) fn is_missing(&self) -> bool {
        match self {
            Self::Null => true,
            Self::F32(value) => value.is_nan(),
            Self::F64(value) => value.is_nan(),
            Self::Text(text) => {
                let text = text.trim_ascii();
                matches!(text, b"" | b"NA" | b"None" | b"?" | b"." | b"\\N" | b"<NA>" | b"#N/A")
                    || [&b"nan"[..], b"-nan", b"null", b"n/a"]
                        .iter()
                        .any(|word| text.eq_ignore_ascii_case(word))
            }
            _ => false,
        }
    }

    /// Set if it stands for no value, not even a missing one.
    pub(crate) fn fault(&self) -> Option<Fault> {
        match *self {
            Self::NoElement { index, length } => Some(Fault::NoElement { index, length }),
            Self::Unusable(ref reason) => Some(Fault::Unusable(reason.clone())),
            _ => None,
        }
    }

    /// Which of two values would be meant cannot be known.
    pub(super) fn repeated_key(key: &str) -> Self {
        Self::Unusable(format!("the value has the key {} twice", quoted(key.as_bytes())).into())
    }

    /// The value as it would be written in a text file. Null is empty.
    pub(crate) fn to_text(&self) -> Cow<'_, [u8]> {
        match self {
            Self::Text(text) => Cow::Borrowed(text),
            Self::Null | Self::NoElement { .. } => Cow::Borrowed(b""),
            other => Cow::Owned(other.to_string().into_bytes()),
        }
    }
}

/// For messages.
impl fmt::Display for Cell<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null | Self::NoElement { .. } | Self::Unusable(_) => formatter.write_str("null"),
            Self::Bool(value) => value.fmt(formatter),
            Self::Integer(value) => value.fmt(formatter),
            Self::F32(value) => write!(formatter, "{value:?}"),
            Self::F64(value) => write!(formatter, "{value:?}"),
            Self::LongDecimal(value) => value.fmt(formatter),
            Self::Uuid(value) => value.fmt(formatter),
            Self::Date(value) => value.fmt(formatter),
            Self::Instant(value) => value.fmt(formatter),
            Self::Text(text) => formatter.write_str(&quoted(text)),
        }
    }
}

/// Databases write an open end as the largest value of its type, and as this word in text.
fn beyond_the_calendar<'a>(ticks: i64) -> Cell<'a> {
    Cell::text(if ticks < 0 { b"-infinity" } else { b"infinity" })
}

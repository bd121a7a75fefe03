//! One value of any column.

use std::borrow::Cow;
use std::fmt;

use chrono::{NaiveDate, NaiveDateTime};
use uuid::Uuid;

use crate::error::quoted;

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
}

impl<'a> Cell<'a> {
    #[inline]
    pub(crate) fn text(text: &'a [u8]) -> Self {
        Self::Text(Cow::Borrowed(text))
    }

    pub(crate) fn of_partition(value: &'a Option<String>) -> Self {
        value.as_ref().map_or(Self::Null, |value| Self::text(value.as_bytes()))
    }

    /// Lower-case "none" and "na" are not here, since they are plausible names for a class.
    pub(crate) fn is_missing(&self) -> bool {
        match self {
            Self::Null => true,
            Self::F32(value) => value.is_nan(),
            Self::F64(value) => value.is_nan(),
            Self::Text(text) => {
                let text = text.trim_ascii();
                matches!(text, b"" | b"NA" | b"None" | b"?" | b"\\N" | b"<NA>" | b"#N/A")
                    || [&b"nan"[..], b"-nan", b"null", b"n/a"]
                        .iter()
                        .any(|word| text.eq_ignore_ascii_case(word))
            }
            _ => false,
        }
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
            Self::Null | Self::NoElement { .. } => formatter.write_str("null"),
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

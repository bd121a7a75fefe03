//! A label with its spelling taken out: `1`, `1.0` and `TRUE` are one value, as are `Yes` and `yes`.

use std::fmt;

use super::keys::Key;
use super::{Cell, parse_integer, parse_number};

#[derive(Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub(super) enum Label {
    Integer(i128),
    Fraction(f64),
    Word(String),
}

impl Label {
    pub(super) fn of(cell: &Cell) -> Self {
        match *cell {
            Cell::Bool(value) => Self::Integer(value.into()),
            Cell::Integer(value) => Self::Integer(value),
            _ => Self::of_text(&cell.to_text()),
        }
    }

    pub(super) fn of_text(text: &[u8]) -> Self {
        let text = text.trim_ascii();
        if let Some(value) = parse_integer(text) {
            return Self::Integer(value);
        }
        let word = |text: &[u8]| Self::Word(Key::Text(text.into()).to_text().unwrap_or_default());
        #[expect(clippy::cast_possible_truncation, reason = "the value is whole and small")]
        match (parse_number(text), text.to_ascii_lowercase().as_slice()) {
            (Some(value), _) if value.fract() == 0.0 && value.abs() < 1e30 => Self::Integer(value as i128),
            (Some(value), _) => Self::Fraction(value),
            (_, b"true") => Self::Integer(1),
            (_, b"false") => Self::Integer(0),
            (_, known @ (b"t" | b"f" | b"yes" | b"no")) => word(known),
            _ => word(text),
        }
    }

    pub(super) fn usual_class(&self) -> Option<bool> {
        match self {
            Self::Integer(value @ -1..=1) => Some(*value == 1),
            Self::Word(word) if word == "t" || word == "yes" => Some(true),
            Self::Word(word) if word == "f" || word == "no" => Some(false),
            _ => None,
        }
    }

    pub(super) fn differs_only_in_case(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Word(ours), Self::Word(theirs))
            if ours != theirs && ours.to_lowercase() == theirs.to_lowercase())
    }
}

/// The canonical spelling, which reads back as the same label. Saved states hold it, so it must not change.
impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Integer(value) => value.fmt(formatter),
            Self::Fraction(value) => write!(formatter, "{value:?}"),
            Self::Word(word) => word.fmt(formatter),
        }
    }
}

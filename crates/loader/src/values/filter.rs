//! `--where`: numbers compare as numbers, dates as dates, anything else as text. Null never matches.

use std::cmp::Ordering;

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

use super::numbers::parse_integer;
use super::{Cell, parse_number};
use crate::error::{Fault, quoted};

/// Longer operators first, each with the orderings that it keeps.
const OPERATORS: [(&str, fn(Ordering) -> bool); 7] = [
    ("!=", Ordering::is_ne),
    ("<=", Ordering::is_le),
    (">=", Ordering::is_ge),
    ("==", Ordering::is_eq),
    ("=", Ordering::is_eq),
    ("<", Ordering::is_lt),
    (">", Ordering::is_gt),
];

pub(crate) struct Filter {
    pub(crate) column: String,
    holds: fn(Ordering) -> bool,
    text: String,
    /// Kept apart from `number`, so that identifiers beyond 2^53 compare exactly.
    integer: Option<i128>,
    number: Option<f64>,
    instant: Option<NaiveDateTime>,
}

impl Filter {
    pub(crate) fn parse(condition: &str) -> Result<Self, Fault> {
        let malformed = || {
            let condition = quoted(condition.as_bytes());
            Fault::Usage(format!("--where {condition} is not COLUMN OP VALUE, with OP one of = != < <= > >="))
        };
        let (column, rest) = condition.split_at(condition.find(['=', '!', '<', '>']).ok_or_else(malformed)?);
        let mut operators = OPERATORS.into_iter();
        let (value, holds) = operators
            .find_map(|(symbol, holds)| Some((rest.strip_prefix(symbol)?, holds)))
            .ok_or_else(malformed)?;
        // `=>` and `<>` would otherwise compare with the text after their first character.
        if column.trim().is_empty() || value.trim().is_empty() || value.starts_with(['=', '<', '>']) {
            return Err(malformed());
        }
        let value = value.trim();
        let unquoted =
            ['\'', '"'].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        let text = unquoted.unwrap_or(value);
        Ok(Self {
            column: column.trim().to_owned(),
            holds,
            text: text.to_owned(),
            integer: parse_integer(text.as_bytes()),
            number: parse_number(text.as_bytes()).filter(|number| !number.is_nan()),
            instant: parse_instant(text),
        })
    }

    pub(crate) fn keeps(&self, cell: &Cell) -> bool {
        self.compare(cell).is_some_and(self.holds)
    }

    fn compare(&self, cell: &Cell) -> Option<Ordering> {
        match (cell, self.number, self.instant) {
            (Cell::Null | Cell::NoElement { .. }, ..) => None,
            (&Cell::Bool(value), Some(number), _) => f64::from(value).partial_cmp(&number),
            (&Cell::Integer(value), Some(number), _) => match self.integer {
                Some(integer) => Some(value.cmp(&integer)),
                None => (value as f64).partial_cmp(&number),
            },
            // As with thresholds, 0.7 means the float32 that is printed so.
            (Cell::F32(value), Some(number), _) => {
                value.partial_cmp(&bineval_core::key::round_to_narrow(number))
            }
            (Cell::F64(value), Some(number), _) => value.partial_cmp(&number),
            (Cell::Date(date), _, Some(instant)) => Some(date.and_time(NaiveTime::MIN).cmp(&instant)),
            (Cell::Instant(value), _, Some(instant)) => Some(value.cmp(&instant)),
            // "NA" is no age, but it may be a country.
            (Cell::Text(_), Some(_), _) | (Cell::Text(_), _, Some(_)) if cell.is_missing() => None,
            (Cell::Text(text), Some(_), _) => {
                match parse_integer(text).map(Cell::Integer).or_else(|| parse_number(text).map(Cell::F64)) {
                    Some(number) => self.compare(&number),
                    None => self.compare_text(text),
                }
            }
            (Cell::F32(_) | Cell::F64(_), ..) if cell.is_missing() => None,
            _ => self.compare_text(&cell.to_text()),
        }
    }

    fn compare_text(&self, text: &[u8]) -> Option<Ordering> {
        let ours = self.text.as_bytes();
        // Each tool has its own case for booleans.
        let is_boolean = ours.eq_ignore_ascii_case(b"true") || ours.eq_ignore_ascii_case(b"false");
        match text {
            [] => None,
            _ if is_boolean && text.eq_ignore_ascii_case(ours) => Some(Ordering::Equal),
            _ => Some(text.cmp(ours)),
        }
    }
}

fn parse_instant(text: &str) -> Option<NaiveDateTime> {
    let text = text.replacen(' ', "T", 1);
    let midnight = text.parse::<NaiveDate>().map(|date| date.and_time(NaiveTime::MIN));
    let zoned = || DateTime::parse_from_rfc3339(&text).map(|time| time.naive_utc());
    midnight.or_else(|_| text.parse()).or_else(|_| format!("{text}:00").parse()).or_else(|_| zoned()).ok()
}

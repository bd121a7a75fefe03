//! `--where`: numbers compare as numbers, dates as dates, anything else as text. Null never matches.

use std::cmp::Ordering;

use bineval_core::condition::{self, Holds};
use chrono::{Datelike, NaiveDateTime, NaiveTime};

use super::dates::{parse_instant, starts_with_date};
use super::marks::may_separate_thousands;
use super::numbers::parse_integer;
use super::{Cell, Marks, parse_number};
use crate::error::{Fault, quoted};

pub(crate) struct Filter {
    pub(crate) column: String,
    holds: Holds,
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
        let (column, holds, value) = condition::split(condition).ok_or_else(malformed)?;
        // `=>` and `<>` would otherwise compare with the text after their first character.
        if column.trim().is_empty() || value.trim().is_empty() || value.starts_with(['=', '<', '>']) {
            return Err(malformed());
        }
        let value = value.trim();
        let unquoted =
            ['\'', '"'].into_iter().find_map(|quote| value.strip_prefix(quote)?.strip_suffix(quote));
        let text = unquoted.unwrap_or(value);
        let number = parse_number(text.as_bytes()).or(parse_boolean(text.as_bytes()).map(f64::from));
        let refuse =
            |advice| Err(Fault::Usage(format!("--where {}: {advice}", quoted(condition.as_bytes()))));
        if unquoted.is_none() && joins_conditions(text) {
            return refuse("give each condition its own --where, or quote the value");
        }
        if number.is_some()
            && text.find(',').is_some_and(|comma| may_separate_thousands(text.as_bytes(), comma))
        {
            return refuse("write the number without a thousands separator, and with a decimal point");
        }
        Ok(Self {
            column: column.trim().to_owned(),
            holds,
            text: text.to_owned(),
            integer: parse_integer(text.as_bytes()),
            number: number.filter(|number| !number.is_nan()),
            instant: parse_instant(text.as_bytes()),
        })
    }

    /// For pruning. A value that cannot be compared is kept, to be refused when its rows are read.
    pub(crate) fn keeps(&self, cell: &Cell) -> bool {
        self.test(cell, 0, &mut Marks::default()).unwrap_or(true)
    }

    pub(crate) fn test(&self, cell: &Cell, row: usize, marks: &mut Marks) -> Result<bool, Fault> {
        let order = match (cell, self.number, self.instant) {
            (Cell::Null | Cell::NoElement { .. }, ..) => None,
            // "NA" is no age, but it may be a country.
            (Cell::Text(_), None, None) => self.compare_text(&cell.to_text()),
            _ if cell.is_missing() => None,
            (_, _, Some(instant)) => self.compare_date(cell, instant)?,
            (Cell::Date(_) | Cell::Instant(_), ..) if !self.is_year_or_month() => {
                return Err(self.not_a_date(cell));
            }
            // These years are written with a sign, which does not sort as text.
            (Cell::Date(date), ..) if date.year() > 9999 => Some(Ordering::Greater),
            (Cell::Instant(time), ..) if time.year() > 9999 => Some(Ordering::Greater),
            (Cell::Text(text), Some(number), _) => {
                let parsed = parse_integer(text)
                    .map(Cell::Integer)
                    .or_else(|| parse_number(text).inspect(|_| marks.note(text, row)).map(Cell::F64));
                let parsed = parsed.or_else(|| parse_boolean(text).map(Cell::Bool));
                self.compare_number(parsed.as_ref().unwrap_or(cell), number)
            }
            (_, Some(number), _) => self.compare_number(cell, number),
            _ => self.compare_text(&cell.to_text()),
        };
        Ok(order.is_some_and(self.holds))
    }

    fn compare_number(&self, cell: &Cell, number: f64) -> Option<Ordering> {
        match (cell, self.integer) {
            (&Cell::Bool(value), _) => f64::from(value).partial_cmp(&number),
            (Cell::Integer(value), Some(integer)) => Some(value.cmp(&integer)),
            (&Cell::Integer(value), None) => (value as f64).partial_cmp(&number),
            // As with thresholds, 0.7 means the float32 that is printed so.
            (Cell::F32(value), _) => value.partial_cmp(&bineval_core::key::round_to_narrow(number)),
            (Cell::F64(value), _) => value.partial_cmp(&number),
            _ => self.compare_text(&cell.to_text()),
        }
    }

    fn compare_date(&self, cell: &Cell, instant: NaiveDateTime) -> Result<Option<Ordering>, Fault> {
        let text = match cell {
            Cell::Date(date) => return Ok(Some(date.and_time(NaiveTime::MIN).cmp(&instant))),
            Cell::Instant(value) => return Ok(Some(value.cmp(&instant))),
            _ => cell.to_text(),
        };
        match parse_instant(text.trim_ascii()) {
            Some(value) => Ok(Some(value.cmp(&instant))),
            // As text, 01/02/2024 or 20240201 would sort into the wrong place.
            None if !starts_with_date(&text) && text.iter().any(u8::is_ascii_digit) => {
                Err(self.not_a_date(cell))
            }
            None => Ok(self.compare_text(&text)),
        }
    }

    fn compare_text(&self, text: &[u8]) -> Option<Ordering> {
        (!text.is_empty()).then(|| text.cmp(self.text.as_bytes()))
    }

    /// These sort rightly among dates as text.
    fn is_year_or_month(&self) -> bool {
        let (year, month) = self.text.split_once('-').unwrap_or((&self.text, "01"));
        year.len() == 4
            && month.len() == 2
            && year.bytes().chain(month.bytes()).all(|byte| byte.is_ascii_digit())
    }

    fn not_a_date(&self, cell: &Cell) -> Fault {
        Fault::NotADate(cell.to_string(), quoted(self.text.as_bytes()))
    }
}

/// Each tool has its own case for booleans, or writes them as 0 and 1.
fn parse_boolean(text: &[u8]) -> Option<bool> {
    let is_true = text.eq_ignore_ascii_case(b"true");
    (is_true || text.eq_ignore_ascii_case(b"false")).then_some(is_true)
}

fn joins_conditions(value: &str) -> bool {
    let value = value.to_ascii_lowercase();
    value.contains(['=', '<', '>'])
        && [" and ", " or ", "&&", "||", " & ", " | "].iter().any(|word| value.contains(word))
}

//! Dates and times in text. Only forms that start with the year are read, since the others are ambiguous.

use chrono::{DateTime, NaiveDate, NaiveDateTime, NaiveTime};

pub(crate) fn starts_with_date(text: &[u8]) -> bool {
    matches!(text, [_, _, _, _, b'-' | b'/', _, ..] if text[..4].iter().all(u8::is_ascii_digit))
}

/// A date is its midnight. A time with an offset is moved to UTC.
pub(crate) fn parse_instant(text: &[u8]) -> Option<NaiveDateTime> {
    let text = str::from_utf8(text).ok().filter(|_| starts_with_date(text))?;
    if let Ok(date) = text.parse::<NaiveDate>() {
        return Some(date.and_time(NaiveTime::MIN));
    }
    let text = text.trim_end_matches(" UTC").replace('/', "-").replacen(' ', "T", 1);
    let zoned = || DateTime::parse_from_str(&text, "%Y-%m-%dT%H:%M:%S%.f%#z").map(|time| time.naive_utc());
    let completed = |rest| format!("{text}{rest}").parse();
    text.parse().or_else(|_| zoned()).or_else(|_| completed(":00")).or_else(|_| completed("T00:00:00")).ok()
}

/// The start of a month such as `2024-01`.
pub(crate) fn parse_month(text: &[u8]) -> Option<NaiveDateTime> {
    match text {
        [_, _, _, _, b'-', b'0'..=b'1', b'0'..=b'9'] => parse_instant(&[text, b"-01"].concat()),
        _ => None,
    }
}

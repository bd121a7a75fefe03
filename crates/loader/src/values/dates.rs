//! Dates and times in text. Only forms that start with the year are read, since the others are ambiguous.

use chrono::{DateTime, FixedOffset, NaiveDate, NaiveDateTime, NaiveTime};
use polars_arrow::datatypes::TimeUnit;

pub(super) const NANOS_PER_SECOND: i64 = 1_000_000_000;

#[inline(always)]
pub(super) fn ticks_per_second(unit: TimeUnit) -> i64 {
    match unit {
        TimeUnit::Second => 1,
        TimeUnit::Millisecond => 1000,
        TimeUnit::Microsecond => 1_000_000,
        TimeUnit::Nanosecond => NANOS_PER_SECOND,
    }
}

pub(crate) fn starts_with_date(text: &[u8]) -> bool {
    matches!(text, [_, _, _, _, b'-' | b'/', _, ..] if text[..4].iter().all(u8::is_ascii_digit))
}

/// A date is its midnight. A time with an offset is moved to UTC.
pub(crate) fn parse_instant(text: &[u8]) -> Option<NaiveDateTime> {
    parse_usual_instant(text).or_else(|| parse_any_instant(text))
}

/// ISO 8601 as programs write it, with every field at its full width. chrono's parser is many times slower.
#[inline]
fn parse_usual_instant(text: &[u8]) -> Option<NaiveDateTime> {
    let (&[y1, y2, y3, y4, b'-', m1, m2, b'-', d1, d2], rest) = text.split_first_chunk()? else {
        return None;
    };
    let year = digits(&[y1, y2, y3, y4])?.cast_signed();
    let date = NaiveDate::from_ymd_opt(year, digits(&[m1, m2])?, digits(&[d1, d2])?)?;
    if rest.is_empty() {
        return Some(date.and_time(NaiveTime::MIN));
    }
    let (&[b'T' | b' ', h1, h2, b':', m1, m2, b':', s1, s2], rest) = rest.split_first_chunk()? else {
        return None;
    };
    let (nanos, zone) = split_fraction(rest)?;
    let time = date.and_hms_nano_opt(digits(&[h1, h2])?, digits(&[m1, m2])?, digits(&[s1, s2])?, nanos)?;
    match *zone {
        [] | [b'Z'] | [b'+', b'0', b'0', b':', b'0', b'0'] | [b' ', b'U', b'T', b'C'] => Some(time),
        [sign @ (b'+' | b'-'), h1, h2, b':', m1 @ b'0'..=b'5', m2] => {
            let seconds = (digits(&[h1, h2])? * 3600 + digits(&[m1, m2])? * 60).cast_signed();
            time.checked_sub_offset(FixedOffset::east_opt(if sign == b'+' { seconds } else { -seconds })?)
        }
        _ => None,
    }
}

/// The nanoseconds of the fraction that `text` starts with, if it does, and all that follows it.
#[inline]
fn split_fraction(text: &[u8]) -> Option<(u32, &[u8])> {
    let Some(text) = text.strip_prefix(b".") else { return Some((0, text)) };
    let (fraction, rest) = text.split_at(text.iter().take_while(|byte| byte.is_ascii_digit()).count());
    let places = u32::try_from(fraction.len()).ok().filter(|places| (1..=9).contains(places))?;
    Some((digits(fraction)? * 10u32.pow(9 - places), rest))
}

/// Parses at most nine digits.
#[inline]
fn digits(text: &[u8]) -> Option<u32> {
    text.iter().try_fold(0, |value, &byte| Some(value * 10 + char::from(byte).to_digit(10)?))
}

fn parse_any_instant(text: &[u8]) -> Option<NaiveDateTime> {
    let text = str::from_utf8(text).ok().filter(|_| starts_with_date(text))?;
    if let Ok(date) = text.parse::<NaiveDate>() {
        return Some(date.and_time(NaiveTime::MIN));
    }
    let text = text.trim_end_matches(" UTC").replace('/', "-").replacen(' ', "T", 1);
    let zoned = |format| DateTime::parse_from_str(&text, format).map(|time| time.naive_utc());
    let completed = |rest| format!("{text}{rest}").parse();
    text.parse()
        .or_else(|_| zoned("%Y-%m-%dT%H:%M:%S%.f%#z"))
        .or_else(|_| completed(":00"))
        .or_else(|_| completed("T00:00:00"))
        .or_else(|_| zoned("%Y-%m-%dT%H:%M%#z"))
        .ok()
}

/// The start of a month such as `2024-01`.
pub(crate) fn parse_month(text: &[u8]) -> Option<NaiveDateTime> {
    match text {
        [_, _, _, _, b'-', b'0'..=b'1', b'0'..=b'9'] => parse_instant(&[text, b"-01"].concat()),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::{parse_any_instant, parse_usual_instant};

    #[test]
    fn the_quick_way_agrees_with_chrono_whatever_byte_is_changed() {
        let usual = [
            "2024-02-29",
            "1969-12-31 23:59:59",
            "2024-01-31T09:30:00.25Z",
            "2024-01-01T00:30:00.123456789+05:45",
            "0001-01-01 20:00:00-23:00",
            "2024-01-31 09:30:00 UTC",
        ];
        for text in usual.map(str::as_bytes) {
            assert!(parse_usual_instant(text).is_some());
            for (place, byte) in
                (0..text.len()).flat_map(|place| (0..=u8::MAX).map(move |byte| (place, byte)))
            {
                let mut changed = text.to_vec();
                changed[place] = byte;
                let quick = parse_usual_instant(&changed);
                assert!(
                    quick.is_none() || quick == parse_any_instant(&changed),
                    "{}",
                    changed.escape_ascii()
                );
            }
        }
    }
}

//! Numbers that are written as text.

use std::cmp::Ordering;

/// Reads a decimal point or a decimal comma. [`super::DecimalMarks`] decides whether that was safe.
#[inline]
pub(crate) fn parse_number(text: &[u8]) -> Option<f64> {
    fast_float2::parse(text).ok().or_else(|| {
        let mut text = text.trim_ascii().to_vec();
        if let Some(comma) = text.iter_mut().find(|byte| **byte == b',') {
            *comma = b'.';
        }
        fast_float2::parse(text).ok()
    })
}

pub(crate) fn parse_integer(text: &[u8]) -> Option<i128> {
    str::from_utf8(text.trim_ascii()).ok()?.parse().ok()
}

/// A number as conditions and bands compare it.
#[derive(Clone, Copy)]
pub(crate) enum Number {
    /// Kept apart, so that identifiers beyond 2^53 compare exactly.
    Integer(i128),
    /// Never NaN.
    Float(f64),
}

impl Number {
    /// Each tool has its own case for booleans, or writes them as 0 and 1, so they are numbers too.
    #[inline]
    pub(crate) fn parse(text: &[u8]) -> Option<Self> {
        if let Some(value) = parse_integer(text) {
            Some(Self::Integer(value))
        } else if let Some(value) = parse_number(text) {
            (!value.is_nan()).then_some(Self::Float(value))
        } else if text.eq_ignore_ascii_case(b"true") {
            Some(Self::Integer(1))
        } else if text.eq_ignore_ascii_case(b"false") {
            Some(Self::Integer(0))
        } else {
            Self::parse(&without_underscores(text)?)
        }
    }

    #[inline]
    pub(crate) fn order(self, other: Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Integer(own), Self::Integer(other)) => Some(own.cmp(&other)),
            _ => self.to_float().partial_cmp(&other.to_float()),
        }
    }

    pub(crate) fn to_float(self) -> f64 {
        match self {
            Self::Integer(value) => value as f64,
            Self::Float(value) => value,
        }
    }
}

/// Only underscores between thousands count, so that the keys `1_23` and `12_3` stay apart.
fn without_underscores(text: &[u8]) -> Option<Vec<u8>> {
    if !text.contains(&b'_') {
        return None;
    }
    let unsigned = text.strip_prefix(b"-").or(text.strip_prefix(b"+")).unwrap_or(text);
    let whole = unsigned.split(|&byte| byte == b'.').next()?;
    let mut groups = whole.split(|&byte| byte == b'_');
    let is_grouped = matches!(groups.next()?, first @ [b'1'..=b'9', ..] if first.len() <= 3)
        && groups.all(|group| group.len() == 3 && group.iter().all(u8::is_ascii_digit))
        && !unsigned[whole.len()..].contains(&b'_');
    is_grouped.then(|| text.iter().copied().filter(|&byte| byte != b'_').collect())
}

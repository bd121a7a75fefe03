//! Numbers that are written as text.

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

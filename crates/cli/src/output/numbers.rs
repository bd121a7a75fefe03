//! Numbers as people read them.

use bineval::Bounds;
use indicatif::HumanCount;

pub(crate) fn count(count: u64) -> String {
    HumanCount(count).to_string()
}

pub(crate) fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// Six decimals, but never so that a value near 0 or 1 is shown as exactly that.
pub(crate) fn metric(value: Option<f64>) -> String {
    match value {
        None => "undefined".to_owned(),
        Some(value) if value != 0.0 && !(1e-4..1e6).contains(&value.abs()) => format!("{value:.2e}"),
        Some(value) if value > 0.999_999 && value < 1.0 => ">0.999999".to_owned(),
        Some(value) => format!("{value:.6}"),
    }
}

/// Rounded outward, so that the printed bounds hold too.
pub(crate) fn bounds(bounds: Bounds) -> [String; 2] {
    [(bounds.low * 1e6).floor(), (bounds.high * 1e6).ceil()]
        .map(|millionths| format!("{:.6}", millionths / 1e6))
}

/// A cell of a confusion matrix: a number of rows, or a sum of weights.
pub(crate) fn mass(mass: f64) -> String {
    #[expect(clippy::cast_possible_truncation, reason = "the value is whole and in range")]
    match mass {
        _ if mass.fract() == 0.0 && mass < 1e16 => count(mass as u64),
        1.0..1e16 => format!("{mass:.2}"),
        _ => metric(Some(mass)),
    }
}

/// Every digit, so that the threshold selects the same rows when it is fed back.
pub(crate) fn threshold(threshold: f64) -> String {
    format!("{threshold:?}")
}

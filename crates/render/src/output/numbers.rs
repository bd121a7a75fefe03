//! Numbers as people read them.

use bineval_model::{Bounds, Interval};
use indicatif::HumanCount;

pub fn count(count: u64) -> String {
    HumanCount(count).to_string()
}

pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// Rows that were in memory come from no files.
pub fn rows_from_files(rows: u64, files: u64) -> String {
    match files {
        0 => counted(rows, "row"),
        _ => format!("{} from {}", counted(rows, "row"), counted(files, "file")),
    }
}

/// Six decimals, but never so that a value near 0 or 1 is shown as exactly that.
pub fn metric(value: Option<f64>) -> String {
    match value {
        None => "undefined".to_owned(),
        Some(value) if value != 0.0 && !(1e-4..1e6).contains(&value.abs()) => format!("{value:.2e}"),
        Some(value) if value > 0.999_999 && value < 1.0 => ">0.999999".to_owned(),
        Some(value) => format!("{value:.6}"),
    }
}

/// Rounded outward, so that the printed bounds hold too.
pub fn bounds(bounds: Bounds) -> [String; 2] {
    [(bounds.low * 1e6).floor(), (bounds.high * 1e6).ceil()]
        .map(|millionths| format!("{:.6}", millionths / 1e6))
}

/// With its sign, even a plus.
pub fn difference(value: f64) -> String {
    let size = metric(Some(value.abs()));
    match value {
        0.0 => size,
        ..0.0 => format!("-{size}"),
        _ => format!("+{size}"),
    }
}

/// A change as a share of what it is from, in percent and with its sign.
pub fn relative(share: f64) -> String {
    match 100.0 * share {
        0.0 => "0%".to_owned(),
        percent if (0.01..1e6).contains(&percent.abs()) => format!("{percent:+.2}%"),
        percent => format!("{percent:+.1e}%"),
    }
}

pub fn interval(interval: Interval, show: fn(f64) -> String) -> String {
    format!("{} to {}", show(interval.low), show(interval.high))
}

/// The heading of a column of intervals, such as `95% interval`.
pub fn interval_heading(level: f64) -> String {
    format!("{} interval", percent(level))
}

pub fn percent(share: f64) -> String {
    format!("{}%", without_last_bits(100.0 * share))
}

/// For a number that follows from a typed one: 1 - 0.95 is `0.05`, not `0.050000000000000044`.
pub fn without_last_bits(number: f64) -> String {
    format!("{number:.12}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// A p-value underflows to 0 at a z of about 38, but it is never 0.
pub fn p_value(p: f64) -> String {
    match p {
        ..1e-300 => "<1e-300".to_owned(),
        ..1e-3 => format!("{p:.1e}"),
        _ => format!("{p:.4}"),
    }
}

#[expect(clippy::cast_possible_truncation, reason = "the value is whole and in range")]
pub fn whole(number: f64) -> Option<u64> {
    (number.fract() == 0.0 && (0.0..1e16).contains(&number)).then_some(number as u64)
}

/// A cell of a confusion matrix: a number of rows, or a sum of weights.
pub fn weight(weight: f64) -> String {
    match (whole(weight), weight) {
        (Some(rows), _) => count(rows),
        (_, 1.0..1e16) => format!("{weight:.2}"),
        _ => metric(Some(weight)),
    }
}

/// Every digit, so that a threshold selects the same rows when it is fed back.
pub fn exact(number: f64) -> String {
    format!("{number:?}")
}

//! One element of a list or a Spark ML vector that is written as text.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Cell, parse_number};

/// A Spark ML vector, as Spark writes it to JSON.
#[derive(Deserialize)]
struct Vector<'a> {
    size: Option<usize>,
    indices: Option<Vec<usize>>,
    #[serde(borrow)]
    values: Vec<&'a RawValue>,
}

/// An element of a list that is written as text. Anything else is missing, or a list of none.
pub(super) fn text_element(text: &[u8], index: usize) -> Cell<'_> {
    let list = serde_json::from_slice(text).map(|values| Vector { size: None, indices: None, values });
    let Ok(Vector { size, indices, values }) = list.or_else(|_| serde_json::from_slice(text)) else {
        return if Cell::text(text).is_missing() { Cell::Null } else { printed_element(text, index) };
    };
    let length = size.unwrap_or(values.len());
    let stored = indices.map_or(Some(index), |indices| indices.iter().position(|&stored| stored == index));
    match stored.map(|stored| values.get(stored)) {
        Some(Some(value)) => Cell::text(value.get().trim_matches('"').as_bytes()),
        None if index < length => Cell::F64(0.0),
        _ => Cell::NoElement { index, length },
    }
}

/// A list as Python or NumPy prints it, which is what pandas writes to CSV: `[nan, 0.9]` or `[0.1 0.9]`.
fn printed_element(text: &[u8], index: usize) -> Cell<'_> {
    let inside = text.strip_prefix(b"[").and_then(|text| text.strip_suffix(b"]")).unwrap_or_default();
    let items: Vec<_> = match inside.contains(&b',') {
        true => inside.split(|&byte| byte == b',').map(<[u8]>::trim_ascii).collect(),
        false => inside.split(u8::is_ascii_whitespace).filter(|item| !item.is_empty()).collect(),
    };
    // NumPy puts "..." for the middle of a long array, after which positions mean nothing.
    let is_whole = items.iter().all(|item| parse_number(item).is_some() || Cell::text(item).is_missing());
    let length = if is_whole { items.len() } else { 0 };
    items[..length].get(index).map_or(Cell::NoElement { index, length }, |item| Cell::text(item))
}

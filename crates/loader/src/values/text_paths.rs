//! What a path leads to in a value that is written as text: JSON, a Spark ML vector or a printed list.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Cell, parse_number};
use crate::error::{Fault, quoted};
use crate::json::{parse_object, text_of};
use crate::path::{Step, needs_field};

/// A Spark ML vector, as Spark writes it to JSON.
#[derive(Deserialize)]
struct Vector<'a> {
    size: Option<usize>,
    indices: Option<Vec<usize>>,
    #[serde(borrow)]
    values: Vec<&'a RawValue>,
}

pub(crate) fn text_at<'a>(text: &'a [u8], path: &[Step]) -> Cell<'a> {
    cell_at(Cell::text(text), path)
}

/// Any cell but text is at the end of its path.
pub(super) fn cell_at<'a>(cell: Cell<'a>, path: &[Step]) -> Cell<'a> {
    path.iter().fold(cell, |cell, step| match cell {
        Cell::Text(Cow::Borrowed(text)) => take(text, step),
        Cell::Text(Cow::Owned(text)) => match take(&text, step) {
            Cell::Text(inner) => Cell::Text(inner.into_owned().into()),
            Cell::F64(zero) => Cell::F64(zero),
            Cell::NoElement { index, length } => Cell::NoElement { index, length },
            Cell::Unusable(reason) => Cell::Unusable(reason),
            _ => Cell::Null,
        },
        other => other,
    })
}

/// For a list or an object in the column `name`, where one value is needed.
pub(crate) fn needs_path(name: &str, text: &[u8]) -> Fault {
    match parse_object(text) {
        Ok(members) if serde_json::from_slice::<Vector>(text).is_err() => {
            needs_field(name, &Vec::from_iter(members.into_iter().map(|(key, _)| key)))
        }
        _ => Fault::NeedsIndex(name.to_owned()),
    }
}

fn take<'a>(text: &'a [u8], step: &Step) -> Cell<'a> {
    if let Some(cell) = step.index.and_then(|index| element(text, index)).or_else(|| member(text, &step.name))
    {
        return cell;
    }
    match step.index {
        _ if Cell::text(text).is_missing() => Cell::Null,
        Some(index) => printed_element(text, index),
        None => {
            let (text, name) = (quoted(text), quoted(step.name.as_bytes()));
            Cell::Unusable(
                format!("no column has this whole name, and {text} is no JSON object with a key {name}")
                    .into(),
            )
        }
    }
}

/// `None` unless the text is a JSON array or a vector.
fn element(text: &[u8], index: usize) -> Option<Cell<'_>> {
    let Vector { size, indices, values } = match text.trim_ascii_start().first()? {
        b'[' => Vector { size: None, indices: None, values: serde_json::from_slice(text).ok()? },
        _ => serde_json::from_slice(text).ok()?,
    };
    let length = size.unwrap_or(values.len());
    let stored = indices.map_or(Some(index), |indices| indices.iter().position(|&stored| stored == index));
    Some(match stored.map(|stored| values.get(stored)) {
        Some(Some(value)) => Cell::Text(text_of(value)),
        None if index < length => Cell::F64(0.0),
        _ => Cell::NoElement { index, length },
    })
}

/// `None` unless the text is a JSON object.
fn member<'a>(text: &'a [u8], name: &str) -> Option<Cell<'a>> {
    let object = Some(text).filter(|text| text.trim_ascii_start().starts_with(b"{"))?;
    let mut named = parse_object(object).ok()?.into_iter().filter(|(key, _)| key == name);
    Some(match (named.next(), named.next()) {
        (None, _) => Cell::Null,
        (Some((_, value)), None) => Cell::Text(value),
        _ => Cell::repeated_key(name),
    })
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

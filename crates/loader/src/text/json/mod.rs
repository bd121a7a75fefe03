//! JSON in its three forms, and how they are told apart.

pub(crate) mod array;
mod keys;
pub(crate) mod lines;
pub(crate) mod lists;
mod nesting;

use super::blocks::{self, TextBlocks};
use crate::decode::Projection;
use crate::error::Error;
use crate::json::{JsonMember, parse_object};
use crate::names::Origin;
use crate::values::{Cell, text_at};

const FORMAT: &str = "JSON";

pub(crate) enum JsonForm {
    /// One object a line.
    Lines,
    /// One array of objects.
    Array,
    /// One object, with an array for each column.
    Lists,
}

/// If the text is JSON, `blocks` is left at its first bracket, past any lines of comments.
pub(super) fn identify(projection: Projection, blocks: &mut TextBlocks) -> Result<Option<JsonForm>, Error> {
    let is_comment = |line: &[u8]| matches!(line.trim_ascii_start(), [b'#', ..] | [b'/', b'/', ..]);
    let Some((start, _)) = blocks::lines(blocks.unread()).find(|(_, line)| !is_comment(line)) else {
        return Ok(None);
    };
    let text = blocks.unread()[start..].trim_ascii_start();
    let is_array = match (text[0], text[1..].trim_ascii_start()) {
        (b'[', [b'{', ..] | [b']']) => true,
        (b'[', [b']', rest @ ..]) if rest.trim_ascii().is_empty() => true,
        (b'{', [b'"' | b'}', ..]) => false,
        _ => return Ok(None),
    };
    blocks.skip(blocks.unread().len() - text.len());
    if is_array {
        return Ok(Some(JsonForm::Array));
    }
    match blocks.read_a_line() {
        Err(_) if blocks.is_full() => return Ok(Some(JsonForm::Lists)),
        outcome => outcome?,
    }
    let mut lines = blocks::lines(blocks.unread()).map(|(_, line)| line);
    let first = lines.next().unwrap_or_default();
    let has_lines = match (parse_object(first), lines.next()) {
        (Ok(members), None) => is_row(projection, &members),
        (Ok(_), Some(_)) => true,
        // A broken first row, unless the object goes on below.
        (Err(_), second) => {
            first.trim_ascii_end().ends_with(b"}")
                || !first.trim_ascii_end().ends_with(b"[")
                    && second.is_some_and(|line| parse_object(line).is_ok())
        }
    };
    Ok(Some(if has_lines { JsonForm::Lines } else { JsonForm::Lists }))
}

/// Whether an object has one label, and not a list of them.
fn is_row(projection: Projection, members: &[JsonMember]) -> bool {
    let names = Vec::from_iter(members.iter().map(|(key, _)| key.to_string()));
    let first_value =
        projection.wanted.iter().find_map(|wanted| match wanted.find(&names, projection.part) {
            Ok(Some(Origin::Field { index, path })) => Some((&members[index].1, path)),
            _ => None,
        });
    first_value.is_none_or(|(value, path)| match text_at(value, &path) {
        Cell::Text(text) => !matches!(text.first(), Some(b'[' | b'{')),
        Cell::Unusable(_) => !value.starts_with(b"["),
        _ => true,
    })
}

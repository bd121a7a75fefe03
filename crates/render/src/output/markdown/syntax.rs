//! The lines of Markdown, in which no text can become markup, a link or another cell.

use crate::output::Cell;
use crate::output::text::shortened_to;

/// In columns of a terminal. An escape takes up to 8 bytes for one, and a title must fit in any block's share.
const WIDEST_TITLE: usize = 400;
const WIDEST_PARAGRAPH: usize = 800;
const WIDEST_CELL: usize = 200;

pub(super) fn title(title: &str) -> String {
    format!("### {}\n\n", escaped(title, WIDEST_TITLE))
}

pub(super) fn paragraph(line: &str) -> String {
    format!("{}\n\n", escaped(line, WIDEST_PARAGRAPH))
}

/// Each column is aligned as its cell in the `first` row.
pub(super) fn head(headings: &[Cell], first: &[Cell]) -> String {
    let rule: String = first.iter().map(|cell| if cell.is_text() { "|:--" } else { "|--:" }).collect();
    format!("{}{rule}|\n", row(headings))
}

pub(super) fn row(cells: &[Cell]) -> String {
    let cells = cells.iter().map(|cell| format!("| {} ", escaped(&cell.shown(), WIDEST_CELL)));
    String::from_iter(cells) + "|\n"
}

/// Only markup within a line is escaped: no line starts with a user's text.
fn escaped(text: &str, widest: usize) -> String {
    let text = shortened_to(text, widest);
    let mut escaped = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        let before = &text[..index];
        let after = &text[index + character.len_utf8()..];
        match character {
            '<' => escaped.push_str("&lt;"),
            '&' => escaped.push_str("&amp;"),
            // Mentions and mail addresses are found after escapes are undone. A word joiner hides them.
            '@' => escaped.push_str("@&#8288;"),
            _ if is_markup(before, character, after) => escaped.extend(['\\', character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn is_markup(before: &str, character: char, after: &str) -> bool {
    match character {
        '\\' | '`' | '*' | '[' | ']' | '|' | '~' | '#' | '$' => true,
        '_' => !(before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)),
        // These two would make a bare address a link.
        ':' => after.starts_with("//"),
        '.' => before.ends_with(['w', 'W']),
        _ => false,
    }
}

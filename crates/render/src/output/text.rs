//! Users' text, made safe and short enough for a terminal.

use std::borrow::Cow;

use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

/// A character that drives a terminal, breaks a line or reorders the text after it.
pub(super) fn is_control(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Writes the characters that `is_unsafe` picks as `\n` or `\u{1b}`.
pub(super) fn spelled_out(text: &str, is_unsafe: impl Fn(char) -> bool) -> Cow<'_, str> {
    if !text.chars().any(&is_unsafe) {
        return text.into();
    }
    let spell = |character: char| match is_unsafe(character) {
        true => character.escape_default().to_string(),
        false => character.into(),
    };
    text.chars().map(spell).collect()
}

/// Makes control codes visible, so that a column name or a path cannot drive the terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    spelled_out(text, is_control)
}

/// Cuts out the middle, since long values such as addresses often differ only at one end.
pub fn shortened(text: &str) -> String {
    shortened_to(text, 41)
}

pub(crate) fn shortened_to(text: &str, widest: usize) -> String {
    fn end(characters: impl Iterator<Item = char>, widest: usize) -> Vec<char> {
        let mut width = 0;
        let fits = |character: &char| {
            width += character.width().unwrap_or(0).max(1);
            width <= widest / 2
        };
        characters.take_while(fits).collect()
    }

    let text = printable(text);
    // Marks that combine have no width, however many there are.
    if text.width() <= widest && text.chars().count() <= 2 * widest {
        return text.into_owned();
    }
    end(text.chars(), widest)
        .into_iter()
        .chain(['…'])
        .chain(end(text.chars().rev(), widest).into_iter().rev())
        .collect()
}

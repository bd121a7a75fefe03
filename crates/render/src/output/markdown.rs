//! GitHub-flavoured Markdown, in which no text can become markup, a link or another cell.

use std::io::Write;

use anyhow::Result;

use super::{Block, Cell, Table, printable};

/// A blank line ends each block, so that reports can be appended to one file.
pub(super) fn write(blocks: &[Block], output: &mut impl Write) -> Result<()> {
    for block in blocks {
        match block {
            Block::Title(title) => writeln!(output, "### {}\n", escaped(title))?,
            Block::Lines(lines) => {
                lines.iter().try_for_each(|line| writeln!(output, "{}\n", escaped(line)))?
            }
            Block::Table(table) | Block::List(table) => write_table(table, output)?,
            Block::Pair(left, right) => {
                [left, right].iter().try_for_each(|table| write_table(table, output))?
            }
        }
    }
    Ok(())
}

fn write_table(table: &Table, output: &mut impl Write) -> Result<()> {
    let mut has_rows = false;
    table.for_each_row(|row| {
        if !std::mem::replace(&mut has_rows, true) {
            write_row(&table.headings, output)?;
            let rule: String = row.iter().map(|cell| if cell.is_text() { "|:--" } else { "|--:" }).collect();
            writeln!(output, "{rule}|")?;
        }
        write_row(row, output)
    })?;
    if has_rows {
        writeln!(output)?;
    }
    Ok(())
}

fn write_row(row: &[Cell], output: &mut impl Write) -> Result<()> {
    row.iter().try_for_each(|cell| write!(output, "| {} ", escaped(&cell.shown())))?;
    Ok(writeln!(output, "|")?)
}

/// Only markup within a line is escaped: no line starts with a user's text.
fn escaped(text: &str) -> String {
    let text = printable(text);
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

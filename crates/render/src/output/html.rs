//! A fragment of HTML for a notebook, which brings its own styles.

use std::io::Write;

use anyhow::Result;
use minijinja::HtmlEscape;

use super::{Block, Cell, Table, printable};

pub(super) fn write(blocks: &[Block], output: &mut impl Write) -> Result<()> {
    // Without these classes, a notebook takes the text between two dollar signs for a formula.
    writeln!(output, r#"<div class="tex2jax_ignore mathjax_ignore">"#)?;
    for block in blocks {
        match block {
            Block::Title(title) => writeln!(output, "<h4>{}</h4>", escaped(title))?,
            Block::Lines(lines) => {
                lines.iter().try_for_each(|line| writeln!(output, "<p>{}</p>", escaped(line)))?
            }
            Block::Table(table) | Block::List(table) => write_table(table, output)?,
            Block::Listing(listing) => {
                writeln!(output, "<h4>{}</h4>", escaped(&listing.title))?;
                write_table(&listing.table(), output)?
            }
            Block::Pair(left, right) => {
                [left, right].iter().try_for_each(|table| write_table(table, output))?
            }
        }
    }
    Ok(writeln!(output, "</div>")?)
}

fn write_table(table: &Table, output: &mut impl Write) -> Result<()> {
    let mut has_rows = false;
    table.for_each_row(|row| {
        if !std::mem::replace(&mut has_rows, true) {
            write!(output, "<table>")?;
            write_row("th", &table.headings, row, output)?;
        }
        write_row("td", row, row, output)
    })?;
    if has_rows {
        writeln!(output, "</table>")?;
    }
    Ok(())
}

/// Each cell is aligned as the one in its place in `model`.
fn write_row(tag: &str, row: &[Cell], model: &[Cell], output: &mut impl Write) -> Result<()> {
    write!(output, "<tr>")?;
    for (index, cell) in row.iter().enumerate() {
        let side = if model.get(index).is_some_and(Cell::is_text) { "left" } else { "right" };
        write!(output, r#"<{tag} style="text-align:{side}">{}</{tag}>"#, escaped(&cell.shown()))?;
    }
    Ok(writeln!(output, "</tr>")?)
}

fn escaped(text: &str) -> String {
    HtmlEscape(&printable(text)).to_string()
}

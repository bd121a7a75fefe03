//! Tables in aligned columns: text to the left, numbers to the right.

use std::io::Write;
use std::iter::repeat_n;

use anyhow::Result;
use unicode_width::UnicodeWidthStr;

use super::{Block, Cell, Table, printable};

/// Two tables that would be wider than this are stacked.
const WIDEST_PAIR: usize = 100;
const BETWEEN_TABLES: usize = 6;
const BETWEEN_COLUMNS: usize = 2;

pub(super) fn write(blocks: &[Block], output: &mut impl Write) -> Result<()> {
    let mut is_first = true;
    for block in blocks {
        let mut needs_gap = !is_first;
        for_each_line(block, &mut |line| {
            let gap = if std::mem::take(&mut needs_gap) { "\n" } else { "" };
            is_first = false;
            Ok(writeln!(output, "{gap}{line}")?)
        })?;
    }
    Ok(())
}

fn for_each_line(block: &Block, put: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
    let lines = match block {
        Block::Table(table) => return lay_out(table, put),
        Block::Listing(listing) => {
            put(&printable(&listing.title))?;
            put("")?;
            return lay_out(&listing.table(), put);
        }
        Block::Title(title) => vec![title.clone()],
        Block::Lines(lines) => lines.clone(),
        Block::Pair(left, right) => {
            let left = lines(left)?;
            let right = lines(right)?;
            side_by_side(&left, &right).unwrap_or_else(|| [left, vec![String::new()], right].concat())
        }
        Block::List(table) => {
            let lines: Vec<_> = lines(table)?.into_iter().skip(1).collect();
            let (left, right) = lines.split_at(lines.len().div_ceil(2));
            side_by_side(left, right).unwrap_or(lines)
        }
    };
    lines.iter().try_for_each(|line| put(&printable(line)))
}

fn lines(table: &Table) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    lay_out(table, &mut |line| {
        lines.push(line.to_owned());
        Ok(())
    })?;
    Ok(lines)
}

fn side_by_side(left: &[String], right: &[String]) -> Option<Vec<String>> {
    let [left_width, right_width] =
        [left, right].map(|lines| lines.iter().map(|line| line.width()).max().unwrap_or(0));
    let join = |index| {
        let [left, right] = [left, right].map(|lines| lines.get(index).map_or("", String::as_str));
        let gap = " ".repeat(left_width + BETWEEN_TABLES - left.width());
        [left, &gap, right].concat().trim_end().to_owned()
    };
    (left_width + BETWEEN_TABLES + right_width <= WIDEST_PAIR)
        .then(|| (0..left.len().max(right.len())).map(join).collect())
}

/// Goes through the rows twice, first to measure them, so that none has to be kept.
fn lay_out(table: &Table, put: &mut dyn FnMut(&str) -> Result<()>) -> Result<()> {
    let mut columns: Vec<ColumnLayout> = Vec::new();
    table.for_each_row(|row| {
        if columns.is_empty() {
            columns = table.headings.iter().zip(row).enumerate().map(ColumnLayout::new).collect();
        }
        columns.iter_mut().zip(row).for_each(|(column, cell)| column.widen_for(cell));
        Ok(())
    })?;
    if columns.is_empty() {
        return Ok(());
    }
    let mut line = String::new();
    let mut put_row = |row: &[Cell], is_heading| {
        line.clear();
        columns.iter().zip(row).for_each(|(column, cell)| column.append(cell, is_heading, &mut line));
        put(line.trim_end())
    };
    put_row(&table.headings, true)?;
    table.for_each_row(|row| put_row(row, false))
}

struct ColumnLayout {
    width: usize,
    is_left: bool,
    /// The names of rows are set in under their heading.
    indent: usize,
}

impl ColumnLayout {
    fn new((index, (heading, first)): (usize, (&Cell, &Cell))) -> Self {
        let is_left = first.is_text();
        Self { width: heading.shown().width(), is_left, indent: if index == 0 && is_left { 2 } else { 0 } }
    }

    fn widen_for(&mut self, cell: &Cell) {
        self.width = self.width.max(self.indent + cell.shown().width());
    }

    fn append(&self, cell: &Cell, is_heading: bool, line: &mut String) {
        let text = cell.shown();
        let room = self.width - text.width();
        let before = match (self.is_left, is_heading) {
            (true, true) => 0,
            (true, false) => self.indent,
            (false, _) => room,
        };
        line.extend(repeat_n(' ', before));
        line.push_str(&text);
        line.extend(repeat_n(' ', room - before + BETWEEN_COLUMNS));
    }
}

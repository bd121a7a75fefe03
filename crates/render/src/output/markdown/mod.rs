//! GitHub-flavoured Markdown that fits in a comment on a pull request. It counts whatever it leaves out.
//!
//! The room goes first to the blocks about whole populations, then to failed slices, and then to the other slices.

mod folded;
mod syntax;

use std::io::Write;

use anyhow::Result;

use self::folded::FoldedListing;
use super::{Block, Table, numbers};

/// GitHub refuses a comment of over 65,536 characters, and a job may add words of its own.
const MOST_BYTES: usize = 59_000;
/// Where not everything fits, the other blocks leave this much to slices.
const KEPT_FOR_SLICES: usize = 24_000;
/// Less room than this would show too little of a table.
const LEAST_SHARE: usize = 4_000;
/// The longest line that counts what a block leaves out.
const COUNT_BYTES: usize = 80;

/// A blank line ends each block, so that reports can be appended to one file.
pub(super) fn write(blocks: &[Block], output: &mut impl Write) -> Result<()> {
    let has_slices = blocks.iter().any(|block| matches!(block, Block::Listing(_)));
    let room = MOST_BYTES - if has_slices { KEPT_FOR_SLICES } else { 0 };
    let (mut texts, is_whole) = plain_blocks(blocks, room, 1)?;
    if !is_whole {
        // One long table must not crowd out all that follow it.
        texts = plain_blocks(blocks, room, 4)?.0;
    }
    let mut room = MOST_BYTES - texts.iter().flatten().map(String::len).sum::<usize>();

    let mut listings = Vec::from_iter(blocks.iter().enumerate().filter_map(|(place, block)| match block {
        Block::Listing(listing) => Some((place, FoldedListing::new(listing))),
        _ => None,
    }));
    for only_failed in [true, false] {
        // Short ones go first, so that what they leave of their shares goes to the others.
        listings.sort_by_key(|(_, listing)| listing.lines_wanted(only_failed));
        let count = listings.len();
        for (done, (_, listing)) in listings.iter_mut().enumerate() {
            let share = (room / (count - done)).max(LEAST_SHARE).min(room);
            room -= listing.grow(only_failed, share);
        }
    }
    listings.iter().for_each(|(place, listing)| texts[*place] = listing.text());

    texts.iter().flatten().try_for_each(|text| output.write_all(text.as_bytes()))?;
    let is_table = |block: &Block| !matches!(block, Block::Title(_) | Block::Lines(_));
    if texts.contains(&None) {
        let left_out = blocks.iter().zip(&texts).filter(|(block, text)| text.is_none() && is_table(block));
        let tables = numbers::counted(left_out.count() as u64, "more table");
        writeln!(output, "Left out for length: {tables}, with any notes. JSON and CSV have everything.\n")?;
    }
    Ok(())
}

/// The text of each block that fits, but for listings, and whether none was cut. Each may take `1 / parts` of the room
/// that is left.
fn plain_blocks(blocks: &[Block], mut room: usize, parts: usize) -> Result<(Vec<Option<String>>, bool)> {
    let mut texts = vec![None; blocks.len()];
    let mut is_whole = true;
    for (place, block) in blocks.iter().enumerate() {
        // Nothing follows a block that is left out, since a table would then stand under another's title.
        if room < LEAST_SHARE {
            return Ok((texts, false));
        }
        let share = (room / parts.min(blocks.len() - place)).max(LEAST_SHARE);
        let mut piece = BlockText { text: String::new(), room: share - 2 * COUNT_BYTES, left_out: 0 };
        match block {
            Block::Listing(_) => continue,
            Block::Title(title) => piece.push(&syntax::title(title)),
            Block::Lines(lines) => lines.iter().for_each(|line| piece.push(&syntax::paragraph(line))),
            Block::Table(table) | Block::List(table) => piece.push_table(table)?,
            Block::Pair(left, right) => [left, right].iter().try_for_each(|table| piece.push_table(table))?,
        }
        if piece.left_out > 0 {
            is_whole = false;
            piece.text +=
                &format!("Left out for length: {}.\n\n", numbers::counted(piece.left_out, "more line"));
        }
        room -= piece.text.len();
        texts[place] = Some(piece.text);
    }
    Ok((texts, is_whole))
}

/// The lines of one block, up to the first that does not fit.
struct BlockText {
    text: String,
    room: usize,
    left_out: u64,
}

impl BlockText {
    fn push(&mut self, line: &str) {
        match self.left_out == 0 && self.text.len() + line.len() <= self.room {
            true => self.text += line,
            false => self.left_out += 1,
        }
    }

    fn push_table(&mut self, table: &Table) -> Result<()> {
        let start = self.text.len();
        table.for_each_row(|row| {
            match (self.left_out, self.text.len() == start) {
                (0, true) => self.push(&(syntax::head(&table.headings, row) + &syntax::row(row))),
                (0, false) => self.push(&syntax::row(row)),
                _ => self.left_out += 1,
            }
            Ok(())
        })?;
        if self.text.len() > start {
            self.text.push('\n');
        }
        Ok(())
    }
}

//! Cuts a stream of text into blocks that end where a record does, and knows each block's first line.

use std::io::{Cursor, Read};

use memchr::{memchr_iter, memchr2, memrchr2};

use crate::error::{Error, Fault, Place};
use crate::source::Stream;

pub const TEXT_BLOCK_BYTES: usize = 1 << 20;
pub(super) const MAX_LINE_BYTES: usize = 64 << 20;

pub(crate) struct TextBlock {
    pub(super) bytes: Vec<u8>,
    first_line: u64,
    line_end: u8,
}

impl TextBlock {
    pub(super) fn place(&self, offset: usize) -> Place {
        Place::Line(self.first_line + count_lines(&self.bytes[..offset], self.line_end))
    }
}

pub(crate) struct TextBlocks<'a> {
    stream: Stream<'a>,
    unread: Vec<u8>,
    is_at_end: bool,
    line: u64,
    /// Any line break ends a record, but lines are numbered by the kind that comes first.
    line_end: u8,
}

impl<'a> TextBlocks<'a> {
    pub(super) fn new(stream: Stream<'a>) -> Result<Self, Error> {
        let mut blocks = Self { stream, unread: Vec::new(), is_at_end: false, line: 1, line_end: b'\n' };
        while !blocks.is_at_end && blocks.unread.trim_ascii_start().is_empty() {
            blocks.read_more()?;
        }
        blocks.learn_line_end();
        Ok(blocks)
    }

    fn learn_line_end(&mut self) {
        if let Some(first) = memchr2(b'\r', b'\n', &self.unread).filter(|_| self.line == 1) {
            let has_line_feed = self.unread[first..].iter().take(3).any(|&byte| byte == b'\n');
            self.line_end = if has_line_feed { b'\n' } else { b'\r' };
        }
    }

    /// Reads on until there is a whole line that is not blank, or the text ends.
    pub(super) fn read_a_line(&mut self) -> Result<(), Error> {
        while !self.is_at_end && after_last_line(self.unread.trim_ascii_start()).is_none() {
            self.read_more()?;
        }
        self.learn_line_end();
        Ok(())
    }

    /// What has been read from the stream, and not yet taken.
    pub(super) fn unread(&self) -> &[u8] {
        &self.unread
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.is_at_end
    }

    /// Whether no more can be read until some is taken.
    pub(super) fn is_full(&self) -> bool {
        self.unread.len() > MAX_LINE_BYTES
    }

    pub(super) fn into_reader(self) -> impl Read + 'a {
        Cursor::new(self.unread).chain(self.stream)
    }

    /// The whole lines at the start of the text: about a block of them, or all that there are.
    pub(super) fn start(&self) -> &[u8] {
        let whole = after_last_line(&self.unread).filter(|_| !self.is_at_end);
        &self.unread[..whole.unwrap_or(self.unread.len())]
    }

    pub(super) fn line_at(&self, offset: usize) -> u64 {
        self.line + count_lines(&self.unread[..offset], self.line_end)
    }

    pub(super) fn skip(&mut self, bytes: usize) {
        self.line = self.line_at(bytes);
        self.unread.drain(..bytes);
    }

    /// Each block with its first line. `cut` finds the end of the last whole record in some text.
    pub(super) fn split(
        mut self,
        cut: impl Fn(&[u8]) -> Option<usize>,
    ) -> impl Iterator<Item = (u64, Result<TextBlock, Error>)> {
        // Saying so spares a small file the cost of going parallel.
        let most = if self.is_at_end { 1 } else { usize::MAX };
        std::iter::from_fn(move || Some((self.line, self.next_block(&cut).transpose()?))).take(most)
    }

    fn next_block(&mut self, cut: impl Fn(&[u8]) -> Option<usize>) -> Result<Option<TextBlock>, Error> {
        let end = loop {
            match (self.is_at_end, self.unread.len()) {
                (true, 0) => return Ok(None),
                (true, all) => break all,
                (false, _) => match cut(&self.unread) {
                    // The line feed that may follow would start the next block with a blank line.
                    Some(end) if self.unread[end - 1..] != *b"\r" => break end,
                    Some(end) if let Some(earlier) = cut(&self.unread[..end - 1]) => break earlier,
                    _ => self.read_more()?,
                },
            }
        };
        Ok(Some(self.take(end)))
    }

    pub(super) fn take(&mut self, end: usize) -> TextBlock {
        let first_line = self.line;
        self.line = self.line_at(end);
        let rest = self.unread.split_off(end);
        TextBlock { bytes: std::mem::replace(&mut self.unread, rest), first_line, line_end: self.line_end }
    }

    /// Doubles a long line's buffer, so that searching it again and again stays linear.
    pub(super) fn read_more(&mut self) -> Result<(), Error> {
        let room = (MAX_LINE_BYTES + 1).saturating_sub(self.unread.len());
        if room == 0 {
            return Err(Fault::LongLine.at(Place::Line(self.line)));
        }
        let wanted = self.unread.len().max(TEXT_BLOCK_BYTES).min(room);
        self.unread.reserve_exact(wanted);
        self.is_at_end = (&mut self.stream).take(wanted as u64).read_to_end(&mut self.unread)? < wanted;
        Ok(())
    }
}

pub(super) fn after_last_line(text: &[u8]) -> Option<usize> {
    memrchr2(b'\n', b'\r', text).map(|end| end + 1)
}

/// The lines that are not blank, each with its offset.
pub(super) fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut start = 0;
    let ends = memchr::memchr2_iter(b'\n', b'\r', text).chain([text.len()]);
    let all = ends.map(move |end| (start, &text[std::mem::replace(&mut start, end + 1)..end]));
    all.filter(|(_, line)| !line.trim_ascii().is_empty())
}

fn count_lines(text: &[u8], line_end: u8) -> u64 {
    memchr_iter(line_end, text).count() as u64
}

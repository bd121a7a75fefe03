//! A table of slices in Markdown: the failed ones first, a few in view, and the rest folded as far as there is room.

use super::syntax;
use crate::output::{Cell, Listing, numbers};

/// A table of up to this many lines is not folded. A longer one shows this many if they failed, and otherwise half.
const MOST_IN_VIEW: usize = 20;
/// The tags of a fold, and the lines that count slices.
const FRAME_BYTES: usize = 250;

pub(super) struct FoldedListing<'a> {
    listing: &'a Listing<'a>,
    /// The places of the slices that failed, in order.
    failed: Vec<usize>,
    /// The title and the table's head, once there is room for them.
    opening: Option<(String, String)>,
    rows: Vec<String>,
}

impl<'a> FoldedListing<'a> {
    pub(super) fn new(listing: &'a Listing<'a>) -> Self {
        let failed = (0..listing.len).filter(|&place| (listing.has_failed)(place)).collect();
        Self { listing, failed, opening: None, rows: Vec::new() }
    }

    pub(super) fn lines_wanted(&self, only_failed: bool) -> usize {
        (if only_failed { self.failed.len() } else { self.listing.len }) - self.rows.len()
    }

    /// Takes more lines, and returns how many bytes of `room` that used.
    pub(super) fn grow(&mut self, only_failed: bool, room: usize) -> usize {
        let others = (0..self.listing.len).filter(|place| self.failed.binary_search(place).is_err());
        let places = self.failed.iter().copied().chain(others);
        let mut used = 0;
        for place in places.skip(self.rows.len()).take(self.lines_wanted(only_failed)) {
            let (headings, cells): (Vec<_>, Vec<_>) =
                (self.listing.line)(place).into_iter().map(|(name, cell)| (Cell::Text(name), cell)).unzip();
            let row = syntax::row(&cells);
            let opening = self.opening.is_none().then(|| (self.title(), syntax::head(&headings, &cells)));
            let frame =
                opening.as_ref().map_or(0, |(title, head)| title.len() + 2 * head.len() + FRAME_BYTES);
            if used + frame + row.len() > room {
                break;
            }
            used += frame + row.len();
            self.opening = self.opening.take().or(opening);
            self.rows.push(row);
        }
        used
    }

    fn title(&self) -> String {
        let order = if self.failed.is_empty() { "" } else { "; failed slices first" };
        syntax::title(&format!("{}{order}", self.listing.title))
    }

    /// `None` if there was no room for one line.
    pub(super) fn text(&self) -> Option<String> {
        let (title, head) = self.opening.as_ref()?;
        let in_view = match self.rows.len() {
            few @ ..=MOST_IN_VIEW => few,
            _ => self.failed.len().clamp(MOST_IN_VIEW / 2, MOST_IN_VIEW),
        };
        let (shown, folded) = self.rows.split_at(in_view);
        let mut text = format!("{title}{head}{}\n", shown.concat());
        if !folded.is_empty() {
            let summary = self.count(in_view, self.rows.len());
            text += &format!(
                "<details><summary>{summary}</summary>\n\n{head}{}\n</details>\n\n",
                folded.concat()
            );
        }
        if self.rows.len() < self.listing.len {
            text += &format!("Left out for length: {}.\n\n", self.count(self.rows.len(), self.listing.len));
        }
        Some(text)
    }

    /// Counts the slices from line `start` up to `end`, in words.
    fn count(&self, start: usize, end: usize) -> String {
        let slices = numbers::counted((end - start) as u64, "more slice");
        match self.failed.len().clamp(start, end) - start {
            0 => slices,
            failed => format!("{slices}, of which {} failed", numbers::count(failed as u64)),
        }
    }
}

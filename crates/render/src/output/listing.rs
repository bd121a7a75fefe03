//! A titled table with a line for each slice, of which a format may show only some.

use super::{Record, Table};

/// Lines are made when they are asked for, by their place.
pub struct Listing<'a> {
    pub title: String,
    pub len: usize,
    /// The lines all have the same headings.
    pub line: Box<dyn Fn(usize) -> Record + 'a>,
    pub has_failed: Box<dyn Fn(usize) -> bool + 'a>,
}

impl Listing<'_> {
    /// With every line, in order.
    pub(super) fn table(&self) -> Table<'_> {
        let first = if self.len > 0 { (self.line)(0) } else { Record::new() };
        Table::streamed(first.names(), |visit| {
            (0..self.len).try_for_each(|place| visit(&(self.line)(place).into_cells()))
        })
    }
}

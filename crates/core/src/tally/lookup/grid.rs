//! The rarer class of a weighted float32 page, as a weight for each key. It takes no sort to make.

use super::{Outranked, TERMS};
use crate::key::{self, PAGE_KEYS};
use crate::sum::Sum;
use crate::tally::group::Keyed;
use crate::tally::narrow::zeroed;
use crate::tally::runs::Visitor;

pub(in crate::tally) struct Grid {
    /// All zero between ranges.
    cells: Box<[Sum; PAGE_KEYS]>,
    /// For each cell, twice the weight of those before it and once its own.
    twice_outranked: Box<[f64; PAGE_KEYS]>,
    /// Positives are rightly ordered against what is below them, so their cells descend.
    flip: u16,
}

impl Default for Grid {
    fn default() -> Self {
        Self { cells: zeroed(), twice_outranked: zeroed(), flip: 0 }
    }
}

impl Grid {
    /// `visit` passes it the rows of the rarer class, in which a unit of weight counts for `rate`.
    #[inline(always)]
    pub(super) fn fill<E>(
        &mut self,
        positive: bool,
        rate: f64,
        visit: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        self.flip = if positive { u16::MAX } else { 0 };
        visit(self)?;
        let mut before = Sum::default();
        for (terms, cells) in self.twice_outranked.chunks_mut(TERMS).zip(self.cells.chunks_mut(TERMS)) {
            let earlier = before.value();
            let mut within = 0.0;
            for (term, cell) in terms.iter_mut().zip(cells) {
                let own = std::mem::take(cell).value();
                *term = (2.0 * (earlier + within) + own) * rate;
                within += own;
            }
            before += within;
        }
        Ok(())
    }

    #[inline(always)]
    fn cells_of<E: Keyed>(&self, entries: &[E]) -> [u16; TERMS] {
        let mut cells = [0; TERMS];
        for (cell, entry) in cells.iter_mut().zip(entries) {
            *cell = key::split(key::narrow(key::round_to_narrow(entry.score()))).1 ^ self.flip;
        }
        cells
    }
}

impl Outranked for Grid {
    #[inline(always)]
    fn twice_for_each<E: Keyed>(&self, entries: &[E]) -> [f64; TERMS] {
        let mut terms = [0.0; TERMS];
        for (term, cell) in terms.iter_mut().zip(self.cells_of(entries)) {
            *term = self.twice_outranked[usize::from(cell)];
        }
        terms
    }
}

impl Visitor for Grid {
    #[inline(always)]
    fn visit<E: Keyed>(&mut self, entries: &[E]) {
        for entries in entries.chunks(TERMS) {
            for (entry, cell) in entries.iter().zip(self.cells_of(entries)) {
                self.cells[usize::from(cell)] += entry.as_group().weight;
            }
        }
    }
}

//! Sorts the weighted rows of a float32 page by summing their weights at each of its keys.

use foldhash::HashMap;

use super::group::{Group, GroupSum, Keyed};
use super::narrow::{NarrowRows, zeroed};
use super::occupancy::Occupancy;
use super::runs::Visitor;
use crate::Block;
use crate::block::BlockSums;
use crate::key::{self, PAGE_KEYS};
use crate::tuning::BLOCK;

type WeightsByKey = Box<[f64; PAGE_KEYS]>;

/// It is empty between pages. Each pair has the negative class, then the positive.
pub(super) struct WeightTable {
    /// How many terms each cell has. It adds them plainly, so it is moved to `full` before it can lose 8 bits.
    terms: Occupancy,
    weights: [WeightsByKey; 2],
    squares: [WeightsByKey; 2],
    full: HashMap<(u16, usize), GroupSum>,
    has_rows: bool,
}

impl Default for WeightTable {
    fn default() -> Self {
        Self {
            terms: Occupancy::default(),
            weights: [zeroed(), zeroed()],
            squares: [zeroed(), zeroed()],
            full: HashMap::default(),
            has_rows: false,
        }
    }
}

/// Adds the rows of one class to a table.
pub(super) struct TableWriter<'a> {
    table: &'a mut WeightTable,
    class: usize,
    sums: BlockSums,
    /// It met a score that is no float32, and has taken no rows since.
    pub(super) has_refused: bool,
}

impl WeightTable {
    pub(super) fn writer(&mut self, positive: bool, sums: BlockSums) -> TableWriter<'_> {
        TableWriter { table: self, class: positive.into(), sums, has_refused: false }
    }

    #[inline(always)]
    pub(super) fn finish_adding(&mut self) {
        for ((offset, class), sum) in self.full.drain() {
            self.weights[class][usize::from(offset)] += sum.value().weight;
            self.squares[class][usize::from(offset)] += sum.value().squares;
        }
        self.terms.scan();
    }

    /// Empties it of a page that turned out to have float64 scores.
    pub(super) fn discard(&mut self) {
        if self.has_rows {
            *self = Self::default();
        }
    }

    /// Gives `block` the highest keys that are not yet `taken`. If there are none it says so, and is empty.
    #[inline(always)]
    pub(super) fn fill(&mut self, page: u16, sums: BlockSums, taken: &mut usize, block: &mut Block) -> bool {
        let Some(offsets) = self.terms.offsets()[*taken..].chunks(BLOCK).next() else {
            self.terms.clear();
            self.has_rows = false;
            return false;
        };
        *taken += offsets.len();
        for (score, &offset) in block.scores.iter_mut().zip(offsets) {
            *score = key::narrow_score(key::join(page, offset)).into();
        }
        take_cells(&mut self.weights[0], offsets, &mut block.negative);
        take_cells(&mut self.weights[1], offsets, &mut block.positive);
        if sums == BlockSums::WeightsAndSquares {
            take_cells(&mut self.squares[0], offsets, &mut block.squares[0]);
            take_cells(&mut self.squares[1], offsets, &mut block.squares[1]);
        }
        block.complete(offsets.len());
        true
    }
}

#[inline(always)]
fn take_cells(cells: &mut [f64; PAGE_KEYS], offsets: &[u16], lane: &mut [f64]) {
    for (value, &offset) in lane.iter_mut().zip(offsets) {
        *value = cells[usize::from(offset)];
    }
    // The offsets descend. Where they are close, one fill is quicker than a store for each.
    match *offsets {
        [highest, .., lowest] if usize::from(highest - lowest) < 4 * offsets.len() => {
            cells[lowest.into()..=highest.into()].fill(0.0);
        }
        _ => offsets.iter().for_each(|&offset| cells[usize::from(offset)] = 0.0),
    }
}

impl TableWriter<'_> {
    /// Takes rows that each have this weight.
    #[inline(always)]
    pub(super) fn add_narrow(&mut self, piece: NarrowRows, weight: f64) {
        match piece {
            NarrowRows::List(offsets) => {
                self.add(offsets.iter().map(|&offset| (offset, Group::repeated(0, 1, weight))));
            }
            NarrowRows::Table(counts) => {
                let counted = (0..=u16::MAX).zip(counts).filter(|&(_, &rows)| rows > 0);
                self.add(counted.map(|(offset, &rows)| (offset, Group::repeated(0, rows.into(), weight))));
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, rows: impl Iterator<Item = (u16, Group)>) {
        let WeightTable { terms, weights, squares, full, has_rows } = self.table;
        *has_rows = true;
        let class = self.class;
        let (terms, weights, squares) =
            (&mut *terms.bytes[class], &mut *weights[class], &mut *squares[class]);
        let wants_squares = self.sums == BlockSums::WeightsAndSquares;
        for (offset, rows) in rows {
            let cell = usize::from(offset);
            if terms[cell] == u8::MAX {
                move_to_full(full, (offset, class), &mut weights[cell], &mut squares[cell]);
                terms[cell] = 0;
            }
            terms[cell] += 1;
            weights[cell] += rows.weight;
            if wants_squares {
                squares[cell] += rows.squares;
            }
        }
    }
}

#[cold]
#[inline(never)]
fn move_to_full(
    full: &mut HashMap<(u16, usize), GroupSum>,
    cell: (u16, usize),
    weight: &mut f64,
    squares: &mut f64,
) {
    let sums = Group { weight: std::mem::take(weight), squares: std::mem::take(squares), ..Group::default() };
    full.entry(cell).or_default().add(sums);
}

impl Visitor for TableWriter<'_> {
    #[inline(always)]
    fn visit<E: Keyed>(&mut self, entries: &[E]) {
        for entries in entries.chunks(BLOCK) {
            let mut offsets = [0; BLOCK];
            for (offset, entry) in offsets.iter_mut().zip(entries) {
                let narrow = key::round_to_narrow(entry.score());
                self.has_refused |= f64::from(narrow) != entry.score();
                *offset = key::split(key::narrow(narrow)).1;
            }
            if self.has_refused {
                return;
            }
            self.add(offsets.iter().zip(entries).map(|(&offset, entry)| (offset, entry.as_group())));
        }
    }

    fn is_done(&self) -> bool {
        self.has_refused
    }
}

//! All the rows of a search, to be gone through a block at a time.

use bineval_core::memory::Consumer;
use bineval_core::segments::{KeptSegmentRows, Rule, Segment, SegmentRows, TableShape, Weighting, gather};
use bineval_cpu::Isa;
use bineval_model::Error;
use rayon::prelude::*;

use super::by_cluster::{PIECE_ROWS, grouped};
use super::factors::Factors;
use super::store::Piece;
use crate::aggregator::Setup;

/// A table takes a whole block at a time, which must have many rows for each cell to repay bringing it into cache.
const MOST_PIECES_IN_A_BLOCK: usize = 16;

pub(super) struct Population<'a> {
    pub(super) factors: &'a Factors,
    pub(super) rule: Rule,
    pub(super) setup: &'a Setup,
    pub(super) kept_rows: usize,
    pieces: &'a [Piece],
    /// With clusters, the same rows with those of each together.
    by_cluster: Option<Vec<KeptSegmentRows>>,
    /// Sampling weights are divided by the largest, so that their squares stay in range.
    unit_weight: f64,
    most_segments: usize,
}

/// The rows of one segment that are in none of some others.
#[derive(Clone, Copy)]
pub(super) struct Selection<'a> {
    pub(super) inside: Segment,
    pub(super) outside: &'a [Segment],
}

impl Selection<'_> {
    pub(super) const ALL: Selection<'static> = Selection { inside: Segment::WHOLE, outside: &[] };

    /// `None` for all of them. `levels` has, for each factor, the level of each row.
    fn rows_in(self, levels: &[Vec<u32>]) -> Option<Vec<usize>> {
        if self.inside == Segment::WHOLE && self.outside.is_empty() {
            return None;
        }
        let mut rows = self.inside.rows_in(self.inside.factors.map(|factor| &levels[factor][..]));
        rows.retain(|&row| !self.outside.iter().any(|segment| segment.has_row(levels, row)));
        Some(rows)
    }
}

impl<'a> Population<'a> {
    /// `rows` counts each trial.
    pub(super) fn new(
        pieces: &'a [Piece],
        factors: &'a Factors,
        rows: u64,
        rule: Rule,
        setup: &'a Setup,
    ) -> Result<Self, Error> {
        let largest = pieces.iter().map(|piece| piece.largest_weight).fold(0.0, f64::max);
        let unit_weight =
            if rule.form.weighting == Weighting::Sampling && largest > 0.0 { largest } else { 1.0 };
        let kept_rows: usize = pieces.iter().map(|piece| piece.scores.rows()).sum();
        let most_segments = kept_rows.min(usize::try_from(rows / rule.least_rows()).unwrap_or(usize::MAX));
        let mut population =
            Self { factors, rule, setup, kept_rows, pieces, by_cluster: None, unit_weight, most_segments };
        if rule.form.has_clusters {
            let keep = |piece: &Piece| -> Result<KeptSegmentRows, Error> {
                Ok(KeptSegmentRows::new(
                    population.read(piece, Selection::ALL, |_| true)?,
                    &setup.runtime.memory,
                )?)
            };
            let kept = pieces.par_iter().map(keep).collect::<Result<Vec<_>, Error>>()?;
            let by_cluster = grouped(kept, population.row_bytes(), 0, setup)?;
            population.by_cluster = Some(by_cluster);
        }
        Ok(population)
    }

    pub(super) fn table_shape(&self, factors: [usize; 2]) -> TableShape {
        TableShape {
            factors,
            levels: factors.map(|factor| self.factors.level_count(factor)),
            form: self.rule.form,
            least_rows: self.rule.least_rows(),
            most_segments: self.most_segments,
        }
    }

    /// Blocks come in one order, in which the rows of a cluster are together. They may lack the levels of a factor that
    /// is in none of `pairs`.
    pub(super) fn for_each_block(
        &self,
        selection: Selection,
        pairs: &[[usize; 2]],
        mut visit: impl FnMut(&[SegmentRows]),
    ) -> Result<(), Error> {
        let (pool, piece_bytes) = (&self.setup.runtime.memory, PIECE_ROWS * self.row_bytes());
        let in_a_block = (pool.limit() / 16 / piece_bytes).clamp(1, MOST_PIECES_IN_A_BLOCK);
        let count = self.by_cluster.as_ref().map_or(self.pieces.len(), Vec::len);
        let _block = pool.reserve(Consumer::Unspillable, in_a_block.min(count) * piece_bytes);
        let mut is_needed = vec![false; self.factors.count()];
        let of_selection = selection.outside.iter().flat_map(|segment| segment.factors);
        for factor in of_selection.chain(selection.inside.factors).chain(pairs.concat()) {
            is_needed[factor] = true;
        }
        let read = |place: usize| -> Result<SegmentRows, Error> {
            let Some(pieces) = &self.by_cluster else {
                return self.read(&self.pieces[place], selection, |factor| is_needed[factor]);
            };
            let rows = pieces[place].read()?;
            let chosen = selection.rows_in(&rows.levels).map(|chosen| rows.gathered(&chosen));
            Ok(chosen.unwrap_or(rows))
        };
        for start in (0..count).step_by(in_a_block) {
            self.setup.cancellation.check()?;
            let places = start..count.min(start + in_a_block);
            let block = places.into_par_iter().map(&read).collect::<Result<Vec<_>, Error>>()?;
            visit(&block);
        }
        Ok(())
    }

    /// A gap with its label, what it adds to a joint table, and a level for each factor. A weight and a cluster, which rule
    /// joint tables out, take less.
    fn row_bytes(&self) -> usize {
        16 + 32 + 4 * self.factors.count()
    }

    fn read(
        &self,
        piece: &Piece,
        selection: Selection,
        is_needed: impl Fn(usize) -> bool,
    ) -> Result<SegmentRows, Error> {
        self.setup.cancellation.check()?;
        let levels = (0..self.factors.count()).map(|factor| {
            if is_needed(factor) { self.factors.levels(piece, factor) } else { Ok(Vec::new()) }
        });
        let mut levels = levels.collect::<Result<Vec<_>, Error>>()?;
        let chosen = selection.rows_in(&levels);
        if let Some(rows) = &chosen {
            levels.iter_mut().for_each(|all| *all = gather(all, rows));
        }
        let job = &self.setup.job;
        piece.with_rows(chosen.as_deref(), job, |batches, clusters| {
            Ok(Isa::best().run(
                #[inline(always)]
                || SegmentRows::new(batches, clusters, levels, self.unit_weight, &job.settings),
            ))
        })
    }
}

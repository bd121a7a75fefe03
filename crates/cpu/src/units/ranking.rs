//! The ranks of kept rows under one model.
//!
//! Where one table of the whole tally is small, each row looks itself up. Otherwise each chunk's scores are queued by
//! their stretch of the tally, each stretch in turn answers its queues, and a chunk then takes its answers in the order
//! in which it asked. So a row never moves, and carries nothing.

use std::ops::Range;

use bineval_core::fold::Plan;
use bineval_core::memory::{MemoryPool, Spillable};
use bineval_core::shuffle::PIECE_BYTES;
use bineval_core::tally::{ScoreRange, Stretches, TallyView};
use bineval_core::units::{RangeRanks, RankTable, Ranks};
use bineval_core::{Batch, Error, Scores};
use rayon::prelude::*;

use crate::{Evaluator, Workspace};

/// The answers of a stretch are stored about this many at a time.
const PAGE_RANKS: usize = 16 * PIECE_BYTES / size_of::<Ranks>();

/// The scores of one chunk, by stretch and then by class.
pub(super) struct Queues {
    scores: Spillable<f64>,
    /// Where each queue starts, and where the last one ends.
    edges: Vec<u32>,
}

/// The ranks of one stretch, for each chunk.
pub(super) struct StretchRanks {
    pages: Vec<Spillable<Ranks>>,
    /// For each chunk, its page and where it starts there.
    places: Vec<(u32, u32)>,
    /// For each class, what the stretches below add to a term of average precision.
    lower_slopes: [f64; 2],
}

impl Evaluator<'_> {
    /// On all threads, unless the tally is flat.
    pub fn rank_table(&self, plan: &Plan, view: &TallyView) -> Result<RankTable, Error> {
        let ranges = self.map_ranges(&view.ranges, |index, range| self.range_ranks(plan, index, range))?;
        Ok(RankTable::new(plan, ranges, view.ranges.len()))
    }

    pub fn look_up(&self, table: &RankTable, labels: &[bool], scores: Scores, ranks: &mut Vec<Ranks>) {
        ranks.reserve(labels.len());
        self.isa.run(
            #[inline(always)]
            || table.look_up(labels, scores, ranks),
        );
    }

    /// One for each stretch.
    pub(super) fn answer(
        &self,
        queues: &[Queues],
        stretches: &Stretches,
        (plan, view): (&Plan, &TallyView),
        workspace: &Workspace,
    ) -> Result<Vec<StretchRanks>, Error> {
        let of_stretch = |stretch: usize| {
            workspace.cancellation.check()?;
            let indexes = stretches.ranges_of(stretch);
            let ranges = indexes.clone().map(|index| self.range_ranks(plan, index, &view.ranges[index]));
            let table = RankTable::new(plan, ranges.collect::<Result<_, _>>()?, indexes.end);
            Ok((self.answer_stretch(&table, stretch, queues, &workspace.pool)?, table.slopes))
        };
        let mut answers = (0..stretches.count())
            .into_par_iter()
            .with_max_len(1)
            .map(of_stretch)
            .collect::<Result<Vec<_>, Error>>()?;
        let mut lower = [bineval_core::Sum::default(); 2];
        for (answers, slopes) in answers.iter_mut().rev() {
            answers.lower_slopes = lower.map(bineval_core::Sum::value);
            lower.iter_mut().zip(*slopes).for_each(|(lower, slope)| *lower += slope);
        }
        Ok(answers.into_iter().map(|(answers, _)| answers).collect())
    }

    fn answer_stretch(
        &self,
        table: &RankTable,
        stretch: usize,
        queues: &[Queues],
        pool: &MemoryPool,
    ) -> Result<StretchRanks, Error> {
        let mut answers = StretchRanks { pages: Vec::new(), places: Vec::new(), lower_slopes: [0.0; 2] };
        let mut page = Vec::new();
        let mut labels = Vec::new();
        for (chunk, queues_of_chunk) in queues.iter().enumerate() {
            #[expect(
                clippy::cast_possible_truncation,
                reason = "a page is about as long as a chunk at most"
            )]
            answers.places.push((answers.pages.len() as u32, page.len() as u32));
            let [negatives, positives] = queues_of_chunk.of_stretch(stretch);
            labels.clear();
            labels.resize(negatives.len(), false);
            labels.resize(negatives.len() + positives.len(), true);
            let scores = queues_of_chunk.scores.read_range(negatives.start..positives.end)?;
            self.look_up(table, &labels, Scores::F64(&scores), &mut page);
            if page.len() >= PAGE_RANKS || chunk + 1 == queues.len() {
                answers.pages.push(Spillable::new(
                    std::mem::replace(&mut page, Vec::with_capacity(PAGE_RANKS * 9 / 8)),
                    pool,
                )?);
            }
        }
        Ok(answers)
    }

    fn range_ranks(&self, plan: &Plan, index: usize, range: &ScoreRange) -> Result<RangeRanks, Error> {
        self.scratches.try_with(|scratch| {
            self.isa.run(
                #[inline(always)]
                || RangeRanks::new(plan, index, range, scratch),
            )
        })
    }
}

impl Queues {
    pub(super) fn new(batch: Batch, stretches: &Stretches, pool: &MemoryPool) -> Result<Self, Error> {
        let queues = queue_of_each(batch, stretches);
        let mut edges = vec![0; 2 * stretches.count() + 1];
        queues.iter().for_each(|&queue| edges[queue as usize + 1] += 1);
        (1..edges.len()).for_each(|queue| edges[queue] += edges[queue - 1]);
        let mut scores = vec![0.0; queues.len()];
        for (row, place) in places(&queues, &edges).enumerate() {
            scores[place] = batch.scores.at(row);
        }
        Ok(Self { scores: Spillable::new(scores, pool)?, edges })
    }

    /// Frees the scores, once they have been answered.
    pub(super) fn into_edges(self) -> Vec<u32> {
        self.edges
    }

    fn of_stretch(&self, stretch: usize) -> [Range<usize>; 2] {
        of_stretch(&self.edges, stretch)
    }
}

/// The ranks of the rows of chunk number `chunk`, whose queues had these `edges`.
pub(super) fn collect_ranks(
    batch: Batch,
    chunk: usize,
    edges: &[u32],
    stretches: &Stretches,
    answers: &[StretchRanks],
) -> Result<Vec<Ranks>, Error> {
    let mut queued = Vec::with_capacity(batch.labels.len());
    for (stretch, answers) in answers.iter().enumerate() {
        let (page, start) = answers.places[chunk];
        let [negatives, positives] = of_stretch(edges, stretch).map(|queue| queue.len());
        let ranks = answers.pages[page as usize]
            .read_range(start as usize..start as usize + negatives + positives)?;
        let (negatives, positives) = ranks.split_at(negatives);
        for (ranks, slope) in [negatives, positives].into_iter().zip(answers.lower_slopes) {
            queued.extend(ranks.iter().map(|&[placement, precision]| [placement, precision + slope]));
        }
    }
    Ok(places(&queue_of_each(batch, stretches), edges).map(|place| queued[place]).collect())
}

fn of_stretch(edges: &[u32], stretch: usize) -> [Range<usize>; 2] {
    [2 * stretch, 2 * stretch + 1].map(|queue| edges[queue] as usize..edges[queue + 1] as usize)
}

fn queue_of_each(batch: Batch, stretches: &Stretches) -> Vec<u32> {
    let queue = |label: bool, score: f64| 2 * stretches.stretch_of(score) + u32::from(label);
    match batch.scores {
        Scores::F32(scores) => {
            batch.labels.iter().zip(scores).map(|(&label, &score)| queue(label, score.into())).collect()
        }
        Scores::F64(scores) => {
            batch.labels.iter().zip(scores).map(|(&label, &score)| queue(label, score)).collect()
        }
    }
}

/// Where each row is once all are queued, in the order in which they came.
fn places(queues: &[u32], edges: &[u32]) -> impl Iterator<Item = usize> {
    let mut cursors = edges.to_vec();
    queues.iter().map(move |&queue| {
        cursors[queue as usize] += 1;
        cursors[queue as usize] as usize - 1
    })
}

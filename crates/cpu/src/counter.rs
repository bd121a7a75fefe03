//! Counts batches from any number of threads into one exact tally.

use bineval_core::memory::MemoryPool;
use bineval_core::tally::{Entry, Tally};
use bineval_core::{Batch, Error, RowCounts, Scores, Weighted, key};
use rayon::prelude::*;

use crate::Isa;
use crate::scatter::Scatter;
use crate::scratch_pool::ScratchPool;
use crate::stripes::prefetch_next_stripe;
use crate::tuning::CHUNK;

pub struct ExactCounter {
    tally: Tally,
    buffers: ScratchPool<Buffers>,
    isa: Isa,
}

#[derive(Default)]
struct Buffers {
    narrow: Scatter<u16>,
    wide: Scatter<u64>,
    weighted: Scatter<Weighted>,
}

impl ExactCounter {
    pub fn new(weighted: bool, pool: &MemoryPool, isa: Isa) -> Self {
        Self { tally: Tally::new(weighted, pool), buffers: ScratchPool::new(), isa }
    }

    /// The tally as it stands, without the rows that are still in buffers.
    pub fn shared_tally(&self) -> &Tally {
        &self.tally
    }

    /// Counts a valid batch on the calling thread. It has weights if and only if the tally does.
    pub fn count(&self, batch: Batch) -> Result<(), Error> {
        self.buffers.with(|buffers| {
            self.isa.run(
                #[inline(always)]
                || buffers.count(&self.tally, batch),
            );
        });
        self.tally.spill_if_needed()
    }

    /// The tally of every row counted so far.
    pub fn tally(&mut self) -> &mut Tally {
        self.buffers.take_all().into_par_iter().for_each(|mut buffers| {
            buffers.narrow.flush(&self.tally);
            buffers.wide.flush(&self.tally);
            buffers.weighted.flush(&self.tally);
        });
        &mut self.tally
    }
}

impl Buffers {
    #[inline(always)]
    fn count(&mut self, tally: &Tally, batch: Batch) {
        let labels = batch.labels;
        tally.add_row_counts(RowCounts::of(batch));
        match (batch.scores, batch.weights) {
            (Scores::F32(scores), None) => {
                scatter(&mut self.narrow, tally, labels, scores, |score| key::split(key::narrow(score)))
            }
            (Scores::F64(scores), None) => scatter(&mut self.wide, tally, labels, scores, place_wide),
            (Scores::F32(scores), Some(weights)) => {
                scatter_weighted(&mut self.weighted, tally, labels, scores, weights)
            }
            (Scores::F64(scores), Some(weights)) => {
                scatter_weighted(&mut self.weighted, tally, labels, scores, weights)
            }
        }
    }
}

#[inline(always)]
fn place_wide(score: f64) -> (u16, u64) {
    (key::page(score), key::wide(score))
}

#[inline(always)]
fn slot(page: u16, label: bool) -> u32 {
    2 * u32::from(page) + u32::from(label)
}

#[inline(always)]
fn scatter<S: Copy, E: Entry>(
    buffer: &mut Scatter<E>,
    tally: &Tally,
    labels: &[bool],
    scores: &[S],
    place: impl Fn(S) -> (u16, E),
) {
    let (mut slots, mut entries) = ([0; CHUNK], [E::default(); CHUNK]);
    for (labels, scores) in labels.chunks(CHUNK).zip(scores.chunks(CHUNK)) {
        let rows = labels.len().min(scores.len());
        for row in 0..rows {
            let (page, entry) = place(scores[row]);
            (slots[row], entries[row]) = (slot(page, labels[row]), entry);
        }
        buffer.extend(tally, &slots[..rows], &entries[..rows], |step| {
            prefetch_next_stripe(labels, step);
            prefetch_next_stripe(scores, step);
        });
    }
}

#[inline(always)]
fn scatter_weighted<S: Copy + Into<f64>>(
    buffer: &mut Scatter<Weighted>,
    tally: &Tally,
    labels: &[bool],
    scores: &[S],
    weights: &[f64],
) {
    let (mut slots, mut entries) = ([0; CHUNK], [Weighted::default(); CHUNK]);
    for ((labels, scores), weights) in
        labels.chunks(CHUNK).zip(scores.chunks(CHUNK)).zip(weights.chunks(CHUNK))
    {
        let rows = labels.len().min(scores.len()).min(weights.len());
        for row in 0..rows {
            let (page, key) = place_wide(scores[row].into());
            (slots[row], entries[row]) = (slot(page, labels[row]), Weighted { key, weight: weights[row] });
        }
        let mut kept = rows;
        // A row of weight zero must not make its score a candidate threshold.
        if weights.iter().fold(false, |any, &weight| any | (weight == 0.0)) {
            kept = 0;
            for row in 0..rows {
                (slots[kept], entries[kept]) = (slots[row], entries[row]);
                kept += usize::from(weights[row] > 0.0);
            }
        }
        buffer.extend(tally, &slots[..kept], &entries[..kept], |step| {
            prefetch_next_stripe(labels, step);
            prefetch_next_stripe(scores, step);
            prefetch_next_stripe(weights, step);
        });
    }
}

//! Counts batches from any number of threads into one exact tally.

use bineval_core::memory::MemoryPool;
use bineval_core::shuffle::Form;
use bineval_core::tally::{Coded, Entry, Tally, WeightCodes};
use bineval_core::{Batch, Error, NarrowWeighted, RowCounts, Scores, Weighted, key};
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
    coded: Scatter<Coded>,
    narrow_weighted: Scatter<NarrowWeighted>,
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
            buffers.coded.flush(&self.tally);
            buffers.narrow_weighted.flush(&self.tally);
            buffers.weighted.flush(&self.tally);
        });
        &mut self.tally
    }
}

impl Buffers {
    #[inline(always)]
    fn count(&mut self, tally: &Tally, batch: Batch) {
        tally.add_row_counts(RowCounts::of(batch));
        for start in (0..batch.labels.len()).step_by(CHUNK) {
            let chunk = batch.slice(start..batch.labels.len().min(start + CHUNK));
            let Batch { labels, weights, .. } = chunk;
            match (chunk.scores, weights) {
                (Scores::F32(scores), None) => {
                    let rows = scores.iter().map(|&score| key::split(key::narrow(score)));
                    scatter(&mut self.narrow, tally, (labels, scores, &[]), rows);
                }
                (Scores::F64(scores), None) => {
                    let rows = scores.iter().map(|&score| (key::page(score), key::wide(score)));
                    scatter(&mut self.wide, tally, (labels, scores, &[]), rows);
                }
                (Scores::F32(scores), Some(weights)) => {
                    self.count_narrow_weighted(tally, (labels, scores, weights))
                }
                (Scores::F64(scores), Some(weights)) => {
                    scatter_weighted(&mut self.weighted, tally, (labels, scores, weights));
                }
            }
        }
    }

    /// Keeps the rows in 2, 8 or 16 bytes each, as their weights allow.
    #[inline(always)]
    fn count_narrow_weighted(&mut self, tally: &Tally, chunk: Chunk<f32>) {
        let (labels, scores, weights) = chunk;
        let is_float32 = |weight: f64| f64::from(key::round_to_narrow(weight)) == weight;
        let mut codes = [0; CHUNK];
        if find_codes(tally.weight_codes(), weights, &mut codes) {
            let rows = scores.iter().zip(&codes).map(|(&score, &code)| {
                let (page, offset) = key::split(key::narrow(score));
                (page, Coded::new(offset, code))
            });
            scatter(&mut self.coded, tally, (labels, scores, &[]), rows);
        } else if weights.iter().fold(true, |all, &weight| all & is_float32(weight)) {
            scatter_weighted(&mut self.narrow_weighted, tally, chunk);
        } else {
            scatter_weighted(&mut self.weighted, tally, chunk);
        }
    }
}

/// The labels, scores and weights of up to [`CHUNK`] rows. The weights are empty unless each row is to keep its own.
type Chunk<'a, S> = (&'a [bool], &'a [S], &'a [f64]);

/// Says whether every weight has a code, or could be given one.
#[inline(always)]
fn find_codes(known: &WeightCodes, weights: &[f64], codes: &mut [u16; CHUNK]) -> bool {
    const NO_CODE: u16 = 1 << 15;
    for is_first_try in [true, false] {
        codes.fill(NO_CODE);
        for (code, common) in (0..).zip(known.weights()) {
            for (found, &weight) in codes.iter_mut().zip(weights) {
                *found = if weight == common { code } else { *found };
            }
        }
        if codes[..weights.len()].iter().fold(0, |bits, code| bits | code) < NO_CODE {
            return true;
        }
        if is_first_try && !known.offer(weights) {
            break;
        }
    }
    false
}

#[inline(always)]
fn scatter_weighted<S: Copy + Into<f64>, E: Entry + Form>(
    buffer: &mut Scatter<E>,
    tally: &Tally,
    chunk: Chunk<S>,
) {
    let (_, scores, weights) = chunk;
    let row = |(&score, &weight): (&S, &f64)| (key::page(score.into()), E::new(score.into(), weight));
    scatter(buffer, tally, chunk, scores.iter().zip(weights).map(row));
}

/// `rows` gives the page and the entry of each row of the chunk, in a loop that vectorizes.
#[inline(always)]
fn scatter<S, E: Entry>(
    buffer: &mut Scatter<E>,
    tally: &Tally,
    (labels, scores, weights): Chunk<S>,
    rows: impl Iterator<Item = (u16, E)>,
) {
    let (slots, entries) = buffer.chunk();
    for ((slot, place), (&label, (page, entry))) in
        slots.iter_mut().zip(entries.iter_mut()).zip(labels.iter().zip(rows))
    {
        (*slot, *place) = (2 * u32::from(page) + u32::from(label), entry);
    }
    let mut kept = labels.len();
    // A row of weight zero must not make its score a candidate threshold.
    if weights.iter().fold(false, |any, &weight| any | (weight == 0.0)) {
        kept = 0;
        for (row, &weight) in weights.iter().enumerate() {
            (slots[kept], entries[kept]) = (slots[row], entries[row]);
            kept += usize::from(weight > 0.0);
        }
    }
    buffer.put_chunk(
        tally,
        kept,
        #[inline(always)]
        |step| {
            prefetch_next_stripe(labels, step);
            prefetch_next_stripe(scores, step);
            if !weights.is_empty() {
                prefetch_next_stripe(weights, step);
            }
        },
    );
}

//! Valid rows, kept as they came: until there are enough to count, or for good where counts would not do.

use std::sync::Mutex;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

use bineval_core::distributed::{decode, encode};
use bineval_core::memory::{Consumer, MemoryPool, Reservation, Spillable};
use bineval_core::{KeyedRows, lock};
use bineval_model::Error;
use rayon::prelude::*;

use super::owned_rows::OwnedRows;
use crate::aggregator::rows_written_out;

/// Small batches gather until they make a piece of this size.
const PIECE_BYTES: usize = 256 << 10;

pub(super) struct RowLog {
    /// Each is an encoded [`OwnedRows`], in memory or on disk.
    pieces: Mutex<Vec<Spillable<u8>>>,
    latest: Mutex<OwnedRows>,
    latest_bytes: Reservation,
    /// A summed row counts for its trials.
    rows: AtomicU64,
    has_trials: AtomicBool,
}

impl RowLog {
    pub(super) fn new(pool: &MemoryPool) -> Self {
        Self {
            pieces: Mutex::default(),
            latest: Mutex::default(),
            latest_bytes: pool.reserve(Consumer::Unspillable, 0),
            rows: AtomicU64::new(0),
            has_trials: AtomicBool::new(false),
        }
    }

    pub(super) fn rows(&self) -> u64 {
        self.rows.load(Relaxed)
    }

    /// Whether any of its rows came summed.
    pub(super) fn has_trials(&self) -> bool {
        self.has_trials.load(Relaxed)
    }

    /// Whether it has enough rows to repay the buffers that counting them takes.
    pub(super) fn is_worth_counting(&self) -> bool {
        !lock(&self.pieces).is_empty() || lock(&self.latest).bytes() >= PIECE_BYTES
    }

    /// Many threads may add at once. After an error the log is useless.
    ///
    /// Unless the accumulator is `weighted`, the weights of `rows` are trials.
    pub(super) fn add(&self, rows: KeyedRows, weighted: bool) -> Result<(), Error> {
        if rows.count() == 0 {
            return Ok(());
        }
        let finished = {
            let mut latest = lock(&self.latest);
            let finished = is_finished(&latest, rows).then(|| std::mem::take(&mut *latest));
            latest.extend(rows);
            self.latest_bytes.grow_to(latest.bytes());
            finished
        };
        self.rows.fetch_add(rows_written_out(rows, weighted), Relaxed);
        self.has_trials.fetch_or(!weighted && rows.batches[0].weights.is_some(), Relaxed);
        finished.map_or(Ok(()), |finished| self.add_piece(&finished))
    }

    /// Takes all the rows of `other`, or after an error none.
    pub(super) fn append(&mut self, other: Self) -> Result<(), Error> {
        let mut latest = lock(&self.latest);
        lock(&other.latest).lend(|rows| {
            if rows.count() > 0 {
                if is_finished(&latest, rows) {
                    self.add_piece(&latest)?;
                    *latest = OwnedRows::default();
                }
                latest.extend(rows);
            }
            Ok::<_, Error>(())
        })?;
        self.latest_bytes.grow_to(latest.bytes());
        lock(&self.pieces).append(&mut lock(&other.pieces));
        self.rows.fetch_add(other.rows(), Relaxed);
        self.has_trials.fetch_or(other.has_trials(), Relaxed);
        Ok(())
    }

    /// Gives `take` every row, on the threads of the current pool.
    pub(super) fn replay(&self, take: impl Fn(KeyedRows) -> Result<(), Error> + Sync) -> Result<(), Error> {
        lock(&self.pieces)
            .par_iter()
            .try_for_each(|piece| decode::<OwnedRows>(&piece.read()?)?.lend(&take))?;
        lock(&self.latest).lend(|rows| if rows.count() > 0 { take(rows) } else { Ok(()) })
    }

    /// Gives `take` every row, in the encoded pieces that [`Self::add_encoded`] takes.
    pub(super) fn for_each_encoded(
        &self,
        mut take: impl FnMut(&[u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        lock(&self.pieces).iter().try_for_each(|piece| take(&piece.read()?))?;
        take(&encode(&*lock(&self.latest))?)
    }

    pub(super) fn add_encoded(&self, piece: &[u8], weighted: bool) -> Result<(), Error> {
        decode::<OwnedRows>(piece)?.lend(|rows| self.add(rows, weighted))
    }

    fn add_piece(&self, rows: &OwnedRows) -> Result<(), Error> {
        let piece = Spillable::new(encode(rows)?, self.latest_bytes.pool())?;
        lock(&self.pieces).push(piece);
        Ok(())
    }
}

fn is_finished(latest: &OwnedRows, next: KeyedRows) -> bool {
    latest.bytes() >= PIECE_BYTES || !latest.can_take(next)
}

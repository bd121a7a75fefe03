//! Who holds how much of a run's memory, and who must spill when there is too little.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::SpillFile;
use crate::Error;

/// Its clones share one limit and one spill file.
#[derive(Clone)]
pub struct MemoryPool(Arc<PoolState>);

struct PoolState {
    limit: usize,
    /// The bytes that each kind of consumer holds.
    held: [AtomicUsize; 3],
    most_unspillable: AtomicUsize,
    tally_count: AtomicUsize,
    file: Arc<SpillFile>,
}

/// Kinds of consumer differ in what they can do when memory is short.
#[derive(Clone, Copy, PartialEq)]
pub enum Consumer {
    /// Buffers, indexes and results. They always get their memory, and leave less for the others.
    Unspillable,
    /// It can move rows to disk at any time.
    Tally,
    /// A piece of rows or points. It goes to disk if it is refused, and otherwise stays until it is dropped.
    Piece,
}

/// Some bytes of a pool, which are given back when it is dropped.
pub struct Reservation {
    pool: MemoryPool,
    consumer: Consumer,
    bytes: AtomicUsize,
}

impl MemoryPool {
    /// Without a `folder`, the default is looked for once something spills.
    pub fn new(limit: usize, folder: Option<PathBuf>) -> Self {
        Self(Arc::new(PoolState {
            limit,
            held: Default::default(),
            most_unspillable: AtomicUsize::new(0),
            tally_count: AtomicUsize::new(0),
            file: Arc::new(SpillFile::new(folder)),
        }))
    }

    pub fn unlimited() -> Self {
        Self::new(usize::MAX, None)
    }

    pub fn limit(&self) -> usize {
        self.0.limit
    }

    /// It is never refused.
    pub fn reserve(&self, consumer: Consumer, bytes: usize) -> Reservation {
        if consumer == Consumer::Tally {
            self.0.tally_count.fetch_add(1, Relaxed);
        }
        let reservation = Reservation { pool: self.clone(), consumer, bytes: AtomicUsize::new(0) };
        reservation.grow(bytes);
        reservation
    }

    /// For buffers that only save time. They get their memory while all that cannot spill is a small part of the limit.
    pub fn try_reserve_spare(&self, bytes: usize) -> Option<Reservation> {
        let is_ample = self.held(Consumer::Unspillable) + bytes <= self.0.limit / 4;
        is_ample.then(|| self.reserve(Consumer::Unspillable, bytes))
    }

    /// Pieces cannot be made to leave, so they stop short of the room that a tally needs to spill in large writes.
    pub fn try_reserve_piece(&self, bytes: usize) -> Option<Reservation> {
        let reservation = self.reserve(Consumer::Piece, bytes);
        (self.bytes_of_rows() <= self.room_for_rows() - self.working_room()).then_some(reservation)
    }

    /// What tallies can always have between them.
    pub fn working_room(&self) -> usize {
        self.room_for_rows() / 4
    }

    /// Whether some tally must spill.
    pub fn is_overfull(&self) -> bool {
        self.bytes_of_rows() > self.room_for_rows()
    }

    /// The most that had to be in memory at once, if that was more than the limit.
    pub fn unmet_need(&self) -> Option<usize> {
        Some(self.0.most_unspillable.load(Relaxed)).filter(|&needed| needed > self.0.limit)
    }

    /// The size of the spill file. Space in it is used again once it is free.
    pub fn spill_file_bytes(&self) -> u64 {
        self.0.file.len()
    }

    /// Finds out now whether the spill folder can be written to.
    pub fn check_folder(&self) -> Result<(), Error> {
        self.0.file.open().map(drop)
    }

    pub(crate) fn file(&self) -> &Arc<SpillFile> {
        &self.0.file
    }

    fn held(&self, consumer: Consumer) -> usize {
        self.0.held[consumer as usize].load(Relaxed)
    }

    fn bytes_of_rows(&self) -> usize {
        self.held(Consumer::Tally) + self.held(Consumer::Piece)
    }

    /// The allocator was measured to hold up to 1.5 bytes for each byte of a tally that is spilling.
    /// The floor lets a limit that is too small to keep still get its answer.
    fn room_for_rows(&self) -> usize {
        let left = self.0.limit.saturating_sub(self.held(Consumer::Unspillable));
        (left / 5 * 3).max(self.0.limit / 16)
    }
}

impl Reservation {
    pub fn pool(&self) -> &MemoryPool {
        &self.pool
    }

    pub fn grow(&self, bytes: usize) {
        self.bytes.fetch_add(bytes, Relaxed);
        self.note_growth(bytes);
    }

    /// Grows to `bytes`, unless it has that many already.
    pub fn grow_to(&self, bytes: usize) {
        if bytes > self.bytes.load(Relaxed) {
            self.note_growth(bytes.saturating_sub(self.bytes.fetch_max(bytes, Relaxed)));
        }
    }

    pub(crate) fn shrink(&self, bytes: usize) {
        self.bytes.fetch_sub(bytes, Relaxed);
        self.pool.0.held[self.consumer as usize].fetch_sub(bytes, Relaxed);
    }

    /// For a tally: its equal part of what pieces leave.
    pub(crate) fn fair_share(&self) -> usize {
        let pool = &self.pool;
        let left = pool.room_for_rows().saturating_sub(pool.held(Consumer::Piece));
        left.max(pool.working_room()) / pool.0.tally_count.load(Relaxed).max(1)
    }

    /// A tally may pass its share for as long as the others leave theirs unused.
    pub(crate) fn must_spill(&self) -> bool {
        self.pool.is_overfull() && self.bytes.load(Relaxed) > self.fair_share()
    }

    fn note_growth(&self, bytes: usize) {
        let held = self.pool.0.held[self.consumer as usize].fetch_add(bytes, Relaxed) + bytes;
        if self.consumer == Consumer::Unspillable {
            self.pool.0.most_unspillable.fetch_max(held, Relaxed);
        }
    }
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.shrink(self.bytes.load(Relaxed));
        if self.consumer == Consumer::Tally {
            self.pool.0.tally_count.fetch_sub(1, Relaxed);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_tally_over_its_share_of_a_full_pool_must_spill() {
        let pool = MemoryPool::new(1000, None);
        let large = pool.reserve(Consumer::Tally, 500);
        let small = pool.reserve(Consumer::Tally, 50);
        assert!(!large.must_spill());
        small.grow(100);
        assert!(large.must_spill() && !small.must_spill());
        drop(small);
        assert!(!large.must_spill());
        let _buffers = pool.reserve(Consumer::Unspillable, 500);
        assert!(large.must_spill());
    }

    #[test]
    fn a_piece_is_refused_until_another_is_dropped() {
        let pool = MemoryPool::new(1000, None);
        let first = pool.try_reserve_piece(400);
        assert!(first.is_some() && pool.try_reserve_piece(100).is_none());
        drop(first);
        assert!(pool.try_reserve_piece(450).is_some());
    }

    #[test]
    fn a_need_past_the_limit_is_remembered() {
        let pool = MemoryPool::new(1000, None);
        let results = pool.reserve(Consumer::Unspillable, 1000);
        assert_eq!(pool.unmet_need(), None);
        results.grow_to(1200);
        results.grow_to(1100);
        drop(results);
        assert_eq!(pool.unmet_need(), Some(1200));
    }
}

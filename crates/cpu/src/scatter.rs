//! One thread's buffers: rows gather here by slot, and reach the shared tally a bucket at a time.
//!
//! The buffers have a fixed size, however many slots the scores touch.

use bineval_core::tally::{Entry, SLOTS, Tally};

/// Large enough to repay the lock of a flush, small enough that busy buckets stay in cache.
const BUCKET_BYTES: usize = 1024;
const BUCKETS: usize = 8192;

pub(crate) struct Scatter<E> {
    /// For each slot, where its next entry goes. At a bucket's edge there is no room: 0 means that
    /// the slot has no bucket, and any other edge that the bucket before it is full.
    cursors: Vec<u32>,
    buckets: Vec<E>,
    /// The slot that each bucket belongs to.
    owners: Vec<u32>,
}

impl<E> Default for Scatter<E> {
    fn default() -> Self {
        Self { cursors: Vec::new(), buckets: Vec::new(), owners: Vec::new() }
    }
}

impl<E: Entry> Scatter<E> {
    const BUCKET: usize = BUCKET_BYTES / size_of::<E>();

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "all the buckets hold far fewer than 2^32 entries")]
    pub(crate) fn extend(&mut self, tally: &Tally, slots: &[u32], entries: &[E]) {
        if self.cursors.is_empty() {
            self.cursors = vec![0; SLOTS];
        }
        let mut done = 0;
        while done < slots.len() {
            // Plain slices, so that the loop need not reload them after each store.
            let (cursors, buckets) = (&mut self.cursors[..SLOTS], &mut self.buckets[..]);
            for (&slot, &entry) in slots[done..].iter().zip(&entries[done..]) {
                let cursor = &mut cursors[slot as usize % SLOTS];
                if (*cursor as usize).is_multiple_of(Self::BUCKET) {
                    break;
                }
                buckets[*cursor as usize] = entry;
                *cursor += 1;
                done += 1;
            }
            if let Some(&slot) = slots.get(done) {
                let start = self.empty_bucket(tally, slot);
                self.buckets[start] = entries[done];
                self.cursors[slot as usize] = start as u32 + 1;
                done += 1;
            }
        }
    }

    /// Finds room for a slot that has none, and returns where it starts.
    #[inline(never)]
    fn empty_bucket(&mut self, tally: &Tally, slot: u32) -> usize {
        let end = self.cursors[slot as usize] as usize;
        if end > 0 {
            tally.append(slot as usize, &self.buckets[end - Self::BUCKET..end]);
            return end - Self::BUCKET;
        }
        if self.owners.len() == BUCKETS {
            self.flush(tally);
        }
        let start = self.owners.len() * Self::BUCKET;
        self.owners.push(slot);
        if self.buckets.len() == start {
            self.buckets.resize(start + Self::BUCKET, E::default());
        }
        start
    }

    pub(crate) fn flush(&mut self, tally: &Tally) {
        for (bucket, slot) in self.owners.drain(..).enumerate() {
            let end = std::mem::take(&mut self.cursors[slot as usize]) as usize;
            tally.append(slot as usize, &self.buckets[bucket * Self::BUCKET..end]);
        }
    }
}

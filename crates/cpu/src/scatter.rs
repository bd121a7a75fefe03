//! One thread's buffers: rows gather here by slot, and reach the shared tally a bucket at a time.
//!
//! The buffers have a fixed size, however many slots the scores touch.

use bineval_core::tally::{Entry, SLOTS, Tally};

use crate::stripes::{Cache, STEP_ROWS, prefetch};
use crate::tuning::{BUCKET_BYTES, BUCKETS};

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

    /// `before_step` is given the number of each step of rows.
    #[inline(always)]
    pub(crate) fn extend(
        &mut self,
        tally: &Tally,
        slots: &[u32],
        entries: &[E],
        before_step: impl Fn(usize),
    ) {
        if self.cursors.is_empty() {
            self.cursors = vec![0; SLOTS];
        }
        let (slot_steps, last_slots) = slots.as_chunks::<STEP_ROWS>();
        let (entry_steps, last_entries) = entries.as_chunks::<STEP_ROWS>();
        for (step, (slots, entries)) in slot_steps.iter().zip(entry_steps).enumerate() {
            before_step(step);
            let done = self.put_while_room(slots, entries);
            if done < STEP_ROWS {
                self.put_making_room(tally, &slots[done..], &entries[done..]);
            }
        }
        self.put_making_room(tally, last_slots, last_entries);
    }

    /// Returns how many entries it put.
    #[inline(always)]
    fn put_while_room(&mut self, slots: &[u32], entries: &[E]) -> usize {
        // Plain slices, so that the loop need not reload them after each store.
        let cursors = &mut self.cursors[..SLOTS];
        let buckets = &mut self.buckets[..];
        for (done, (&slot, &entry)) in slots.iter().zip(entries).enumerate() {
            let cursor = &mut cursors[slot as usize % SLOTS];
            let place = *cursor as usize;
            if place.is_multiple_of(Self::BUCKET) {
                return done;
            }
            // Stores wait for their lines one by one, and prefetches overlap. This saves a fifth of the time,
            // and asking a dozen rows ahead saves no more.
            prefetch(buckets.as_ptr().wrapping_add(place), Cache::First);
            *cursor += 1;
            buckets[place] = entry;
        }
        slots.len()
    }

    #[inline(never)]
    #[expect(clippy::cast_possible_truncation, reason = "all the buckets hold far fewer than 2^32 entries")]
    fn put_making_room(&mut self, tally: &Tally, slots: &[u32], entries: &[E]) {
        let mut done = self.put_while_room(slots, entries);
        while let Some(&slot) = slots.get(done) {
            let start = self.empty_bucket(tally, slot);
            self.buckets[start] = entries[done];
            self.cursors[slot as usize] = start as u32 + 1;
            done += 1 + self.put_while_room(&slots[done + 1..], &entries[done + 1..]);
        }
    }

    /// Finds room for a slot that has none, and returns where it starts.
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

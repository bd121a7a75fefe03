//! One thread's buffers: rows gather here by slot, and reach the shared tally a bucket at a time.
//!
//! The buffers are bounded, however many slots the scores touch.

use bineval_core::memory::Reservation;
use bineval_core::tally::{Entry, SLOTS, Tally};

use crate::stripes::{Cache, STEP_ROWS, prefetch};
use crate::tuning::{BUCKET_BYTES, BUCKETS, CHUNK, LARGE_BUCKET_BYTES, LARGE_BUCKETS_AT};

pub(crate) struct Scatter<E> {
    /// The slot and the entry of each row of the chunk in hand. They are made on first use.
    slots: Vec<u32>,
    entries: Vec<E>,
    buckets: Buckets<E>,
    rows: usize,
    large_buckets: Option<Reservation>,
}

struct Buckets<E> {
    /// For each slot, where its next entry goes. At a bucket's edge there is no room: 0 means that
    /// the slot has no bucket, and any other edge that the bucket before it is full.
    cursors: Vec<u32>,
    places: Vec<E>,
    /// The slot that each bucket belongs to.
    owners: Vec<u32>,
    /// The entries of a bucket, a power of two.
    len: usize,
}

impl<E> Default for Scatter<E> {
    fn default() -> Self {
        let buckets = Buckets {
            cursors: Vec::new(),
            places: Vec::new(),
            owners: Vec::new(),
            len: BUCKET_BYTES / size_of::<E>(),
        };
        Self { slots: Vec::new(), entries: Vec::new(), buckets, rows: 0, large_buckets: None }
    }
}

impl<E: Entry> Scatter<E> {
    /// Room for the slots and the entries of [`CHUNK`] rows.
    #[inline(always)]
    pub(crate) fn chunk(&mut self) -> (&mut [u32], &mut [E]) {
        if self.slots.is_empty() {
            (self.slots, self.entries) = (vec![0; CHUNK], vec![E::default(); CHUNK]);
            self.buckets.cursors = vec![0; SLOTS];
        }
        (&mut self.slots, &mut self.entries)
    }

    /// Takes the first `rows` of the chunk. `before_step` is given the number of each step of rows.
    #[inline(always)]
    pub(crate) fn put_chunk(&mut self, tally: &Tally, rows: usize, before_step: impl Fn(usize)) {
        self.buckets.extend(tally, &self.slots[..rows], &self.entries[..rows], before_step);
        self.rows += rows;
        if size_of::<E>() >= 4 && (LARGE_BUCKETS_AT..LARGE_BUCKETS_AT + rows).contains(&self.rows) {
            self.try_to_grow(tally);
        }
    }

    #[cold]
    fn try_to_grow(&mut self, tally: &Tally) {
        self.large_buckets = tally.pool().try_reserve_spare(BUCKETS * LARGE_BUCKET_BYTES);
        if self.large_buckets.is_some() {
            self.flush(tally);
            self.buckets.len = LARGE_BUCKET_BYTES / size_of::<E>();
            self.buckets.places = Vec::with_capacity(BUCKETS * self.buckets.len);
        }
    }

    pub(crate) fn flush(&mut self, tally: &Tally) {
        self.buckets.flush(tally);
    }
}

impl<E: Entry> Buckets<E> {
    #[inline(always)]
    fn extend(&mut self, tally: &Tally, slots: &[u32], entries: &[E], before_step: impl Fn(usize)) {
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
        let places = &mut self.places[..];
        let within_bucket = self.len - 1;
        for (done, (&slot, &entry)) in slots.iter().zip(entries).enumerate() {
            let cursor = &mut cursors[slot as usize % SLOTS];
            let place = *cursor as usize;
            if place & within_bucket == 0 {
                return done;
            }
            // Stores wait for their lines one by one, and prefetches overlap. This saves a fifth of the time,
            // and asking a dozen rows ahead saves no more.
            prefetch(places.as_ptr().wrapping_add(place), Cache::First);
            *cursor += 1;
            places[place] = entry;
        }
        slots.len()
    }

    #[inline(never)]
    #[expect(clippy::cast_possible_truncation, reason = "all the buckets hold far fewer than 2^32 entries")]
    fn put_making_room(&mut self, tally: &Tally, slots: &[u32], entries: &[E]) {
        let mut done = self.put_while_room(slots, entries);
        while let Some(&slot) = slots.get(done) {
            let start = self.empty_bucket(tally, slot);
            self.places[start] = entries[done];
            self.cursors[slot as usize] = start as u32 + 1;
            done += 1 + self.put_while_room(&slots[done + 1..], &entries[done + 1..]);
        }
    }

    /// Finds room for a slot that has none, and returns where it starts.
    fn empty_bucket(&mut self, tally: &Tally, slot: u32) -> usize {
        let end = self.cursors[slot as usize] as usize;
        if end > 0 {
            tally.append(slot as usize, &self.places[end - self.len..end]);
            return end - self.len;
        }
        if self.owners.len() == BUCKETS {
            self.flush(tally);
        }
        let start = self.owners.len() * self.len;
        self.owners.push(slot);
        if self.places.len() == start {
            self.places.resize(start + self.len, E::default());
        }
        start
    }

    fn flush(&mut self, tally: &Tally) {
        for (bucket, slot) in self.owners.drain(..).enumerate() {
            let end = std::mem::take(&mut self.cursors[slot as usize]) as usize;
            tally.append(slot as usize, &self.places[bucket * self.len..end]);
        }
    }
}

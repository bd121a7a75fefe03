//! Rows kept whole and partitioned by group, for what one tally cannot answer: slices, GAUC and pairs.
//!
//! A thread turns its buffer into a run that is ordered by part. A run never changes, and goes
//! straight to disk if the memory is used up, so no lock is held for a row and nothing is evicted.

mod record;
mod stash;

use std::ops::Range;
use std::sync::Mutex;

use bytemuck::Pod;
pub use record::{Extra, Form, Record, Tag, User};
pub use stash::{Allowance, Stash};

use crate::{Error, lock};

/// What a run should weigh. Its parts then average 16 KiB, which repays a read from disk.
pub const RUN_BYTES: usize = 4 << 20;
const PARTS: usize = 256;

pub struct Shuffle<T> {
    runs: Mutex<Vec<Run<T>>>,
    allowance: Allowance,
}

struct Run<T> {
    items: Stash<T>,
    /// Where each part starts, and where the last one ends.
    edges: Box<[usize; PARTS + 1]>,
}

/// Some items of a shuffle, in no order.
pub struct Part<'a, T> {
    pieces: Vec<(&'a Stash<T>, Range<usize>)>,
}

impl<T: Pod> Shuffle<T> {
    pub fn new(allowance: Allowance) -> Self {
        Self { runs: Mutex::default(), allowance }
    }

    pub fn add_run(&self, items: &[T], part: impl Fn(&T) -> u8) -> Result<(), Error> {
        if !items.is_empty() {
            let (ordered, edges) = order_by_part(items, part);
            let run = Run { items: self.allowance.stash(ordered)?, edges };
            lock(&self.runs).push(run);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        lock(&self.runs).is_empty()
    }

    /// Those that have items.
    pub fn parts(&mut self) -> Vec<Part<'_, T>> {
        let runs = &*self.runs.get_mut().unwrap_or_else(std::sync::PoisonError::into_inner);
        let part = |part: usize| {
            let pieces = runs.iter().map(|run| (&run.items, run.edges[part]..run.edges[part + 1]));
            Part { pieces: pieces.filter(|(_, range)| !range.is_empty()).collect() }
        };
        (0..PARTS).map(part).filter(|part| !part.pieces.is_empty()).collect()
    }
}

/// A counting sort. It returns where each part starts, and where the last one ends.
pub fn order_by_part<T: Pod>(items: &[T], part: impl Fn(&T) -> u8) -> (Vec<T>, Box<[usize; PARTS + 1]>) {
    let mut edges = Box::new([0; PARTS + 1]);
    match items {
        // Counting into one place would make each item wait for the one before it.
        [first, ..] if items.iter().all(|item| part(item) == part(first)) => {
            edges[usize::from(part(first)) + 1..].fill(items.len());
            return (items.to_vec(), edges);
        }
        _ => items.iter().for_each(|item| edges[usize::from(part(item)) + 1] += 1),
    }
    (0..PARTS).for_each(|part| edges[part + 1] += edges[part]);
    let (mut cursors, mut ordered) = (*edges, items.to_vec());
    for item in items {
        let cursor = &mut cursors[usize::from(part(item))];
        ordered[*cursor] = *item;
        *cursor += 1;
    }
    (ordered, edges)
}

impl<T: Pod> Part<'_, T> {
    pub fn first(&self) -> Result<T, Error> {
        let (stash, range) = &self.pieces[0];
        Ok(stash.read(range.start..range.start + 1)?[0])
    }

    pub fn bytes(&self) -> usize {
        self.pieces.iter().map(|(_, range)| range.len() * size_of::<T>()).sum()
    }

    pub fn read(&self) -> Result<Vec<T>, Error> {
        let mut items = Vec::with_capacity(self.bytes() / size_of::<T>());
        self.for_each_piece(|piece| {
            items.extend_from_slice(piece);
            Ok(())
        })?;
        Ok(items)
    }

    pub fn for_each_piece(&self, mut visit: impl FnMut(&[T]) -> Result<(), Error>) -> Result<(), Error> {
        self.pieces.iter().try_for_each(|(stash, range)| visit(&stash.read(range.clone())?))
    }

    /// The same items, in parts of about a run each.
    pub fn split(&self) -> Vec<Self> {
        let mut bytes = 0;
        let is_full = |(_, range): &(_, Range<usize>)| {
            bytes = if bytes >= RUN_BYTES / 2 { 0 } else { bytes } + range.len() * size_of::<T>();
            bytes >= RUN_BYTES / 2
        };
        self.pieces.split_inclusive(is_full).map(|pieces| Self { pieces: pieces.to_vec() }).collect()
    }
}

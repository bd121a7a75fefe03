//! A list that grows without copying, and never holds more than one chunk of spare room.

use prefetch_index::prefetch_index;

use crate::tuning::LIST_CHUNK_BYTES;

const FETCHED_LINES: usize = 16;

#[derive(Clone)]
pub(super) struct Chunks<T> {
    full: Vec<Vec<T>>,
    open: Vec<T>,
    len: usize,
}

impl<T> Default for Chunks<T> {
    fn default() -> Self {
        Self { full: Vec::new(), open: Vec::new(), len: 0 }
    }
}

impl<T> From<Vec<T>> for Chunks<T> {
    fn from(items: Vec<T>) -> Self {
        Self { full: Vec::new(), len: items.len(), open: items }
    }
}

impl<T: Copy> Chunks<T> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    pub(super) fn bytes(&self) -> usize {
        (self.len - self.open.len() + self.open.capacity()) * size_of::<T>()
    }

    pub(super) fn extend(&mut self, items: &[T]) {
        self.len += items.len();
        let room = self.open.capacity() - self.open.len();
        let (fitting, rest) = items.split_at(room.min(items.len()));
        self.open.extend_from_slice(fitting);
        if !rest.is_empty() {
            let capacity = self.len.min(LIST_CHUNK_BYTES / size_of::<T>()).max(rest.len());
            let filled = std::mem::replace(&mut self.open, Vec::with_capacity(capacity));
            if !filled.is_empty() {
                self.full.push(filled);
            }
            self.open.extend_from_slice(rest);
        }
    }

    pub(super) fn slices(&self) -> impl Iterator<Item = &[T]> {
        let chunk = |index: usize| self.full.get(index).unwrap_or(&self.open).as_slice();
        (0..=self.full.len()).map(move |index| {
            // The processor takes some lines to notice a new stream, and a chunk has few.
            let next = chunk(index + 1);
            (0..FETCHED_LINES).for_each(|line| prefetch_index(next, line * 64 / size_of::<T>()));
            chunk(index)
        })
    }

    pub(super) fn to_vec(&self) -> Vec<T> {
        let mut items = Vec::with_capacity(self.len);
        self.slices().for_each(|slice| items.extend_from_slice(slice));
        items
    }
}

//! The exact tally: every row's score and class, partitioned by the top bits of its key.
//!
//! Threads append to one shared tally, so its size does not depend on how many there are. No row is
//! ever sorted against a row of another page.

mod chunks;
mod narrow;
mod range;
mod runs;
mod side;

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

pub use range::{Range, Scratch};
pub use runs::Weighted;
pub use side::{Entry, Side};

use crate::key::{self, PAGE_KEYS};
use crate::{Census, Error};

/// One class of one page: `2 * page + class`, where positive is 1.
pub const SLOTS: usize = 2 * key::PAGES;
/// Slots are made a shelf at a time, because most data touches few of them.
const SHELF_SLOTS: usize = 512;

type Slot = Mutex<Option<Box<Side>>>;

pub struct Tally {
    shelves: Box<[OnceLock<Box<[Slot]>>]>,
    census: Mutex<Census>,
}

impl Tally {
    pub fn new(weighted: bool) -> Self {
        Self {
            shelves: (0..SLOTS / SHELF_SLOTS).map(|_| OnceLock::new()).collect(),
            census: Mutex::new(Census::empty(weighted)),
        }
    }

    pub fn census(&self) -> Census {
        *lock(&self.census)
    }

    /// Records rows whose entries the caller appends, now or later.
    pub fn enroll(&self, rows: Census) {
        lock(&self.census).add(rows);
    }

    pub fn append<E: Entry>(&self, slot: usize, entries: &[E]) {
        E::append(entries, self, slot);
    }

    /// Appends float32 rows that are already counted by key. They number at most `u32::MAX`.
    pub fn append_table(&self, slot: usize, counts: &[u32; PAGE_KEYS]) {
        let counted = narrow::Narrow::from_table(counts);
        if counted.rows() > 0 {
            self.with_side(slot, |side| side.merge_narrow(&counted));
        }
    }

    /// Adds the rows of `other`. After an error nothing has changed.
    pub fn merge(&mut self, other: &Tally) -> Result<(), Error> {
        let theirs = other.census();
        self.census().check_merge(theirs)?;
        self.enroll(theirs);
        for (number, shelf) in other.shelves.iter().enumerate() {
            for (place, slot) in shelf.get().into_iter().flatten().enumerate() {
                if let Some(theirs) = &*lock(slot) {
                    self.with_side(number * SHELF_SLOTS + place, |ours| ours.merge(theirs));
                }
            }
        }
        Ok(())
    }

    /// Like [`Self::merge`], but frees `other` as it goes.
    pub fn absorb(&mut self, mut other: Tally) -> Result<(), Error> {
        self.census().check_merge(other.census())?;
        self.enroll(other.census());
        for (slot, theirs) in other.sides() {
            let theirs = std::mem::replace(theirs, Side::new(theirs.page));
            self.with_side(slot, |ours| ours.merge(&theirs));
        }
        Ok(())
    }

    /// Every side that holds rows, with its slot, ascending.
    pub fn sides(&mut self) -> impl Iterator<Item = (usize, &mut Side)> {
        let shelves = self.shelves.iter_mut().enumerate();
        shelves.filter_map(|(number, shelf)| Some((number, shelf.get_mut()?))).flat_map(|(number, shelf)| {
            shelf.iter_mut().enumerate().filter_map(move |(place, slot)| {
                let side = slot.get_mut().unwrap_or_else(PoisonError::into_inner).as_deref_mut()?;
                Some((number * SHELF_SLOTS + place, side))
            })
        })
    }

    /// Key ranges that can be evaluated alone, from the highest scores down.
    ///
    /// This seals every side. To do that work in parallel, call [`Side::seal`] first.
    pub fn ranges(&mut self) -> Vec<Range<'_>> {
        let sealed = self.sides().map(|(slot, side)| {
            side.seal();
            (slot, &*side)
        });
        let sealed: Vec<_> = sealed.collect();
        let pages = sealed.chunk_by(|a, b| a.0 / 2 == b.0 / 2).rev();
        pages
            .flat_map(|page| {
                let class = |class| page.iter().find(|(slot, _)| slot % 2 == class).map(|&(_, side)| side);
                Range::split_page([class(0), class(1)])
            })
            .collect()
    }

    fn with_side<R>(&self, slot: usize, change: impl FnOnce(&mut Side) -> R) -> R {
        let shelf = self.shelves[slot / SHELF_SLOTS]
            .get_or_init(|| (0..SHELF_SLOTS).map(|_| Slot::default()).collect());
        let page = u16::try_from(slot / 2).expect("a slot within the shelves has a 16-bit page");
        change(lock(&shelf[slot % SHELF_SLOTS]).get_or_insert_with(|| Box::new(Side::new(page))))
    }
}

/// A poisoned lock means that a panic is already on its way to the caller.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

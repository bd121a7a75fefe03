//! The exact tally: every row's score and class, partitioned by the top bits of its key.
//!
//! Threads append to one shared tally, so its size does not depend on how many there are. No row is
//! ever sorted against a row of another page. When memory is short, pages move to disk a side at a time.

mod banded;
mod blocks;
mod chunks;
mod common_weights;
mod counted;
mod entry;
mod flat;
mod group;
mod lookup;
mod narrow;
mod occupancy;
mod packed;
mod page_range;
mod page_sorter;
mod range;
mod run;
mod runs;
mod scratch;
mod side;
mod sorted_rows;
mod spilled;
mod stretches;
mod view;
mod weight_table;
mod wide_sorter;

use std::cmp::Ordering;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, OnceLock, PoisonError};

pub use common_weights::{Coded, WeightCodes};
pub use entry::Entry;
pub(crate) use lookup::{HalfPairs, Known};
pub use packed::Packed;
use page_range::PageRange;
pub use range::ScoreRange;
pub(crate) use range::{rows_between, weight_between};
pub use scratch::Scratch;
use side::Side;
pub use stretches::Stretches;
pub use view::TallyView;

use crate::memory::{Consumer, MemoryPool, Reservation};
use crate::{Error, RowCounts, key, lock};

/// One class of one page: `2 * page + class`, where positive is 1.
pub const SLOTS: usize = 2 * key::PAGES;
/// Slots are made a shelf at a time, because most data touches few of them.
const SHELF_SLOTS: usize = 512;

type Slot = Mutex<Option<Box<Side>>>;

pub struct Tally {
    shelves: Box<[OnceLock<Box<[Slot]>>]>,
    row_counts: Mutex<RowCounts>,
    weight_codes: WeightCodes,
    resident_rows: Reservation,
    /// For the shelves and sides themselves.
    index: Reservation,
    side_count: AtomicUsize,
    /// The next slot to spill. Going round in turn takes each side when it is at its largest.
    spill_hand: AtomicUsize,
}

impl Tally {
    pub fn new(weighted: bool, pool: &MemoryPool) -> Self {
        Self {
            shelves: (0..SLOTS / SHELF_SLOTS).map(|_| OnceLock::new()).collect(),
            row_counts: Mutex::new(RowCounts::empty(weighted)),
            weight_codes: WeightCodes::default(),
            resident_rows: pool.reserve(Consumer::Tally, 0),
            index: pool.reserve(Consumer::Unspillable, 0),
            side_count: AtomicUsize::new(0),
            spill_hand: AtomicUsize::new(0),
        }
    }

    pub fn row_counts(&self) -> RowCounts {
        *lock(&self.row_counts)
    }

    pub fn pool(&self) -> &MemoryPool {
        self.index.pool()
    }

    /// What the codes of [`Coded`] rows stand for.
    pub fn weight_codes(&self) -> &WeightCodes {
        &self.weight_codes
    }

    /// Records rows whose entries the caller appends, now or later.
    pub fn add_row_counts(&self, rows: RowCounts) {
        lock(&self.row_counts).add(rows);
    }

    /// Callers follow each batch of appends with [`Self::spill_if_needed`].
    pub fn append<E: Entry>(&self, slot: usize, entries: &[E]) {
        E::append(entries, self, slot);
    }

    /// Spills until the tally fits. Every thread that finds it too large helps, so none can outrun the disk.
    pub fn spill_if_needed(&self) -> Result<(), Error> {
        let mut slots_passed = 0;
        while self.resident_rows.must_spill() && slots_passed < SLOTS {
            let slot = self.spill_hand.fetch_add(1, Relaxed) % SLOTS;
            let Some(shelf) = self.shelves[slot / SHELF_SLOTS].get() else {
                self.spill_hand.fetch_add(SHELF_SLOTS - 1 - slot % SHELF_SLOTS, Relaxed);
                slots_passed += SHELF_SLOTS;
                continue;
            };
            slots_passed += 1;
            // Sides smaller than this hold half of its share at most, and are not worth a write.
            let least = self.resident_rows.fair_share() / self.side_count.load(Relaxed).max(1) / 2;
            let taken = lock(&shelf[slot % SHELF_SLOTS])
                .as_mut()
                .filter(|side| side.bytes() > least)
                .map(|side| side.take_for_spilling());
            if let Some(mut taken) = taken {
                let bytes = taken.bytes();
                let outcome = taken.spill(self.pool().file());
                self.resident_rows.shrink(bytes);
                self.with_side(slot, |side| side.merge(taken));
                outcome?;
            }
        }
        Ok(())
    }

    /// Adds the rows of `other`. If the two do not belong together, nothing changes.
    pub fn merge(&mut self, other: &mut Tally) -> Result<(), Error> {
        self.row_counts().check_merge(other.row_counts())?;
        self.add_row_counts(other.row_counts());
        other.sides().try_for_each(|(slot, theirs)| {
            self.with_side(slot, |ours| ours.merge(theirs.duplicate()));
            self.spill_if_needed()
        })
    }

    pub fn view(&mut self) -> TallyView<'_> {
        let row_counts = self.row_counts();
        let sides: Vec<_> = self.sides().map(|(slot, side)| (slot, &*side)).collect();
        let pages = sides.chunk_by(|a, b| a.0 / 2 == b.0 / 2).rev();
        let ranges = pages.flat_map(|page| {
            let class = |class| page.iter().find(|(slot, _)| slot % 2 == class).map(|&(_, side)| side);
            PageRange::split_page([class(0), class(1)])
        });
        TallyView { row_counts, ranges: ranges.map(ScoreRange::page).collect() }
    }

    /// Ascending, each with its slot.
    fn sides(&mut self) -> impl Iterator<Item = (usize, &mut Side)> {
        let shelves = self.shelves.iter_mut().enumerate();
        shelves.filter_map(|(number, shelf)| Some((number, shelf.get_mut()?))).flat_map(|(number, shelf)| {
            shelf.iter_mut().enumerate().filter_map(move |(place, slot)| {
                let side = slot.get_mut().unwrap_or_else(PoisonError::into_inner).as_deref_mut()?;
                Some((number * SHELF_SLOTS + place, side))
            })
        })
    }

    /// Every change to a side goes through here, which keeps account of its memory.
    fn with_side<R>(&self, slot: usize, change: impl FnOnce(&mut Side) -> R) -> R {
        let shelf = self.shelves[slot / SHELF_SLOTS].get_or_init(|| {
            self.index.grow(SHELF_SLOTS * size_of::<Slot>());
            (0..SHELF_SLOTS).map(|_| Slot::default()).collect()
        });
        let mut side = lock(&shelf[slot % SHELF_SLOTS]);
        let index_before = side.as_ref().map_or(0, |side| side.index_bytes());
        let side = side.get_or_insert_with(|| {
            self.side_count.fetch_add(1, Relaxed);
            Box::new(Side::new(u16::try_from(slot / 2).expect("a slot within the shelves has a 16-bit page")))
        });
        let rows_before = side.bytes();
        let result = change(side);
        match side.bytes().cmp(&rows_before) {
            Ordering::Greater => self.resident_rows.grow(side.bytes() - rows_before),
            Ordering::Less => self.resident_rows.shrink(rows_before - side.bytes()),
            Ordering::Equal => {}
        }
        if side.index_bytes() > index_before {
            self.index.grow(side.index_bytes() - index_before);
        }
        result
    }
}

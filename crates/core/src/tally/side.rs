//! One class of one page, in whichever forms its rows arrived.
//!
//! The forms coexist, so a float64 part after float32 parts converts nothing.

use super::Tally;
use super::chunks::Chunks;
use super::narrow::Narrow;
use super::runs::{Group, Keyed, Keys, Run, Runs, Weighted, collapse, combine, normalize, within};

/// A row as a page stores it: `u16` for float32, `u64` for float64, or [`Weighted`] for either.
pub trait Entry: Copy + Default + Send {
    fn append(entries: &[Self], tally: &Tally, slot: usize);
}

impl Entry for u16 {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        tally.with_side(slot, |side| {
            while !side.narrow.try_extend(entries) {
                side.widen();
            }
        });
    }
}

impl Entry for u64 {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        append_to_runs(entries, tally, slot, |side| &mut side.plain);
    }
}

impl Entry for Weighted {
    fn append(entries: &[Self], tally: &Tally, slot: usize) {
        append_to_runs(entries, tally, slot, |side| &mut side.weighted);
    }
}

type Form<E> = fn(&mut Side) -> &mut Runs<E>;

fn append_to_runs<E: Keyed>(entries: &[E], tally: &Tally, slot: usize, form: Form<E>) {
    if let Some(pending) = tally.with_side(slot, |side| form(side).extend(entries)) {
        // Outside the lock, so that threads sort in parallel even when every row is in one page.
        let run = Run::sort(pending);
        tally.with_side(slot, |side| side.store(run, form));
    }
}

pub struct Side {
    pub(super) page: u16,
    pub(super) narrow: Narrow,
    plain: Runs<u64>,
    weighted: Runs<Weighted>,
    /// Each run is less than half as long as the one before it.
    collapsed: Vec<Vec<Group>>,
}

impl Side {
    pub(super) fn new(page: u16) -> Self {
        Self {
            page,
            narrow: Narrow::default(),
            plain: Runs::default(),
            weighted: Runs::default(),
            collapsed: Vec::new(),
        }
    }

    /// Sorts the rows that are still pending. Reading a side sees only sorted rows.
    pub fn seal(&mut self) {
        let (plain, weighted) = (self.plain.take_pending(), self.weighted.take_pending());
        self.sort_and_store(plain, weighted);
    }

    pub(super) fn merge_narrow(&mut self, other: &Narrow) {
        while !self.narrow.try_merge(other) {
            self.widen();
        }
    }

    pub(super) fn merge(&mut self, other: &Side) {
        self.merge_narrow(&other.narrow);
        let (plain, weighted) = (self.plain.merge(&other.plain), self.weighted.merge(&other.weighted));
        self.sort_and_store(plain, weighted);
        other.collapsed.iter().for_each(|groups| self.store_collapsed(groups.clone()));
    }

    /// Moves the 32-bit counts into groups, which count in 64 bits.
    fn widen(&mut self) {
        let narrow = std::mem::take(&mut self.narrow);
        self.store_collapsed(normalize(narrow.groups(self.page).collect()));
    }

    fn sort_and_store(&mut self, plain: Option<Chunks<u64>>, weighted: Option<Chunks<Weighted>>) {
        if let Some(pending) = plain {
            self.store(Run::sort(pending), |side| &mut side.plain);
        }
        if let Some(pending) = weighted {
            self.store(Run::sort(pending), |side| &mut side.weighted);
        }
    }

    fn store<E: Keyed>(&mut self, run: Run<E>, form: Form<E>) {
        if let Some(groups) = form(self).store(run) {
            self.store_collapsed(groups);
        }
    }

    fn store_collapsed(&mut self, mut groups: Vec<Group>) {
        while let Some(mut previous) = self.collapsed.pop_if(|previous| previous.len() <= 2 * groups.len()) {
            previous.append(&mut groups);
            groups = normalize(previous);
        }
        self.collapsed.push(groups);
    }

    fn run_count(&self) -> usize {
        self.plain.sorted.len() + self.weighted.sorted.len() + self.collapsed.len()
    }

    pub(super) fn is_narrow(&self) -> bool {
        self.run_count() == 0
    }

    /// Every `stride`th key of each run.
    pub(super) fn sample_keys(&self, stride: usize) -> impl Iterator<Item = u64> {
        fn sample<E: Keyed>(runs: &[Vec<E>], stride: usize) -> impl Iterator<Item = u64> {
            runs.iter().flat_map(move |run| run.chunks_exact(stride).map(|stretch| stretch[0].key()))
        }
        sample(&self.plain.sorted, stride)
            .chain(sample(&self.weighted.sorted, stride))
            .chain(sample(&self.collapsed, stride))
    }

    /// The rows and weight within `keys`.
    pub(super) fn total(&self, keys: &Keys) -> Group {
        let unweighted = |rows: u64| Group { key: 0, rows, weight: rows as f64 };
        let narrow = match *keys == (0..=u64::MAX) {
            true => unweighted(self.narrow.rows().into()),
            false => combine(self.narrow_groups(keys)),
        };
        let plain = self.plain.sorted.iter().map(|run| unweighted(within(run, keys).len() as u64));
        let weighted = self.weighted.sorted.iter().flat_map(|run| within(run, keys)).map(|row| row.group());
        let collapsed = self.collapsed.iter().flat_map(|run| within(run, keys)).copied();
        combine(plain.chain(weighted).chain(collapsed).chain([narrow]))
    }

    /// One group for each distinct key within `keys`, ascending.
    pub(super) fn groups(&self, keys: &Keys) -> Vec<Group> {
        let mut groups: Vec<_> = self.narrow_groups(keys).collect();
        let is_one_run = groups.is_empty() && self.run_count() == 1;
        self.plain.sorted.iter().for_each(|run| groups.extend(collapse(within(run, keys))));
        self.weighted.sorted.iter().for_each(|run| groups.extend(collapse(within(run, keys))));
        self.collapsed.iter().for_each(|run| groups.extend_from_slice(within(run, keys)));
        if is_one_run { groups } else { normalize(groups) }
    }

    fn narrow_groups(&self, keys: &Keys) -> impl Iterator<Item = Group> {
        self.narrow.groups(self.page).filter(move |group| keys.contains(&group.key))
    }
}

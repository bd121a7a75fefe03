//! One class of one page, in whichever forms its rows arrived.
//!
//! The forms coexist, so a float64 part after float32 parts converts nothing.

use std::sync::Arc;

use super::common_weights::ByWeight;
use super::group::{ALL_KEYS, Group, KeyRange, Keyed, Weighted, combine, merge_into};
use super::narrow::Narrow;
use super::run::Run;
use super::runs::{AnyRuns, Runs, Visitor};
use crate::memory::SpillFile;
use crate::{Error, NarrowWeighted};

pub(super) type RunsOf<E> = fn(&mut Side) -> &mut Runs<E>;

/// The weighted lists and the runs are made on first use, since scores of any bits make 131,072 sides, and most use one form.
#[derive(Default)]
pub(super) struct Side {
    pub(super) page: u16,
    /// Unweighted float32 rows.
    pub(super) narrow: Narrow,
    by_weight: Option<Box<ByWeight>>,
    plain: Option<Box<Runs<u64>>>,
    weighted: Option<Box<Runs<Weighted>>>,
    narrow_weighted: Option<Box<Runs<NarrowWeighted>>>,
    collapsed: Option<Box<Runs<Group>>>,
}

impl Side {
    pub(super) fn new(page: u16) -> Self {
        Self { page, ..Self::default() }
    }

    pub(super) fn plain(&mut self) -> &mut Runs<u64> {
        self.plain.get_or_insert_default()
    }

    pub(super) fn weighted(&mut self) -> &mut Runs<Weighted> {
        self.weighted.get_or_insert_default()
    }

    pub(super) fn narrow_weighted(&mut self) -> &mut Runs<NarrowWeighted> {
        self.narrow_weighted.get_or_insert_default()
    }

    /// The memory that spilling would free.
    #[inline]
    pub(super) fn bytes(&self) -> usize {
        fn of<E: Keyed>(runs: &Option<Box<Runs<E>>>) -> usize {
            runs.as_ref().map_or(0, |runs| runs.bytes())
        }
        let of_runs = of(&self.plain) + of(&self.weighted) + of(&self.narrow_weighted) + of(&self.collapsed);
        self.narrow.bytes() + self.by_weight.as_ref().map_or(0, |lists| lists.bytes()) + of_runs
    }

    /// The memory that it would keep.
    #[inline]
    pub(super) fn index_bytes(&self) -> usize {
        size_of::<Self>()
            + self.by_weight.as_ref().map_or(0, |lists| lists.index_bytes())
            + size_of::<Runs<u64>>() * self.runs().count()
    }

    /// Changes the float32 rows of one weight, or those without any, once they have room for `rows` more.
    pub(super) fn change_narrow<R>(
        &mut self,
        weight: Option<f64>,
        rows: u32,
        change: impl FnOnce(&mut Narrow) -> R,
    ) -> R {
        let page = self.page;
        let change = |narrow: &mut Narrow| {
            let excess = (!narrow.has_room(rows)).then(|| narrow.take_as_groups(page, weight.unwrap_or(1.0)));
            (excess, change(narrow))
        };
        let (excess, result) = match weight {
            None => change(&mut self.narrow),
            Some(weight) => self.by_weight.get_or_insert_default().change(weight, change),
        };
        if let Some(groups) = excess {
            self.add_groups(groups);
        }
        result
    }

    pub(super) fn merge_narrow(&mut self, weight: Option<f64>, other: Narrow) {
        self.change_narrow(weight, other.resident_rows(), |narrow| narrow.merge(other));
    }

    /// The groups ascend.
    pub(super) fn add_groups(&mut self, groups: Vec<Group>) {
        self.collapsed.get_or_insert_default().push_joined(groups);
    }

    pub(super) fn merge(&mut self, other: Side) {
        self.merge_narrow(None, other.narrow);
        for (weight, rows) in other.by_weight.into_iter().flat_map(|lists| lists.into_lists()) {
            // Tallies with codes of their own could bring weights without end. A list that cannot be read stays one.
            if self.by_weight.as_ref().is_some_and(|lists| !lists.has_room_for(weight))
                && let Ok(groups) = rows.groups(self.page, &ALL_KEYS, weight)
            {
                self.add_groups(groups);
            } else {
                self.merge_narrow(Some(weight), rows);
            }
        }
        self.merge_runs(other.plain, Self::plain);
        self.merge_runs(other.weighted, Self::weighted);
        self.merge_runs(other.narrow_weighted, Self::narrow_weighted);
        if let Some(runs) = other.collapsed {
            self.collapsed.get_or_insert_default().merge_joined(*runs);
        }
    }

    fn merge_runs<E: Keyed>(&mut self, other: Option<Box<Runs<E>>>, form: RunsOf<E>) {
        if let Some(pending) = other.and_then(|runs| form(self).merge(*runs)) {
            self.store(pending.into_run(), form);
        }
    }

    pub(super) fn duplicate(&self) -> Self {
        Self {
            page: self.page,
            narrow: self.narrow.clone(),
            by_weight: self.by_weight.clone(),
            plain: self.plain.as_ref().map(|runs| runs.duplicate().into()),
            weighted: self.weighted.as_ref().map(|runs| runs.duplicate().into()),
            narrow_weighted: self.narrow_weighted.as_ref().map(|runs| runs.duplicate().into()),
            collapsed: self.collapsed.as_ref().map(|runs| runs.duplicate().into()),
        }
    }

    /// A side to spill while this one takes more rows, and then to merge back.
    pub(super) fn take_for_spilling(&mut self) -> Self {
        Self {
            page: self.page,
            narrow: self.narrow.take_for_spilling(),
            by_weight: self.by_weight.as_mut().map(|lists| lists.take_for_spilling().into()),
            plain: self.plain.as_mut().map(|runs| runs.take_for_spilling().into()),
            weighted: self.weighted.as_mut().map(|runs| runs.take_for_spilling().into()),
            narrow_weighted: self.narrow_weighted.as_mut().map(|runs| runs.take_for_spilling().into()),
            collapsed: self.collapsed.as_mut().map(|runs| runs.take_for_spilling().into()),
        }
    }

    pub(super) fn spill(&mut self, file: &Arc<SpillFile>) -> Result<(), Error> {
        self.narrow.spill(file)?;
        self.by_weight.as_mut().map_or(Ok(()), |lists| lists.spill(file))?;
        self.spill_runs(self.plain.is_some(), Self::plain, file)?;
        self.spill_runs(self.weighted.is_some(), Self::weighted, file)?;
        self.spill_runs(self.narrow_weighted.is_some(), Self::narrow_weighted, file)?;
        // Last, since rows of the other forms may have collapsed.
        self.collapsed.as_mut().map_or(Ok(()), |runs| runs.spill(file))
    }

    fn spill_runs<E: Keyed>(
        &mut self,
        are_made: bool,
        form: RunsOf<E>,
        file: &Arc<SpillFile>,
    ) -> Result<(), Error> {
        if !are_made {
            return Ok(());
        }
        if let Some(pending) = form(self).take_pending() {
            self.store(pending.into_run(), form);
        }
        form(self).spill(file)
    }

    pub(super) fn store<E: Keyed>(&mut self, run: Run<E>, form: RunsOf<E>) {
        if let Some(groups) = form(self).store(run) {
            self.add_groups(groups);
        }
    }

    /// Passes on the entries of runs within `keys`, in no order.
    #[inline(always)]
    pub(super) fn visit(&self, keys: &KeyRange, visitor: &mut impl Visitor) -> Result<(), Error> {
        if let Some(runs) = &self.plain {
            runs.visit(keys, visitor)?;
        }
        if let Some(runs) = &self.weighted {
            runs.visit(keys, visitor)?;
        }
        if let Some(runs) = &self.narrow_weighted {
            runs.visit(keys, visitor)?;
        }
        if let Some(runs) = &self.collapsed {
            runs.visit(keys, visitor)?;
        }
        Ok(())
    }

    #[inline]
    fn runs(&self) -> impl Iterator<Item = &dyn AnyRuns> {
        fn erased<E: Keyed>(runs: &Option<Box<Runs<E>>>) -> Option<&dyn AnyRuns> {
            Some(runs.as_deref()?)
        }
        [erased(&self.plain), erased(&self.weighted), erased(&self.narrow_weighted), erased(&self.collapsed)]
            .into_iter()
            .flatten()
    }

    /// The rows that are in no run, each list with the weight of one row.
    pub(super) fn narrow_lists(&self) -> impl Iterator<Item = (f64, &Narrow)> {
        let weighted =
            self.by_weight.iter().flat_map(|lists| lists.lists()).map(|(weight, rows)| (*weight, rows));
        weighted.chain([(1.0, &self.narrow)]).filter(|(_, rows)| rows.rows() > 0)
    }

    /// Whether 32-bit counters can sort it.
    pub(super) fn is_narrow(&self) -> bool {
        self.entries() == 0 && self.by_weight.is_none() && self.narrow.rows() <= u32::MAX.into()
    }

    /// Whether every row is an entry of its own in a run.
    pub(super) fn has_only_single_rows(&self) -> bool {
        self.collapsed.is_none() && self.narrow_lists().next().is_none()
    }

    pub(super) fn has_weighted_rows(&self) -> bool {
        self.weighted.is_some() || self.narrow_weighted.is_some()
    }

    /// The number of entries in its runs.
    pub(super) fn entries(&self) -> usize {
        self.runs().map(|runs| runs.len()).sum()
    }

    pub(super) fn samples(&self) -> impl Iterator<Item = (u64, usize)> {
        self.runs().flat_map(|runs| runs.samples())
    }

    /// The rows and weight within `keys`.
    pub(super) fn total(&self, keys: &KeyRange) -> Result<Group, Error> {
        let of_lists = self.narrow_lists().map(|(weight, rows)| match *keys == ALL_KEYS {
            true => Ok(Group::repeated(0, rows.rows(), weight)),
            false => rows.groups(self.page, keys, weight).map(combine),
        });
        let totals = of_lists.chain(self.runs().map(|runs| runs.total(keys)));
        totals.collect::<Result<Vec<_>, _>>().map(combine)
    }

    /// One group for each distinct key within `keys`, ascending.
    pub(super) fn groups(&self, keys: &KeyRange) -> Result<Vec<Group>, Error> {
        let mut groups = Vec::new();
        for (weight, rows) in self.narrow_lists() {
            merge_into(&mut groups, rows.groups(self.page, keys, weight)?);
        }
        self.runs().try_for_each(|runs| runs.gather(keys, &mut groups))?;
        Ok(groups)
    }
}

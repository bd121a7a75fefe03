//! The kept rows of one slice, in the order that suits their unit.

use std::sync::Mutex;

use bineval_core::shuffle::Tag;
use bineval_core::{Batch, Error, KeptBatch, OwnedBatch, RowUsers, lock};

use super::records::{ByCluster, Carried, Carrier};
use super::samples;
use crate::groups::Records;
use crate::{ExactCounter, Isa, Workspace};

pub(super) enum UnitStore {
    /// As they came. They are counted later, unless they turn out to be few enough to sort.
    Rows(Mutex<Vec<KeptBatch>>),
    Clusters(Box<ClusterStore>),
}

/// A row whose cluster has a number keeps that in its tag, and so takes less than half the room.
pub(super) struct ClusterStore {
    pub(super) numbered: Records<()>,
    pub(super) numbered_pairs: Records<f64>,
    pub(super) others: Records<ByCluster>,
    /// One for each model, or none if the caller counts the rows.
    pub(super) counters: Vec<ExactCounter>,
    has_samples: bool,
}

impl UnitStore {
    pub(super) fn by_row() -> Self {
        Self::Rows(Mutex::default())
    }

    /// It counts the rows of `counted_models` too.
    pub(super) fn by_cluster(
        counted_models: usize,
        weighted: bool,
        has_samples: bool,
        workspace: &Workspace,
    ) -> Self {
        Self::Clusters(Box::new(ClusterStore {
            numbered: Records::new(workspace),
            numbered_pairs: Records::new(workspace),
            others: Records::new(workspace),
            counters: (0..counted_models)
                .map(|_| ExactCounter::new(weighted, &workspace.pool, Isa::best()))
                .collect(),
            has_samples,
        }))
    }

    /// There is a batch for each model.
    pub(super) fn add(
        &self,
        batches: &[Batch],
        clusters: RowUsers,
        workspace: &Workspace,
    ) -> Result<(), Error> {
        match self {
            Self::Rows(kept) => KeptBatch::new(batches, &workspace.pool).map(|batch| lock(kept).push(batch)),
            Self::Clusters(store) => store.add(batches, clusters),
        }
    }
}

impl ClusterStore {
    fn count<'a>(&self, models: impl Iterator<Item = Batch<'a>>) -> Result<(), Error> {
        self.counters.iter().zip(models).try_for_each(|(counter, batch)| counter.count(batch))
    }

    fn add(&self, batches: &[Batch], clusters: RowUsers) -> Result<(), Error> {
        match self.has_samples {
            true => self.count(samples::split(batches).iter().map(OwnedBatch::batch)),
            false => self.count(batches.iter().copied()),
        }?;
        let (first, last) = (batches[0], batches[batches.len() - 1].scores);
        match batches.len() {
            1 => add_numbered(&self.numbered, first, clusters, |_| ()),
            _ => add_numbered(&self.numbered_pairs, first, clusters, |row| last.at(row)),
        }?;
        let others = clusters.others;
        if others.iter().all(|cluster| cluster.number().is_some()) {
            return Ok(());
        }
        self.others.add(first, |row, label| {
            let carried = Carried { last_score: last.at(row), cluster: others[row] };
            others[row].number().is_none().then_some((Tag::new(0, label), ByCluster(carried)))
        })
    }
}

fn add_numbered<X: Carrier>(
    records: &Records<X>,
    batch: Batch,
    RowUsers { numbers, others }: RowUsers,
    carry: impl Fn(usize) -> X,
) -> Result<(), Error> {
    match others.is_empty() {
        true => records.add(batch, |row, label| Some((Tag::new(numbers[row], label), carry(row)))),
        false => records.add(batch, |row, label| Some((Tag::new(others[row].number()?, label), carry(row)))),
    }
}

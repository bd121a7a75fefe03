//! Rows on their way to standard errors: each gets its ranks from the reducer of its score, and is then summed.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, PoisonError};

use bineval_core::distributed::{Cohort, Cuts, GroupCuts, InfluenceSums, Outbox, Row, Section, SliceId};
use bineval_core::memory::Consumer;
use bineval_core::units::{ClusterEnd, OpenCluster, RankTable};
use bineval_core::{RowCounts, lock};
use bineval_cpu::ClusteredRows;
use bineval_model::Error;
use serde::{Deserialize, Serialize};

use super::stretches::{Stretch, map_stretches};
use super::task::Task;
use crate::distributed::{Kind, read};

#[derive(Serialize, Deserialize)]
pub(crate) enum Destination {
    /// The reducer of a row's score under one model.
    Score(Cuts, usize),
    Cluster(GroupCuts),
    User(GroupCuts),
}

/// What one reducer's rows add up to.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Influences {
    pub(crate) checksum: u64,
    pub(crate) of_cohorts: BTreeMap<usize, InfluenceSums>,
}

impl Destination {
    fn send(&self, task: &Task, rows: &[Row], outbox: &mut Outbox) -> Result<(), Error> {
        let studies = task.studies();
        let reducer = |row: &Row| match self {
            Self::Score(cuts, model) => {
                cuts.reducer_of(task.layout.section(studies, row.cohort, *model), row.scores[*model])
            }
            Self::Cluster(cuts) => cuts.reducer_of_row(row, row.cluster),
            Self::User(cuts) => cuts.reducer_of_row(row, row.user),
        };
        Ok(rows.iter().try_for_each(|row| row.send(reducer(row), outbox))?)
    }
}

/// The first message says what the mapper's numbers for slices stand for.
pub(super) fn route(
    task: &Task,
    destination: &Destination,
    mut messages: impl Iterator<Item = impl AsRef<[u8]>>,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    let Some(ids) = messages.next() else { return Ok(()) };
    let number = |id: SliceId| task.layout.slices.binary_search(&id).ok();
    // Where the mapper has found a new slice, its rows will be missed.
    let Some(numbers) = read::<Vec<_>>(ids.as_ref())?.into_iter().map(number).collect::<Option<Vec<_>>>()
    else {
        return Ok(());
    };
    let studies = task.studies();
    for message in messages {
        let mut rows = Row::read_all(message.as_ref())?;
        for row in &mut rows {
            row.cohort = studies.cohort(numbers[studies.slice_of(row.cohort)], row.cohort % studies.count);
        }
        destination.send(task, &rows, outbox)?;
    }
    Ok(())
}

/// The reducer's parcels come before its rows. If those are not the ones that were added up, its rows will be missed.
pub(super) fn rank(
    task: &Task,
    model: usize,
    next: Option<&Destination>,
    messages: impl Iterator<Item = (Kind, impl AsRef<[u8]>)>,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    let (layout, studies, evaluator) = (&task.layout, task.studies(), task.setup.evaluator());
    let mut messages = messages.peekable();
    let parcels = std::iter::from_fn(|| Some(messages.next_if(|(kind, _)| *kind == Kind::Parcel)?.1));
    let covers = |section: Section| studies.models == 1 || (section.column == 0) == (model == 0);
    let room_for_tables = task.setup.runtime.memory.reserve(Consumer::Unspillable, 0);
    let table = |stretch: &Stretch| {
        room_for_tables.grow(stretch.total.most_positive_scores() * RankTable::BYTES_PER_ENTRY);
        evaluator.rank_table(&stretch.plan, stretch.view)
    };
    let Some(tables) = map_stretches(task, covers, parcels, table)? else { return Ok(()) };
    let kind = RowCounts { has_wide_scores: true, ..RowCounts::empty(false) };
    let mut summer = InfluenceSummer::default();
    for (_, message) in messages {
        let mut rows = Row::read_all(message.as_ref())?;
        rows.sort_by_cached_key(|row| row.cohort);
        for rows in rows.chunk_by_mut(|a, b| a.cohort == b.cohort) {
            let section = layout.section(studies, rows[0].cohort, model);
            // Without a table here, these rows have no weight, and so need no ranks.
            if let Some(table) = tables.get(&section) {
                let stretches = &layout.sections[&section];
                let lower_slopes = stretches.lower_slopes[stretches.place_of(task.key)];
                let (batch, mut ranks) = (Row::batch(rows, model, kind), Vec::new());
                evaluator.look_up(table, batch.batch().labels, batch.batch().scores, &mut ranks);
                for (row, [placement, precision]) in rows.iter_mut().zip(ranks) {
                    row.ranks[model] = Some([placement, precision + lower_slopes[usize::from(row.label)]]);
                }
            }
            match next {
                Some(destination) => destination.send(task, rows, outbox)?,
                None => {
                    summer.note(task, rows);
                    summer.add(task, rows, &[], None)?;
                }
            }
        }
    }
    if next.is_none() { task.reply(&summer.finish(), outbox) } else { Ok(()) }
}

pub(super) fn sum_clusters(
    task: &Task,
    messages: impl Iterator<Item = impl AsRef<[u8]>>,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    let clustered = ClusteredRows::new(&task.setup.workspace());
    let mut summer = InfluenceSummer::default();
    for message in messages {
        let rows = Row::read_all(message.as_ref())?;
        summer.note(task, &rows);
        clustered.add(&rows)?;
    }
    let summer = Mutex::new(summer);
    clustered
        .for_each_chunk(|rows, ends, large_cluster| lock(&summer).add(task, rows, ends, large_cluster))?;
    task.reply(&summer.into_inner().unwrap_or_else(PoisonError::into_inner).finish(), outbox)
}

#[derive(Default)]
struct InfluenceSummer {
    checksum: u64,
    cohorts: BTreeMap<usize, (Cohort, InfluenceSums)>,
    /// By cohort and number.
    large_clusters: HashMap<(usize, usize), OpenCluster>,
}

impl InfluenceSummer {
    fn note(&mut self, task: &Task, rows: &[Row]) {
        self.checksum = self.checksum.wrapping_add(task.layout.checksum(task.studies(), rows));
    }

    /// The rows are of one cohort. The rest is as in [`ClusteredRows::for_each_chunk`].
    fn add(
        &mut self,
        task: &Task,
        rows: &[Row],
        ends: &[ClusterEnd],
        large_cluster: Option<usize>,
    ) -> Result<(), bineval_core::Error> {
        let number = rows[0].cohort;
        let (cohort, sums) = match self.cohorts.entry(number) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert((task.layout.cohort(&task.setup.job, number)?, InfluenceSums::default()))
            }
        };
        let open = cohort.add(sums, rows, ends);
        if let Some(cluster) = large_cluster {
            self.large_clusters.entry((number, cluster)).or_default().combine(open);
        }
        Ok(())
    }

    fn finish(mut self) -> Influences {
        for ((number, _), cluster) in self.large_clusters {
            self.cohorts.entry(number).and_modify(|(cohort, sums)| cohort.add_cluster(sums, cluster));
        }
        let of_cohorts = self.cohorts.into_iter().map(|(number, (_, sums))| (number, sums)).collect();
        Influences { checksum: self.checksum, of_cohorts }
    }
}

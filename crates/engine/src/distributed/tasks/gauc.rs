//! GAUC, on the reducer of each user, and its standard error, on the reducer of each cluster.

use std::collections::{BTreeMap, BTreeSet};

use bineval_core::distributed::{GroupCuts, Outbox, Row, checksum_of_groups, read_groups, send_group};
use bineval_core::{GaucSpread, GaucSums, RowCounts};
use bineval_cpu::{KeptGroups, Users};
use bineval_model::Error;
use serde::{Deserialize, Serialize};

use super::task::Task;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct GroupSums {
    pub(crate) checksum_of_rows: u64,
    /// The checksum of the groups that were sent on.
    pub(crate) checksum_of_groups: u64,
    /// For each cohort, the sums of each model.
    pub(crate) of_cohorts: BTreeMap<usize, Vec<GaucSums>>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct GroupSpreads {
    pub(crate) checksum_of_groups: u64,
    pub(crate) of_cohorts: BTreeMap<usize, GaucSpread>,
}

pub(super) fn sum_groups(
    task: &Task,
    cuts_of_clusters: Option<&GroupCuts>,
    messages: impl Iterator<Item = impl AsRef<[u8]>>,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    let (layout, studies, workspace) = (&task.layout, task.studies(), task.setup.workspace());
    // The rows of each class tell the groups whether one is rare.
    let RowCounts { positives, negatives, .. } = layout.sections[&layout.section(studies, 0, 0)].row_counts;
    let kind = RowCounts { positives, negatives, weighted: task.setup.job.keeps_weights(), ..layout.kind() };
    let models = Vec::from_iter((0..studies.models).map(|_| (Users::new(&workspace), kind)));
    let (mut reply, mut cohorts) = (GroupSums::default(), BTreeSet::new());
    for message in messages {
        let rows = Row::read_all(message.as_ref())?;
        reply.checksum_of_rows = reply.checksum_of_rows.wrapping_add(layout.checksum(studies, &rows));
        cohorts.extend(rows.iter().map(|row| row.cohort));
        models
            .iter()
            .enumerate()
            .try_for_each(|(model, (users, _))| users.add_cohorts(&rows, model, kind))?;
    }
    let kept = cuts_of_clusters.map(|_| KeptGroups::new(&workspace));
    let sums =
        Users::sums(models, layout.cohorts(studies), &task.setup.evaluator(), kept.as_ref(), &workspace)?;
    reply.of_cohorts = sums.into_iter().enumerate().filter(|(cohort, _)| cohorts.contains(cohort)).collect();
    if let Some((kept, cuts)) = kept.zip(cuts_of_clusters) {
        kept.for_each_piece(|groups| {
            reply.checksum_of_groups = reply.checksum_of_groups.wrapping_add(checksum_of_groups(groups));
            groups.iter().try_for_each(|group| send_group(group, cuts, outbox))
        })?;
    }
    task.reply(&reply, outbox)
}

/// `sums` has each model's over all the reducers, for each cohort.
pub(super) fn spread_groups(
    task: &Task,
    sums: &[Vec<GaucSums>],
    messages: impl Iterator<Item = impl AsRef<[u8]>>,
    outbox: &mut Outbox,
) -> Result<(), Error> {
    let kept = KeptGroups::new(&task.setup.workspace());
    let (mut checksum, mut cohorts) = (0u64, BTreeSet::new());
    for message in messages {
        let groups = read_groups(message.as_ref())?;
        checksum = checksum.wrapping_add(checksum_of_groups(groups));
        cohorts.extend(groups.iter().map(|group| group.tag.number() as usize));
        kept.add(groups.iter().copied())?;
    }
    let spreads = kept.spreads(sums)?;
    let of_cohorts = cohorts.into_iter().map(|cohort| (cohort, spreads[cohort])).collect();
    task.reply(&GroupSpreads { checksum_of_groups: checksum, of_cohorts }, outbox)
}

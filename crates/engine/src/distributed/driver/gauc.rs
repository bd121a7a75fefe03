//! GAUC: rows go to the reducer of their user, and for its standard error each user's AUC to that of its cluster.

use bineval_core::{GaucSpread, GaucSums};
use bineval_cpu::GaucOfSlice;
use bineval_model::References;

use super::run::{DistributedRun, Stop, require_same};
use crate::distributed::Kind;
use crate::distributed::tasks::{Destination, GroupSpreads, GroupSums, Step};

/// For each cohort. With `references`, they have their errors.
pub(super) fn gauc(
    run: &mut DistributedRun,
    references: Option<&References>,
) -> Result<Vec<GaucOfSlice>, Stop> {
    let (studies, cuts) = (run.studies(), run.group_cuts()?);
    let rows = run.route_rows(Destination::User(cuts.clone()))?;
    let shuffled = run.cluster.shuffle(&[rows], cuts.reducers)?;
    let summed = run.perform(shuffled, &Step::SumGroups(references.map(|_| cuts.clone())))?;
    if references.is_some() {
        run.cluster.keep(summed)?;
    }
    let empty = vec![GaucSums::new(run.setup.job.settings.gauc_weight); studies.models];
    let mut sums = vec![empty; run.layout.cohorts(studies)];
    let (mut of_rows, mut of_groups) = (0u64, 0u64);
    for (_, reply) in run.replies::<GroupSums>(summed)? {
        of_rows = of_rows.wrapping_add(reply.checksum_of_rows);
        of_groups = of_groups.wrapping_add(reply.checksum_of_groups);
        for (cohort, theirs) in reply.of_cohorts {
            sums[cohort].iter_mut().zip(theirs).for_each(|(ours, theirs)| ours.combine(theirs));
        }
    }
    require_same(of_rows, run.checksum_of_rows)?;

    let mut spreads = vec![GaucSpread::default(); sums.len()];
    if references.is_some() {
        let groups = run.cluster.select(summed, Kind::KeptGroups..=Kind::KeptGroups)?;
        let shuffled = run.cluster.shuffle(&[groups], cuts.reducers)?;
        let spread = run.perform(shuffled, &Step::SpreadGroups(sums.clone()))?;
        let mut of_spread_groups = 0u64;
        for (_, reply) in run.replies::<GroupSpreads>(spread)? {
            of_spread_groups = of_spread_groups.wrapping_add(reply.checksum_of_groups);
            reply.of_cohorts.into_iter().for_each(|(cohort, theirs)| spreads[cohort].combine(theirs));
        }
        require_same(of_spread_groups, of_groups)?;
    }
    let of_cohort = |(sums, spread)| GaucOfSlice::new(sums, Some(spread).zip(references));
    Ok(sums.into_iter().zip(spreads).map(of_cohort).collect())
}

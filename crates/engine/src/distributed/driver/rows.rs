//! The journey of the rows for standard errors: to the reducer of each of their scores, and then of their cluster.

use bineval_core::distributed::InfluenceSums;

use super::run::{DistributedRun, Stop, require_same};
use crate::distributed::tasks::{Destination, Influences, Step};

/// For each cohort. Every section has been folded.
pub(super) fn influences(run: &mut DistributedRun) -> Result<Vec<InfluenceSums>, Stop> {
    let studies = run.studies();
    let cuts_of_clusters = run.setup.job.has_clusters().then(|| run.group_cuts()).transpose()?;
    let mut records = run.route_rows(Destination::Score(run.cuts.clone(), 0))?;
    for model in 0..studies.models {
        let next = match model + 1 < studies.models {
            true => Some(Destination::Score(run.cuts.clone(), model + 1)),
            false => cuts_of_clusters.clone().map(Destination::Cluster),
        };
        let shuffled = run.cluster.shuffle(&[run.shuffled_parcels, records], run.cuts.reducers())?;
        records = run.perform(shuffled, &Step::Rank { model, next })?;
    }
    if let Some(cuts) = cuts_of_clusters {
        let shuffled = run.cluster.shuffle(&[records], cuts.reducers)?;
        records = run.perform(shuffled, &Step::SumClusters)?;
    }
    let mut sums = Vec::from_iter((0..run.layout.cohorts(studies)).map(|_| InfluenceSums::default()));
    let mut checksum = 0u64;
    for (_, reply) in run.replies::<Influences>(records)? {
        checksum = checksum.wrapping_add(reply.checksum);
        reply.of_cohorts.into_iter().for_each(|(cohort, theirs)| sums[cohort].combine(theirs));
    }
    require_same(checksum, run.checksum_of_rows).map(|()| sums)
}

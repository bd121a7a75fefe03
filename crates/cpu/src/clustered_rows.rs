//! Brings the ranked rows of each cluster together, on the reducer that Spark sent them to.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::distributed::Row;
use bineval_core::shuffle::{Extra, Form, Record, Tag};
use bineval_core::units::{ClusterEnd, Ranks};
use bineval_core::{Error, User, Weighted};
use bytemuck::{Pod, Zeroable};

use crate::Workspace;
use crate::groups::{ShuffleWriter, for_each_part, for_each_piece};
use crate::tuning::CACHED_CHUNK_ROWS;

pub struct ClusteredRows {
    records: ShuffleWriter<RankedRecord>,
    workspace: Workspace,
}

/// Its tag has its cohort, and its form the first model's score.
type RankedRecord = Record<Weighted, Ranked>;

#[repr(C, packed)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Ranked {
    last_score: f64,
    ranks: [Ranks; 2],
    cluster: User,
}

impl Extra for Ranked {
    fn group(self, tag: Tag) -> u128 {
        self.cluster.group(tag)
    }
}

impl ClusteredRows {
    pub fn new(workspace: &Workspace) -> Self {
        Self { records: ShuffleWriter::new(&workspace.pool), workspace: workspace.clone() }
    }

    pub fn add(&self, rows: &[Row]) -> Result<(), Error> {
        self.records.extend(rows.iter().map(record_of))
    }

    /// `take` is given rows of one cohort on any thread, and whether each is the last of its cluster. They are of whole
    /// clusters, or else some rows of a large one, which come with a number that all its parts have.
    pub fn for_each_chunk(
        mut self,
        take: impl Fn(&[Row], &[ClusterEnd], Option<usize>) -> Result<(), Error> + Sync,
    ) -> Result<(), Error> {
        let large_clusters = AtomicUsize::new(0);
        let pass_on = |records: &[RankedRecord], ends: &[ClusterEnd], large_cluster| {
            take(&Vec::from_iter(records.iter().map(row_of)), ends, large_cluster)
        };
        let visit_small = |(): &mut (), records: &mut [RankedRecord], _: &mut Vec<_>| {
            // The cohort is the highest part of a group.
            records.sort_unstable_by_key(Record::group);
            let mut ends = Vec::new();
            for (index, record) in records.iter().enumerate() {
                let next = records.get(index + 1).filter(|next| next.tag.number() == record.tag.number());
                let is_last = next.is_none_or(|next| next.group() != record.group());
                let end = ClusterEnd::of_row(is_last, is_nobodys(record));
                ends.push(end);
                if next.is_none() || (end.is_reached() && ends.len() >= CACHED_CHUNK_ROWS) {
                    pass_on(&records[index + 1 - ends.len()..=index], &ends, None)?;
                    ends.clear();
                }
            }
            Ok(())
        };
        let parts = self.records.shuffle()?.take_parts();
        for_each_part(parts, &self.workspace, visit_small, |(), part| {
            let is_nobody = is_nobodys(&part.first()?);
            let large_cluster = (!is_nobody).then(|| large_clusters.fetch_add(1, Relaxed));
            for_each_piece(part, &self.workspace, |records| {
                pass_on(records, &vec![ClusterEnd::of_row(false, is_nobody); records.len()], large_cluster)
            })
        })
        .map(drop)
    }
}

/// Such a row is a cluster of its own.
fn is_nobodys(record: &RankedRecord) -> bool {
    record.extra.cluster == User::NULL
}

#[expect(clippy::cast_possible_truncation, reason = "the results of 2^31 cohorts would not fit in memory")]
fn record_of(row: &Row) -> RankedRecord {
    Record {
        tag: Tag::new(row.cohort as u32, row.label),
        form: Weighted::new(row.scores[0], row.weight.unwrap_or(1.0)),
        extra: Ranked {
            last_score: row.scores[1],
            ranks: row.ranks.map(Option::unwrap_or_default),
            cluster: row.cluster.unwrap_or(User::NULL),
        },
    }
}

fn row_of(&Record { tag, form, extra: Ranked { last_score, ranks, cluster } }: &RankedRecord) -> Row {
    Row {
        cohort: tag.number() as usize,
        label: tag.is_positive(),
        weight: Some(form.weight),
        scores: [form.score(), last_score],
        user: None,
        cluster: Some(cluster),
        ranks: ranks.map(Some),
    }
}

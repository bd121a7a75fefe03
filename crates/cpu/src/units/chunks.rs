//! Cuts the kept rows of one slice into chunks that can each be summed alone.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::shuffle::{Form, Record};
use bineval_core::units::ClusterEnd;
use bineval_core::{Error, KeptBatch, OwnedBatch, RowCounts, User, lock};
use rayon::prelude::*;

use super::records::{Carrier, arrange, columns};
use super::store::{ClusterStore, UnitStore};
use crate::groups::{Records, for_each_part, for_each_piece, with_shuffle};
use crate::{Isa, Workspace};

/// With clusters, it has whole ones, or else some rows of one that is large.
pub(super) struct UnitChunk {
    pub(super) models: Vec<OwnedBatch>,
    /// Whether each row is the last of its cluster. It is empty without clusters.
    pub(super) ends: Vec<ClusterEnd>,
    /// A number that all the chunks of one large cluster have.
    pub(super) large_cluster: Option<usize>,
}

pub(super) struct Chunker<'a> {
    pub(super) chunk_rows: usize,
    /// Whether the rows have weights, and what widths each model's scores have.
    pub(super) kinds: &'a [RowCounts],
    pub(super) isa: Isa,
    pub(super) workspace: &'a Workspace,
    /// It is called on any thread.
    pub(super) take: &'a (dyn Fn(UnitChunk) -> Result<(), Error> + Sync),
}

impl Chunker<'_> {
    pub(super) fn cut_all(&self, store: UnitStore) -> Result<(), Error> {
        let ClusterStore { numbered, numbered_pairs, others, .. } = match store {
            UnitStore::Rows(pieces) => return self.join(std::mem::take(&mut lock(&pieces))),
            UnitStore::Clusters(store) => *store,
        };
        let large_clusters = AtomicUsize::new(0);
        self.cut_shuffle(numbered, &large_clusters)?;
        self.cut_shuffle(numbered_pairs, &large_clusters)?;
        self.cut_shuffle(others, &large_clusters)
    }

    /// Joins pieces as they are, as long as their scores are of the same widths.
    fn join(&self, pieces: Vec<KeptBatch>) -> Result<(), Error> {
        let models = 0..self.kinds.len();
        let widths = |piece: &KeptBatch| Vec::from_iter(models.clone().map(|model| piece.is_wide(model)));
        let mut runs: Vec<Vec<KeptBatch>> = Vec::new();
        let mut rows = 0;
        for piece in pieces {
            rows += piece.rows();
            match runs.last_mut().filter(|run| rows <= self.chunk_rows && widths(&run[0]) == widths(&piece)) {
                Some(run) => run.push(piece),
                None => {
                    rows = piece.rows();
                    runs.push(vec![piece]);
                }
            }
        }
        runs.into_par_iter().try_for_each(|run| {
            self.workspace.cancellation.check()?;
            let joined = |model| {
                let mut joined = OwnedBatch::default();
                run.iter().try_for_each(|piece| piece.append_to(&mut joined, model)).map(|()| joined)
            };
            let models = models.clone().map(joined).collect::<Result<_, _>>()?;
            drop(run);
            (self.take)(UnitChunk { models, ends: Vec::new(), large_cluster: None })
        })
    }

    fn cut_shuffle<X: Carrier>(
        &self,
        mut records: Records<X>,
        large_clusters: &AtomicUsize,
    ) -> Result<(), Error> {
        with_shuffle!(records, |shuffle| for_each_part(
            shuffle.take_parts(),
            self.workspace,
            |(): &mut (), rows, spare| {
                let ends = arrange(rows, spare);
                self.cut(rows, &ends, large_clusters)
            },
            |(), part| {
                let first = part.first()?;
                let is_nobody = first.extra.cluster(first.tag) == User::NULL;
                let large_cluster = (!is_nobody).then(|| large_clusters.fetch_add(1, Relaxed));
                for_each_piece(part, self.workspace, |rows| {
                    self.pass_on(rows, vec![ClusterEnd::of_row(false, is_nobody); rows.len()], large_cluster)
                })
            }
        ))
        .map(drop)
    }

    /// The rows are of whole clusters, each of which ends where `ends` says.
    fn cut<F: Form, X: Carrier>(
        &self,
        mut rows: &[Record<F, X>],
        mut ends: &[ClusterEnd],
        large_clusters: &AtomicUsize,
    ) -> Result<(), Error> {
        while !rows.is_empty() {
            let len = match ends[..ends.len().min(self.chunk_rows)].iter().rposition(|end| end.is_reached()) {
                Some(last) => {
                    self.pass_on(&rows[..=last], ends[..=last].to_vec(), None)?;
                    last + 1
                }
                None => {
                    let len = ends.iter().take_while(|end| !end.is_reached()).count() + 1;
                    let large_cluster = Some(large_clusters.fetch_add(1, Relaxed));
                    rows[..len].chunks(self.chunk_rows).try_for_each(|rows| {
                        self.pass_on(rows, vec![ClusterEnd::NotYet; rows.len()], large_cluster)
                    })?;
                    len
                }
            };
            (rows, ends) = (&rows[len..], &ends[len..]);
        }
        Ok(())
    }

    fn pass_on<F: Form, X: Carrier>(
        &self,
        rows: &[Record<F, X>],
        ends: Vec<ClusterEnd>,
        large_cluster: Option<usize>,
    ) -> Result<(), Error> {
        let models = self.isa.run(
            #[inline(always)]
            || columns(rows, self.kinds),
        );
        (self.take)(UnitChunk { models, ends, large_cluster })
    }
}

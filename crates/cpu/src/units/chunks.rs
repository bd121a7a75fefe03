//! Cuts the kept rows of one slice into chunks that can each be summed alone.

use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::shuffle::{Form, Record, Tag};
use bineval_core::{Batch, Error, OwnedBatch, RowCounts, RowUsers, User};
use rayon::prelude::*;

use super::KeptPiece;
use super::records::{ByCluster, Carried, Carrier, arrange, columns};
use crate::groups::{Records, for_each_part, for_each_piece, with_shuffle};
use crate::{Isa, Workspace};

/// With clusters, it has whole ones, or else some rows of one that is large.
pub(super) struct Chunk {
    pub(super) models: Vec<OwnedBatch>,
    /// Whether each row is the last of its cluster. It is empty without clusters.
    pub(super) ends: Vec<bool>,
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
    pub(super) take: &'a (dyn Fn(Chunk) -> Result<(), Error> + Sync),
}

impl Chunker<'_> {
    /// Joins pieces as they are, as long as their scores are of the same widths.
    pub(super) fn by_row(&self, pieces: Vec<KeptPiece>) -> Result<(), Error> {
        let models = 0..self.kinds.len();
        let widths =
            |piece: &KeptPiece| Vec::from_iter(models.clone().map(|model| piece.scores.is_wide(model)));
        let mut runs: Vec<Vec<KeptPiece>> = Vec::new();
        let mut rows = 0;
        for piece in pieces {
            rows += piece.scores.rows();
            match runs.last_mut().filter(|run| rows <= self.chunk_rows && widths(&run[0]) == widths(&piece)) {
                Some(run) => run.push(piece),
                None => {
                    rows = piece.scores.rows();
                    runs.push(vec![piece]);
                }
            }
        }
        runs.into_par_iter().try_for_each(|run| {
            self.workspace.cancellation.check()?;
            let joined = |model| {
                let mut joined = OwnedBatch::default();
                run.iter().try_for_each(|piece| piece.scores.append_to(&mut joined, model)).map(|()| joined)
            };
            let models = models.clone().map(joined).collect::<Result<_, _>>()?;
            drop(run);
            (self.take)(Chunk { models, ends: Vec::new(), large_cluster: None })
        })
    }

    pub(super) fn by_cluster(&self, pieces: Vec<KeptPiece>) -> Result<(), Error> {
        match self.kinds.len() {
            1 => self.shuffle_by_cluster(pieces, |_, _| ()),
            _ => self.shuffle_by_cluster(pieces, |last: &Batch, row| last.scores.at(row)),
        }
    }

    /// A row whose cluster has a number keeps that in its tag, and carries only what `carry` gives.
    fn shuffle_by_cluster<X: Carrier>(
        &self,
        pieces: Vec<KeptPiece>,
        carry: impl Fn(&Batch, usize) -> X + Sync,
    ) -> Result<(), Error> {
        let numbered = Records::<X>::new(self.workspace);
        let others = Records::<ByCluster>::new(self.workspace);
        pieces.into_par_iter().try_for_each(|piece| {
            self.workspace.cancellation.check()?;
            let models =
                (0..self.kinds.len()).map(|model| piece.scores.read(model)).collect::<Result<Vec<_>, _>>()?;
            let (first, last) = (models[0].batch(), models[models.len() - 1].batch());
            piece.clusters.read(|RowUsers { numbers, others: clusters }| {
                if clusters.is_empty() {
                    return numbered
                        .add(first, |row, label| Some((Tag::new(numbers[row], label), carry(&last, row))));
                }
                numbered.add(first, |row, label| {
                    Some((Tag::new(clusters[row].number()?, label), carry(&last, row)))
                })?;
                others.add(first, |row, label| {
                    let carried = Carried { last_score: last.scores.at(row), cluster: clusters[row] };
                    clusters[row].number().is_none().then_some((Tag::new(0, label), ByCluster(carried)))
                })
            })
        })?;
        let large_clusters = AtomicUsize::new(0);
        self.cut_shuffle(numbered, &large_clusters)?;
        self.cut_shuffle(others, &large_clusters)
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
                    self.pass_on(rows, vec![is_nobody; rows.len()], large_cluster)
                })
            }
        ))
        .map(drop)
    }

    /// The rows are of whole clusters, each of which ends where `ends` says.
    fn cut<F: Form, X: Carrier>(
        &self,
        mut rows: &[Record<F, X>],
        mut ends: &[bool],
        large_clusters: &AtomicUsize,
    ) -> Result<(), Error> {
        while !rows.is_empty() {
            let len = match ends[..ends.len().min(self.chunk_rows)].iter().rposition(|&is_last| is_last) {
                Some(last) => {
                    self.pass_on(&rows[..=last], ends[..=last].to_vec(), None)?;
                    last + 1
                }
                None => {
                    let len = ends.iter().take_while(|&&is_last| !is_last).count() + 1;
                    let large_cluster = Some(large_clusters.fetch_add(1, Relaxed));
                    rows[..len]
                        .chunks(self.chunk_rows)
                        .try_for_each(|rows| self.pass_on(rows, vec![false; rows.len()], large_cluster))?;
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
        ends: Vec<bool>,
        large_cluster: Option<usize>,
    ) -> Result<(), Error> {
        let models = self.isa.run(
            #[inline(always)]
            || columns(rows, self.kinds),
        );
        (self.take)(Chunk { models, ends, large_cluster })
    }
}

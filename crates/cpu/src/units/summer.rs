//! Sums the influences of one slice's rows, by row or by cluster. It takes chunks from any thread.

use std::collections::HashMap;
use std::sync::Mutex;

use bineval_core::units::{
    ClusterErrors, ClusterSums, Model, OpenCluster, RankTable, RankedRows, Ranks, RowGaps,
};
use bineval_core::{OwnedBatch, lock};
use bineval_model::{Deltas, References};

use super::chunks::UnitChunk;
use crate::Evaluator;
use crate::scratch_pool::ScratchPool;

pub(super) struct Summer<'a> {
    evaluator: &'a Evaluator<'a>,
    /// Set if the rows have clusters.
    references: Option<&'a References>,
    pub(super) models: Vec<Model>,
    cluster_errors: Option<ClusterErrors>,
    row_gaps: ScratchPool<RowGaps>,
    cluster_sums: ScratchPool<ClusterSums>,
    large_clusters: Mutex<HashMap<usize, OpenCluster>>,
}

impl<'a> Summer<'a> {
    pub(super) fn new(
        evaluator: &'a Evaluator<'a>,
        references: Option<&'a References>,
        models: Vec<Model>,
        has_samples: bool,
    ) -> Self {
        Self {
            cluster_errors: references.map(|_| ClusterErrors::new(&models, !has_samples)),
            row_gaps: ScratchPool::new(),
            cluster_sums: ScratchPool::new(),
            large_clusters: Mutex::default(),
            evaluator,
            references,
            models,
        }
    }

    pub(super) fn add_by_tables(&self, chunk: &UnitChunk, tables: &[RankTable]) {
        let mut ranks = vec![Vec::new(); tables.len()];
        for ((rows, table), ranks) in chunk.models.iter().map(OwnedBatch::batch).zip(tables).zip(&mut ranks) {
            self.evaluator.look_up(table, rows.labels, rows.scores, ranks);
        }
        self.add(chunk, &ranks);
    }

    pub(super) fn add(&self, chunk: &UnitChunk, ranks: &[Vec<Ranks>]) {
        let isa = self.evaluator.isa;
        let models = &self.models;
        let rows = Vec::from_iter(
            chunk.models.iter().zip(ranks).map(|(rows, ranks)| RankedRows { batch: rows.batch(), ranks }),
        );
        let Some(errors) = &self.cluster_errors else {
            // Sums for each chunk keep the rounding of the running ones small.
            let mut gaps = RowGaps::default();
            isa.run(
                #[inline(always)]
                || gaps.add([&models[0], &models[1]], [rows[0], rows[1]]),
            );
            return self.row_gaps.with(|total| total.combine(gaps));
        };
        self.cluster_sums.with(|sums| {
            isa.run(
                #[inline(always)]
                || errors.add(sums, models, &rows, &chunk.ends),
            );
            if let Some(cluster) = chunk.large_cluster {
                lock(&self.large_clusters).entry(cluster).or_default().combine(sums.take_open());
            }
        });
    }

    /// The models have their intervals now. The differences are empty for one.
    pub(super) fn finish(mut self) -> (Vec<Model>, Deltas) {
        let deltas = match self.cluster_errors.zip(self.references) {
            Some((errors, references)) => {
                let mut sums = ClusterSums::default();
                self.cluster_sums.take_all().into_iter().for_each(|of_thread| sums.combine(of_thread));
                lock(&self.large_clusters)
                    .drain()
                    .for_each(|(_, cluster)| errors.add_cluster(&mut sums, cluster));
                errors.finish(&sums, &mut self.models, references)
            }
            None => {
                let mut gaps = RowGaps::default();
                self.row_gaps.take_all().into_iter().for_each(|of_thread| gaps.combine(of_thread));
                gaps.deltas([&self.models[0], &self.models[1]])
            }
        };
        (self.models, deltas)
    }
}

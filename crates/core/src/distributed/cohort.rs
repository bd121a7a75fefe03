//! The standard errors of one cohort, whose rows are summed on many machines and finished on one.

use bineval_model::{Deltas, Measurements, References};
use serde::{Deserialize, Serialize};

use super::Row;
use crate::RowCounts;
use crate::units::{ClusterEnd, ClusterErrors, ClusterSums, Model, OpenCluster, RankedRows, RowGaps};

/// Every process makes the same one, from the combined folds of its sections.
pub struct Cohort {
    models: Vec<Model>,
    /// Without clusters there are two models.
    cluster_errors: Option<ClusterErrors>,
}

#[derive(Default, Serialize, Deserialize)]
pub struct InfluenceSums {
    by_row: RowGaps,
    by_cluster: ClusterSums,
}

impl InfluenceSums {
    pub fn combine(&mut self, other: Self) {
        self.by_row.combine(other.by_row);
        self.by_cluster.combine(other.by_cluster);
    }
}

impl Cohort {
    pub fn new(models: Vec<Model>, has_clusters: bool) -> Self {
        Self { cluster_errors: has_clusters.then(|| ClusterErrors::new(&models, true)), models }
    }

    /// The rows have all their ranks. With clusters, `ends` says of each whether it is the last of its own, and
    /// those after the last that is are returned.
    pub fn add(&self, sums: &mut InfluenceSums, rows: &[Row], ends: &[ClusterEnd]) -> OpenCluster {
        // The plan would not say, since trials travel as the weights of rows that it takes as unweighted.
        let weighted = rows.iter().any(|row| row.weight.is_some());
        let kind = RowCounts { has_wide_scores: true, ..RowCounts::empty(weighted) };
        let columns = Vec::from_iter((0..self.models.len()).map(|model| {
            let ranks = rows.iter().map(|row| row.ranks[model].unwrap_or_default());
            (Row::batch(rows, model, kind), Vec::from_iter(ranks))
        }));
        let ranked =
            Vec::from_iter(columns.iter().map(|(rows, ranks)| RankedRows { batch: rows.batch(), ranks }));
        // Sums of their own keep the rounding of the running ones small, and their buffers are not kept.
        let mut own = InfluenceSums::default();
        match &self.cluster_errors {
            Some(errors) => errors.add(&mut own.by_cluster, &self.models, &ranked, ends),
            None => own.by_row.add([&self.models[0], &self.models[1]], [ranked[0], ranked[1]]),
        }
        let open = own.by_cluster.take_open();
        sums.combine(own);
        open
    }

    /// Adds a cluster whose rows came in several parts.
    pub fn add_cluster(&self, sums: &mut InfluenceSums, cluster: OpenCluster) {
        if let Some(errors) = &self.cluster_errors {
            errors.add_cluster(&mut sums.by_cluster, cluster);
        }
    }

    /// `sums` are of all the rows, and there are `references` if those have clusters.
    pub fn finish(
        mut self,
        sums: &InfluenceSums,
        references: Option<&References>,
    ) -> (Vec<Measurements>, Deltas) {
        let deltas = match self.cluster_errors.zip(references) {
            Some((errors, references)) => errors.finish(&sums.by_cluster, &mut self.models, references),
            None => sums.by_row.deltas([&self.models[0], &self.models[1]]),
        };
        (self.models.into_iter().map(|model| model.measurements).collect(), deltas)
    }
}

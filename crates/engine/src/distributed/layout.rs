//! How the sections lie across the reducers, which is all that each needs to fold its own stretch.

use std::collections::BTreeMap;

use bineval_core::RowCounts;
use bineval_core::distributed::{Section, Totals};
use bineval_core::fold::Plan;
use bineval_model::ClassWeights;
use serde::{Deserialize, Serialize};

use crate::job::Job;

/// What every reducer is told.
#[derive(Serialize, Deserialize)]
pub(super) struct Layout {
    pub(super) sections: BTreeMap<Section, Stretches>,
    /// For each reducer.
    pub(super) totals: Vec<Totals>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct Stretches {
    /// The index of its score.
    pub(super) column: usize,
    pub(super) row_counts: RowCounts,
    /// Those that have some of the section, from its highest scores down.
    pub(super) reducers: Vec<usize>,
}

impl Layout {
    /// The plan whose ranges are a section's stretches, and the reducer of each.
    pub(super) fn plan(&self, job: &Job, section: Section) -> Result<(Plan, &[usize]), bineval_core::Error> {
        let Stretches { column, row_counts, reducers } = &self.sections[&section];
        let class_weights: Vec<ClassWeights> =
            reducers.iter().map(|&reducer| self.totals[reducer].0[&section].class_weights()).collect();
        Ok((Plan::new(&job.settings_of(*column), *row_counts, &class_weights)?, reducers))
    }
}

//! What the driver has learnt of all the rows, which is all that a reducer needs to work on its own.

use std::collections::BTreeMap;

use bineval_core::distributed::{Cohort, Partial, Row, Section, SliceId, Total, Totals, decode};
use bineval_core::fold::Plan;
use bineval_core::{Error, RowCounts};
use bineval_model::ClassWeights;
use serde::{Deserialize, Serialize};

use super::Message;
use super::job::Studies;
use crate::job::Job;

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Layout {
    /// Ascending. The place of a slice here is its number in every process.
    pub(super) slices: Vec<SliceId>,
    /// Sections of costs are only in `totals`.
    pub(super) sections: BTreeMap<Section, SectionLayout>,
    /// For each reducer.
    pub(super) totals: Vec<Totals>,
    /// The thresholds of each score's operating points, once those are chosen.
    pub(super) operating_points: BTreeMap<usize, Vec<Option<f64>>>,
    /// The [`Partial`] of each whole section, for the step that sums influences.
    pub(super) partials: BTreeMap<Section, Message>,
}

#[derive(Serialize, Deserialize)]
pub(super) struct SectionLayout {
    pub(super) row_counts: RowCounts,
    /// The reducers that have some of the section, from its highest scores down.
    pub(super) reducers: Vec<usize>,
    /// For each of those, once rows are to be ranked: what the lower ones add to each class's term of average precision.
    pub(super) lower_slopes: Vec<[f64; 2]>,
}

impl SectionLayout {
    pub(super) fn place_of(&self, reducer: usize) -> usize {
        self.reducers.partition_point(|&other| other < reducer)
    }
}

impl Layout {
    /// The plan whose ranges are a section's stretches.
    pub(super) fn plan(&self, job: &Job, section: Section) -> Result<Plan, Error> {
        let SectionLayout { row_counts, reducers, .. } = &self.sections[&section];
        let class_weights: Vec<ClassWeights> =
            reducers.iter().map(|&reducer| self.totals[reducer].0[&section].class_weights()).collect();
        let mut settings = job.settings_of(section.column);
        if let Some(chosen) = self.operating_points.get(&section.column) {
            settings = settings.with_operating_points(chosen);
        }
        Plan::new(&settings, *row_counts, &class_weights)
    }

    /// The plan of the section's costs, with the same ranges. A stretch may cost nothing.
    pub(super) fn plan_of_costs(&self, job: &Job, section: Section) -> Result<Plan, Error> {
        let SectionLayout { row_counts, reducers, .. } = &self.sections[&section];
        let total_of =
            |&reducer: &usize| self.totals[reducer].0.get(&section.of_costs()).map(Total::class_weights);
        let costs: Vec<ClassWeights> = reducers.iter().map(total_of).map(Option::unwrap_or_default).collect();
        Plan::of_costs(&job.request.question, *row_counts, &costs)
    }

    pub(super) fn cohorts(&self, studies: Studies) -> usize {
        self.slices.len() * studies.count
    }

    /// The section of one of a cohort's models.
    pub(super) fn section(&self, studies: Studies, cohort: usize, model: usize) -> Section {
        Section::new(studies.column(cohort, model), self.slices[studies.slice_of(cohort)])
    }

    /// Its sections have been folded.
    pub(super) fn cohort(&self, job: &Job, cohort: usize) -> Result<Cohort, Error> {
        let studies = Studies::of(job);
        let model = |model| {
            let section = self.section(studies, cohort, model);
            decode::<Partial>(&self.partials[&section])?.model(self.plan(job, section)?)
        };
        Ok(Cohort::new((0..studies.models).map(model).collect::<Result<_, _>>()?, job.has_clusters()))
    }

    /// The checksums of all the rows add up to what the mappers reported.
    pub(super) fn checksum(&self, studies: Studies, rows: &[Row]) -> u64 {
        let of_cohort = |rows: &[Row]| {
            let salt = self.section(studies, rows[0].cohort, studies.models - 1).salt();
            rows.iter().map(Row::hash).fold(0, u64::wrapping_add).wrapping_mul(salt)
        };
        rows.chunk_by(|a, b| a.cohort == b.cohort).map(of_cohort).fold(0, u64::wrapping_add)
    }

    /// Says whether the rows have weights, and whether any score is float64.
    pub(super) fn kind(&self) -> RowCounts {
        let all = || self.sections.values().map(|stretches| stretches.row_counts);
        RowCounts {
            has_wide_scores: all().any(|row_counts| row_counts.has_wide_scores),
            ..RowCounts::empty(all().any(|row_counts| row_counts.weighted))
        }
    }
}

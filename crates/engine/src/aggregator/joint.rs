//! The rows of two samples together, for the errors of their differences where a cluster may have rows in both.

use std::collections::HashMap;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::{KeyedRows, Scores, key};
use bineval_cpu::{KeptRows, SampleRows, ScoreSettings, Users};
use bineval_model::{Deltas, Error, Evaluation, Slice};

use super::Setup;
use super::kept::{Models, Studied};
use super::pairs::users_of_two;
use crate::job::Job;

/// The kept rows of one score.
pub(crate) struct JointRows {
    rows: KeptRows,
    users: Vec<Users>,
    /// For each sample.
    has_wide_scores: [AtomicBool; 2],
}

impl JointRows {
    pub(crate) fn new(setup: &Setup) -> Self {
        Self {
            rows: KeptRows::of_samples(&setup.workspace()),
            users: users_of_two(setup),
            has_wide_scores: Default::default(),
        }
    }

    /// The baseline is sample 0. `column` is the index of the score.
    pub(crate) fn add(&self, sample: usize, rows: KeyedRows, column: usize, job: &Job) -> Result<(), Error> {
        let batch = rows.batches[column];
        self.has_wide_scores[sample].fetch_or(matches!(batch.scores, Scores::F64([_, ..])), Relaxed);
        let kept = SampleRows::new(batch, sample);
        if let Some(users) = self.users.get(sample) {
            users.add(kept.batches()[0], rows.users, job.clusters_beside_users(rows), rows.slicings)?;
        }
        Ok(self.rows.add(&kept.batches(), job.clusters_of(rows), rows.slicings)?)
    }

    /// `wholes` has each sample's own result, whose thresholds these keep to.
    pub(crate) fn deltas(
        self,
        column: usize,
        wholes: [&Evaluation; 2],
        setup: &Setup,
    ) -> Result<HashMap<Slice, Deltas>, Error> {
        let Self { rows, users, has_wide_scores } = self;
        let settings_of = |(whole, is_wide): (&Evaluation, AtomicBool)| {
            let chosen = Vec::from_iter(whole.at.iter().map(|point| point.map(|point| point.threshold)));
            let mut settings = setup.job.settings_of(column).with_operating_points(&chosen);
            // Here all scores are wide, so a threshold is rounded as the sample alone rounded it.
            if !is_wide.into_inner() {
                settings.thresholds.iter_mut().for_each(|cut| *cut = key::round_to_narrow(*cut).into());
            }
            ScoreSettings::new(settings)
        };
        let settings = wholes.into_iter().zip(has_wide_scores).map(settings_of).collect();
        let models = Models { rows, users, names: vec![String::new()], settings, are_samples: true };
        let studied = setup.runtime.run(|| models.study(None, &setup.evaluator(), setup))?;
        Ok(studied
            .map(|Studied { mut evaluations, deltas }| (evaluations.swap_remove(0).slice, deltas))
            .collect())
    }
}

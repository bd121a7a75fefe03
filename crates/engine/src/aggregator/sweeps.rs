//! The best threshold, and the curve, of each score and slice.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use bineval_core::memory::{MemoryPool, Spillable};
use bineval_core::sweep::CostCurve;
use bineval_cpu::Evaluator;
use bineval_model::{
    Choice, Curve, CurveKind, Error, RawPoint, Results, Slice, StoredPoints, Target, TracedCurve,
    hide_small_slices,
};

use super::column::Answer;
use super::{Aggregator, Subject};
use crate::counter::CountsView;
use crate::job::Job;

/// Later points go to disk even where there is room, since reading them back costs little beside printing them.
const RESIDENT_POINT_BYTES: usize = 128 << 20;

#[derive(Default)]
pub(crate) struct SpillablePoints(Vec<Spillable<RawPoint>>);

/// Where the points of all the curves of a run go.
pub(crate) struct PointStore<'a> {
    pool: &'a MemoryPool,
    bytes_so_far: AtomicUsize,
}

impl<'a> PointStore<'a> {
    pub(crate) fn new(pool: &'a MemoryPool) -> Self {
        Self { pool, bytes_so_far: AtomicUsize::new(0) }
    }

    pub(crate) fn add(
        &self,
        curve: &mut SpillablePoints,
        points: Vec<RawPoint>,
    ) -> Result<(), bineval_core::Error> {
        if !points.is_empty() {
            curve.0.push(match self.bytes_so_far.fetch_add(size_of_val(&points[..]), Relaxed) {
                ..RESIDENT_POINT_BYTES => Spillable::new(points, self.pool)?,
                _ => Spillable::on_disk(&points, self.pool)?,
            });
        }
        Ok(())
    }
}

impl StoredPoints for SpillablePoints {
    fn piece_count(&self) -> usize {
        self.0.len()
    }

    fn read_piece(&self, index: usize) -> Result<Vec<RawPoint>, Error> {
        Ok(self.0[index].read()?.into_owned())
    }
}

impl Aggregator {
    pub(crate) fn choices(&mut self, target: &Target) -> Result<Results<Choice>, Error> {
        let setup = self.setup.clone();
        let evaluator = setup.evaluator();
        let choose = |subject: Subject, counts: CountsView| {
            let settings = setup.job.settings_of(subject.column);
            let found = counts.as_tally(|view| {
                let plan = evaluator.plan_under(&settings, view)?;
                let Some((tally, costs)) = subject.costs.zip(settings.row_costs) else {
                    return evaluator.find(&plan, view, target);
                };
                let plan_of_costs = evaluator.plan_of_costs(&setup.job.request.question, tally)?;
                let curve = CostCurve { plan: &plan_of_costs, ranges: &tally.ranges, costs };
                evaluator.find_with_costs(&plan, view, &curve, target)
            })?;
            let is_approximate = matches!(counts, CountsView::Binned(_));
            Ok(found.into_choice(
                &setup.job.head.scores[subject.column],
                subject.slice.clone(),
                is_approximate,
            ))
        };
        self.of_large_slices(&evaluator, choose, |choice| &choice.slice).map(with_verdict)
    }

    pub(crate) fn curves(
        &mut self,
        kind: CurveKind,
        most_points: Option<usize>,
    ) -> Result<Results<Curve>, Error> {
        let setup = self.setup.clone();
        let evaluator = setup.evaluator();
        let store = PointStore::new(&setup.runtime.memory);
        let job = &setup.job;
        let settings = Vec::from_iter((0..job.head.scores.len()).map(|column| job.score_settings(column)));
        let trace = |Subject { column, slice, .. }: Subject, counts: CountsView| {
            let (score, settings) = (&job.head.scores[column], &settings[column]);
            let mut points = SpillablePoints::default();
            let keep = |more| store.add(&mut points, more);
            let note = counts.as_tally(|view| {
                evaluator.trace(&evaluator.plan_under(&settings.asked, view)?, view, kind, most_points, keep)
            })?;
            // A picture's areas and cut-offs are exact, which they would not be if it took them from thinned points.
            let measured = job.request.question.plots.then(|| counts.measure(&evaluator, settings, false));
            let evaluation = measured
                .transpose()?
                .map(|(measurements, _)| measurements.into_evaluation(score, slice.clone(), None));
            let is_approximate = matches!(counts, CountsView::Binned(_));
            let points = Arc::new(points);
            Ok(TracedCurve { kind, is_approximate, note, points, evaluation }
                .into_curve(score, slice.clone()))
        };
        self.of_large_slices(&evaluator, trace, |curve| &curve.slice)
    }

    /// Leaves out the slices that have fewer rows than the request wants.
    fn of_large_slices<T: Send>(
        &mut self,
        evaluator: &Evaluator,
        answer: impl Answer<T>,
        slice_of: fn(&T) -> &Slice,
    ) -> Result<Results<T>, Error> {
        let with_rows = |subject: Subject, counts: CountsView| Ok((counts.rows(), answer(subject, counts)?));
        Ok(of_large_slices(self.answers(evaluator, with_rows)?, &self.setup.job, slice_of))
    }
}

/// Leaves out the slices that have fewer rows than the request wants. Each result comes with its number of rows.
pub(crate) fn of_large_slices<T>(
    mut results: Vec<(u64, T)>,
    job: &Job,
    slice_of: fn(&T) -> &Slice,
) -> Results<T> {
    let min_rows = job.request.question.min_rows;
    let slices_hidden = hide_small_slices(&mut results, min_rows, |(rows, result)| (slice_of(result), *rows));
    let results = results.into_iter().map(|(_, result)| result).collect();
    Results { results, past_top: Vec::new(), slices_hidden, passed: None, judges_no_slice: false }
}

/// A search passes if every score and slice has a threshold.
pub(crate) fn with_verdict(found: Results<Choice>) -> Results<Choice> {
    Results { passed: Some(found.results.iter().all(|choice| choice.point.is_some())), ..found }
}

//! The four kinds of result, in the order of a report.

use std::collections::BTreeMap;
use std::sync::Arc;

use bineval_core::distributed::Section;
use bineval_model::{
    Choice, Comparison, Curve, CurveKind, Deltas, Evaluation, Point, RawPoint, References, Results, Review,
    Slice, TracedCurve, comparison, raw_point,
};

use super::bulk::Bulk;
use super::folds::{WholeFold, fold};
use super::gauc::gauc;
use super::rows::influences;
use super::run::{DistributedRun, Stop};
use super::sweeps::{join_curve, search};
use crate::aggregator::{PointStore, SpillablePoints, of_large_slices, with_verdict};
use crate::distributed::read;
use crate::distributed::tasks::{Step, TracePass};

pub(super) fn evaluations(run: &mut DistributedRun) -> Result<Results<Evaluation>, Stop> {
    let results = study(run)?.into_iter().flat_map(|(evaluations, _)| evaluations).collect();
    Ok(Review::parse(&run.setup.job.request)?.apply(results)?)
}

pub(super) fn comparisons(run: &mut DistributedRun) -> Result<Results<Comparison>, Stop> {
    let compare = |(evaluations, deltas): (Vec<_>, _)| {
        let [baseline, candidate] = evaluations.try_into().ok()?;
        Some(comparison(baseline, candidate, deltas))
    };
    let results = study(run)?.into_iter().filter_map(compare).collect();
    Ok(Review::parse(&run.setup.job.request)?.apply(results)?)
}

/// For each cohort: a result for each model, and their differences.
fn study(run: &mut DistributedRun) -> Result<Vec<(Vec<Evaluation>, Deltas)>, Stop> {
    let (job, studies) = (run.setup.job.clone(), run.studies());
    let references = job.request.question.confidence.filter(|_| job.has_clusters()).map(References::new);
    let mut folds = fold(run, job.request.question.plots)?;
    let influences = job.ranks_rows().then(|| influences(run)).transpose()?;
    let gauc = job.has_gauc().then(|| gauc(run, references.as_ref())).transpose()?;
    let mut results = Vec::new();
    for (study, (number, slice)) in
        (0..studies.count).flat_map(|study| run.slices.iter().map(move |slice| (study, slice)))
    {
        let cohort = studies.cohort(*number, study);
        let sections =
            Vec::from_iter((0..studies.models).map(|model| run.layout.section(studies, cohort, model)));
        let plots = Vec::from_iter(sections.iter().map(|section| folds[section].plots.clone()));
        let (mut models, mut deltas) = match &influences {
            Some(sums) => run.layout.cohort(&job, cohort)?.finish(&sums[cohort], references.as_ref()),
            None => {
                let partial = folds.remove(&sections[0]).map(|fold| fold.partial).unwrap_or_default();
                (vec![partial.measurements(&run.plan(sections[0])?)?], Deltas::default())
            }
        };
        if let Some(gauc) = &gauc {
            gauc[cohort].add_to(&mut models, &mut deltas);
        }
        let evaluations =
            models.into_iter().zip(sections).zip(plots).map(|((measurements, section), plots)| {
                measurements.into_evaluation(run.name_of(section), slice.clone(), plots)
            });
        results.push((evaluations.collect(), deltas));
    }
    Ok(results)
}

pub(super) fn choices(run: &mut DistributedRun) -> Result<Results<Choice>, Stop> {
    let mut found = search(run)?;
    let choose =
        |section, slice| Some(found.remove(&section)?.pop()?.into_choice(run.name_of(section), slice, false));
    Ok(with_verdict(in_order(run, choose, |choice| &choice.slice)))
}

pub(super) fn curves(
    run: &mut DistributedRun,
    kind: CurveKind,
    most_points: Option<usize>,
) -> Result<Results<Curve>, Stop> {
    let (job, memory) = (run.setup.job.clone(), run.setup.runtime.memory.clone());
    let store = PointStore::new(&memory);
    let is_calibration = kind == CurveKind::Calibration;
    let mut traced = if is_calibration { BTreeMap::new() } else { trace(run, kind, most_points, &store)? };
    let folds =
        if is_calibration || job.request.question.plots { fold(run, false)? } else { BTreeMap::new() };
    let mut measured = BTreeMap::new();
    for (section, WholeFold { partial, .. }) in folds {
        let plan = run.plan(section)?;
        if is_calibration {
            let mut points = SpillablePoints::default();
            let keep = |bins| store.add(&mut points, bins);
            let note = bineval_cpu::trace_calibration(partial.probability(), &plan, most_points, keep)?;
            traced.insert(section, (points, note));
        }
        if job.request.question.plots {
            measured.insert(section, partial.measurements(&plan)?);
        }
    }
    let curve = |section, slice: Slice| {
        let (score, (points, note)) = (run.name_of(section), traced.remove(&section)?);
        let evaluation =
            measured.remove(&section).map(|measured| measured.into_evaluation(score, slice.clone(), None));
        let curve = TracedCurve { kind, is_approximate: false, note, points: Arc::new(points), evaluation };
        Some(curve.into_curve(score, slice))
    };
    Ok(in_order(run, curve, |curve| &curve.slice))
}

/// The points of each section, and its note.
fn trace(
    run: &mut DistributedRun,
    kind: CurveKind,
    most_points: Option<usize>,
    store: &PointStore,
) -> Result<BTreeMap<Section, (SpillablePoints, Option<String>)>, Stop> {
    let pass = TracePass { most_points, has_origin: kind != CurveKind::Pr };
    let (answers, records) = run.pass(pass.clone(), Step::Trace)?;
    let mut bulk = Bulk::new(run.cluster, &answers, records)?;
    let mut curves = BTreeMap::new();
    for (section, stretches) in answers {
        let plan = run.plan(section)?;
        let traced = Vec::from_iter(stretches.iter().map(|stretch| stretch.answer));
        let pieces =
            stretches.iter().flat_map(|stretch| &stretch.bulk).map(|_| Ok(read(&bulk.next(run.cluster)?)?));
        let mut points = SpillablePoints::default();
        join_curve(&plan, &pass, &traced, pieces, |more: Vec<Point>| {
            let raw: Vec<RawPoint> = more.iter().map(|point| raw_point(kind, point)).collect();
            Ok(store.add(&mut points, raw)?)
        })?;
        curves.insert(section, (points, bineval_cpu::note_of_curve(&plan)));
    }
    Ok(curves)
}

/// The result of each section, less the slices that are too small.
fn in_order<T>(
    run: &DistributedRun,
    mut result_of: impl FnMut(Section, Slice) -> Option<T>,
    slice_of: fn(&T) -> &Slice,
) -> Results<T> {
    let with_rows = |(section, slice)| {
        Some((run.layout.sections[&section].row_counts.rows(), result_of(section, slice)?))
    };
    of_large_slices(run.sections().into_iter().filter_map(with_rows).collect(), &run.setup.job, slice_of)
}

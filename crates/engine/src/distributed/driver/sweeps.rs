//! Joins what the stretches of a section found along its curve.

use std::collections::BTreeMap;

use bineval_core::distributed::{Section, SentPoint};
use bineval_core::fold::Plan;
use bineval_core::sweep::{self, ThinnedCurve, Thinning};
use bineval_model::{Found, Point, Target};

use super::run::{DistributedRun, Stop};
use crate::distributed::tasks::{SearchPass, Step, StretchLeaders, TracePass, Traced};

/// For each section: what was found for the goal, or else for each operating point if it is a whole population.
pub(super) fn search(run: &mut DistributedRun) -> Result<BTreeMap<Section, Vec<Found>>, Stop> {
    let (answers, _) = run.pass(SearchPass { is_for_goal: run.target.is_some() }, Step::Search)?;
    let mut found = BTreeMap::new();
    for (section, stretches) in answers {
        let plan = run.plan(section)?;
        let operating_targets = Vec::from_iter(plan.settings.operating_targets().flatten());
        let targets = run.target.iter().chain(&operating_targets).enumerate();
        let of_target =
            |(index, target)| winner(&plan, target, stretches.iter().map(|stretch| &stretch.answer[index]));
        found.insert(section, targets.map(of_target).collect());
    }
    Ok(found)
}

fn winner<'a>(
    plan: &Plan,
    target: &Target,
    leaders: impl Iterator<Item = &'a StretchLeaders> + Clone,
) -> Found {
    let best = leaders.clone().filter_map(|leaders| Some(leaders.best?.point(plan)));
    sweep::Search::for_best(plan, target).best(best).map(Found::Best).unwrap_or_else(|| {
        let nearest = leaders.filter_map(|leaders| Some(leaders.nearest?.point(plan)));
        let nearest = sweep::Search::for_nearest(plan, target).best(nearest);
        Found::Infeasible { nearest, reason: target.explain_failure(nearest.as_ref()) }
    })
}

/// Gives `take` the points of a section's curve in order. `pieces` has those that its `stretches` sent.
pub(super) fn join_curve(
    plan: &Plan,
    &TracePass { most_points, has_origin }: &TracePass,
    stretches: &[Traced],
    pieces: impl Iterator<Item = Result<Vec<SentPoint>, Stop>>,
    mut take: impl FnMut(Vec<Point>) -> Result<(), Stop>,
) -> Result<(), Stop> {
    let points = usize::from(has_origin) + stretches.iter().map(|stretch| stretch.points).sum::<usize>();
    let is_too_long = |&most: &usize| points > most || stretches.iter().any(|stretch| stretch.is_thinned);
    let thinning = most_points.filter(is_too_long).map(|most| Thinning::new(plan, most, !has_origin));
    let mut curve = thinning.as_ref().map(ThinnedCurve::new);
    take(Vec::from_iter(has_origin.then(|| plan.flag_nothing())))?;
    for piece in pieces {
        let mut points = Vec::from_iter(piece?.into_iter().map(|point| point.point(plan)));
        curve.iter_mut().for_each(|curve| curve.thin_next(&mut points));
        take(points)?;
    }
    take(Vec::from_iter(curve.and_then(ThinnedCurve::finish)))
}

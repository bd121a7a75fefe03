//! The fold of every section, after the search for its operating points.

use std::collections::BTreeMap;

use bineval_core::Sum;
use bineval_core::distributed::{Partial, Section};
use bineval_core::fold::Plan;
use bineval_model::{Found, Plots};

use super::run::{DistributedRun, Stop};
use super::sweeps::{join_curve, search};
use crate::distributed::tasks::{FoldPass, Folded, Step, TracePass};
use crate::distributed::write;

pub(super) struct WholeFold {
    pub(super) partial: Partial,
    pub(super) plots: Option<Plots>,
}

/// It adds to the layout what rows need for their ranks and influences, if those are wanted.
pub(super) fn fold(
    run: &mut DistributedRun,
    wants_plots: bool,
) -> Result<BTreeMap<Section, WholeFold>, Stop> {
    if !run.setup.job.settings.at.is_empty() {
        choose_operating_points(run)?;
    }
    let wants_slopes = run.setup.job.ranks_rows();
    let (answers, _) = run.pass(FoldPass { wants_plots, wants_slopes }, Step::Fold)?;
    let mut folds = BTreeMap::new();
    for (section, stretches) in answers {
        let stretches = Vec::from_iter(stretches.into_iter().map(|stretch| stretch.answer));
        let lower_slopes = lower_slopes(&stretches);
        let whole = combine(&run.plan(section)?, stretches)?;
        if let Some(laid_out) = run.layout.sections.get_mut(&section).filter(|_| wants_slopes) {
            laid_out.lower_slopes = lower_slopes;
            run.layout.partials.insert(section, write(&whole.partial)?);
        }
        folds.insert(section, whole);
    }
    Ok(folds)
}

fn choose_operating_points(run: &mut DistributedRun) -> Result<(), Stop> {
    let threshold = |found| if let Found::Best(point) = found { Some(point.threshold) } else { None };
    for (section, found) in search(run)? {
        run.layout.operating_points.insert(section.column, found.into_iter().map(threshold).collect());
    }
    Ok(())
}

fn lower_slopes(stretches: &[Folded]) -> Vec<[f64; 2]> {
    let mut lower = [Sum::default(); 2];
    let mut of_stretches = Vec::new();
    for stretch in stretches.iter().rev() {
        of_stretches.push(lower.map(Sum::value));
        lower.iter_mut().zip(stretch.slopes).for_each(|(lower, slope)| *lower += slope);
    }
    of_stretches.reverse();
    of_stretches
}

fn combine(plan: &Plan, stretches: Vec<Folded>) -> Result<WholeFold, Stop> {
    let mut whole = Partial::default();
    let mut plotted = Vec::new();
    for Folded { partial, plot, .. } in stretches {
        whole.combine(plan, partial);
        plotted.extend(plot);
    }
    if plotted.is_empty() {
        return Ok(WholeFold { partial: whole, plots: None });
    }
    let (traced, pieces): (Vec<_>, Vec<_>) = plotted.into_iter().unzip();
    let mut points = Vec::new();
    join_curve(plan, &TracePass::OF_PLOTS, &traced, pieces.into_iter().map(Ok), |more| {
        points.extend(more);
        Ok(())
    })?;
    Ok(WholeFold { plots: Some(bineval_cpu::plots(points, whole.probability(), plan)), partial: whole })
}

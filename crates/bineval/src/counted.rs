//! The rows of one score and slice, as either method counted them.

use bineval_core::binned::Histogram;
use bineval_core::fold::Plan;
use bineval_core::tally::TallyView;
use bineval_core::{Error, Evaluation};
use bineval_cpu::Evaluator;

use crate::Options;

#[derive(Clone, Copy)]
pub(crate) enum Counted<'a> {
    Exact(&'a TallyView<'a>),
    Binned(&'a Histogram),
}

impl Counted<'_> {
    /// A histogram stands in with each row at the foot of its bin.
    pub(crate) fn with_tally<R>(self, work: impl FnOnce(&TallyView) -> R) -> R {
        match self {
            Self::Exact(view) => work(view),
            Self::Binned(histogram) => {
                let (mut rows, row_counts) = (histogram.rows_at_feet(), histogram.row_counts());
                work(&TallyView { row_counts, ..TallyView::of_rows(&mut rows, row_counts) })
            }
        }
    }

    pub(crate) fn evaluate(
        self,
        evaluator: &Evaluator,
        score: &str,
        options: &Options,
        plots: bool,
    ) -> Result<Evaluation, Error> {
        match self {
            Self::Exact(view) => evaluate_planned(evaluator, &evaluator.plan(view)?, view, score, plots),
            Self::Binned(histogram) => {
                let mut evaluation = histogram.evaluate(score, &options.settings)?;
                if plots {
                    let plots = self.with_tally(|view| evaluator.plots(&evaluator.plan(view)?, view))?;
                    bineval_core::set_plots(&mut evaluation, plots);
                }
                Ok(evaluation)
            }
        }
    }
}

pub(crate) fn evaluate_planned(
    evaluator: &Evaluator,
    plan: &Plan,
    view: &TallyView,
    score: &str,
    plots: bool,
) -> Result<Evaluation, Error> {
    let mut evaluation = evaluator.evaluate(plan, view, score)?;
    if plots {
        bineval_core::set_plots(&mut evaluation, evaluator.plots(plan, view)?);
    }
    Ok(evaluation)
}

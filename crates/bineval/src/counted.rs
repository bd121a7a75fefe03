//! The rows of one score and slice, as either method counted them.

use bineval_core::binned::Histogram;
use bineval_core::fold::Plan;
use bineval_core::tally::Tallied;
use bineval_core::{Error, Evaluation};
use bineval_cpu::Evaluator;

use crate::Options;

#[derive(Clone, Copy)]
pub(crate) enum Counted<'a> {
    Exact(&'a Tallied<'a>),
    Binned(&'a Histogram),
}

impl Counted<'_> {
    /// A histogram stands in with each row at the foot of its bin.
    pub(crate) fn with_tally<R>(self, work: impl FnOnce(&Tallied) -> R) -> R {
        match self {
            Self::Exact(tallied) => work(tallied),
            Self::Binned(histogram) => {
                let (mut rows, census) = (histogram.rows_at_feet(), histogram.census());
                work(&Tallied { census, ..Tallied::of_rows(&mut rows, census) })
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
            Self::Exact(tallied) => {
                evaluate_planned(evaluator, &evaluator.plan(tallied)?, tallied, score, plots)
            }
            Self::Binned(histogram) => {
                let mut evaluation = histogram.evaluate(score, &options.settings)?;
                if plots {
                    let plots =
                        self.with_tally(|tallied| evaluator.plots(&evaluator.plan(tallied)?, tallied))?;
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
    tallied: &Tallied,
    score: &str,
    plots: bool,
) -> Result<Evaluation, Error> {
    let mut evaluation = evaluator.evaluate(plan, tallied, score)?;
    if plots {
        bineval_core::set_plots(&mut evaluation, evaluator.plots(plan, tallied)?);
    }
    Ok(evaluation)
}

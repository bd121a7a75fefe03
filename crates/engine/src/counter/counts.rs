//! The counts of one score and slice, by either method, whichever backend made them.

use std::io::Write;

use bineval_core::binned::Histogram;
use bineval_core::state::Writer;
use bineval_core::tally::{Tally, TallyView};
use bineval_core::{Error, RowCounts};
use bineval_cpu::{Evaluator, ScoreSettings};
use bineval_model::{Measurements, Plots, Slice};
use rayon::ThreadPool;

use crate::usage_error;

pub(crate) enum ByMethod<Exact, Binned> {
    Exact(Exact),
    Binned(Binned),
}

pub(crate) type Counts<'a> = ByMethod<&'a mut Tally, &'a mut Histogram>;

/// Counts that are ready to be folded.
pub(crate) type CountsView<'a> = ByMethod<&'a TallyView<'a>, &'a Histogram>;

impl Counts<'_> {
    pub(crate) fn row_counts(&self) -> RowCounts {
        match self {
            Self::Exact(tally) => tally.row_counts(),
            Self::Binned(histogram) => histogram.row_counts(),
        }
    }

    pub(crate) fn merge(self, other: Counts) -> Result<(), bineval_model::Error> {
        match (self, other) {
            (Self::Exact(ours), Counts::Exact(theirs)) => Ok(ours.merge(theirs)?),
            (Self::Binned(ours), Counts::Binned(theirs)) => Ok(ours.merge(theirs)?),
            _ => Err(usage_error("counts by the exact and the binned method cannot be merged")),
        }
    }

    pub(crate) fn with_view<R>(self, work: impl FnOnce(CountsView) -> R) -> R {
        match self {
            Self::Exact(tally) => work(CountsView::Exact(&tally.view())),
            Self::Binned(histogram) => work(CountsView::Binned(histogram)),
        }
    }
}

impl CountsView<'_> {
    #[cfg(feature = "loader")]
    pub(crate) fn rows(&self) -> u64 {
        match self {
            Self::Exact(view) => view.row_counts.rows(),
            Self::Binned(histogram) => histogram.row_counts().rows(),
        }
    }

    /// A histogram stands in with each row at the foot of its bin.
    pub(crate) fn as_tally<R>(&self, work: impl FnOnce(&TallyView) -> R) -> R {
        match self {
            Self::Exact(view) => work(view),
            Self::Binned(histogram) => {
                let mut rows = histogram.rows_at_feet();
                let row_counts = histogram.row_counts();
                work(&TallyView { row_counts, ..TallyView::of_rows(&mut rows, row_counts) })
            }
        }
    }

    /// Writes them as the next section of a state.
    pub(crate) fn save(
        &self,
        writer: &mut Writer<impl Write>,
        score: &str,
        slice: &Slice,
        evaluator: &Evaluator,
        thread_pool: Option<&ThreadPool>,
    ) -> Result<(), Error> {
        match self {
            Self::Exact(view) => {
                writer.start_section(score, slice, view.row_counts)?;
                evaluator.save_section(writer, view, thread_pool)
            }
            Self::Binned(histogram) => {
                writer.start_section(score, slice, histogram.row_counts())?;
                writer.write_histogram(histogram)
            }
        }
    }

    pub(crate) fn measure(
        &self,
        evaluator: &Evaluator,
        settings: &ScoreSettings,
        wants_plots: bool,
    ) -> Result<(Measurements, Option<Plots>), Error> {
        match self {
            Self::Exact(view) => {
                evaluator.measure_and_plot_if(wants_plots, &settings.plan(evaluator, view)?, view)
            }
            Self::Binned(histogram) => {
                let plots = || {
                    self.as_tally(|view| evaluator.measure_and_plot(&settings.plan(evaluator, view)?, view))
                };
                Ok((
                    histogram.measurements(&settings.asked)?,
                    wants_plots.then(plots).transpose()?.map(|(_, plots)| plots),
                ))
            }
        }
    }
}

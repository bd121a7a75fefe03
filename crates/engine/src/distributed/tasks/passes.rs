//! The questions that a reducer answers of its stretches, each by the code that answers it on one machine.

use bineval_core::Error;
use bineval_core::distributed::{Partial, Section, SentPoint, encode};
use bineval_core::fold::AllMetrics;
use bineval_core::state::ScoreBlock;
use bineval_core::sweep::CostCurve;
use bineval_core::tally::Scratch;
use bineval_cpu::PLOTTED_POINTS;
use bineval_model::{Found, Point};
use serde::{Deserialize, Serialize};

use super::stretches::{Pass, Stretch};
use crate::distributed::Message;

/// A bulk message has at most this many points, which is about a megabyte.
const MOST_POINTS: usize = 1 << 15;

type Sender<'a> = &'a mut dyn FnMut(Message) -> Result<(), Error>;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FoldPass {
    /// Whether to make plots of whole populations.
    pub(crate) wants_plots: bool,
    pub(crate) wants_slopes: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Folded {
    pub(crate) partial: Partial,
    pub(crate) plot: Option<(Traced, Vec<SentPoint>)>,
    /// What this stretch adds to each class's term of average precision, for rows with higher scores.
    pub(crate) slopes: [f64; 2],
}

impl Pass for FoldPass {
    type Answer = Folded;

    fn answer(&self, stretch: &Stretch, _: Sender) -> Result<Folded, Error> {
        let Stretch { section, plan, view, total, evaluator, .. } = stretch;
        let (fold, plot) = if self.wants_plots && section.is_whole() {
            let (fold, with_origin) = evaluator.fold_and_plot(plan, view)?;
            let points = sent(&with_origin[1..]);
            (fold, Some((TracePass::OF_PLOTS.traced(stretch, points.len())?, points)))
        } else {
            (evaluator.fold::<AllMetrics>(plan, &view.ranges)?, None)
        };
        Ok(Folded {
            partial: Partial::new(fold, plan, &view.ranges, total)?,
            plot,
            slopes: if self.wants_slopes { evaluator.rank_table(plan, view)?.slopes } else { [0.0; 2] },
        })
    }
}

/// For the goal in every slice, or else for each operating point of whole populations.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SearchPass {
    pub(crate) is_for_goal: bool,
}

/// A stretch's candidates for one target.
#[derive(Serialize, Deserialize)]
pub(crate) struct StretchLeaders {
    pub(crate) best: Option<SentPoint>,
    /// Only if it has no best.
    pub(crate) nearest: Option<SentPoint>,
}

impl Pass for SearchPass {
    type Answer = Vec<StretchLeaders>;

    fn covers(&self, section: Section) -> bool {
        self.is_for_goal || section.is_whole()
    }

    fn answer(
        &self,
        Stretch { plan, view, costs, evaluator, target, .. }: &Stretch,
        _: Sender,
    ) -> Result<Vec<StretchLeaders>, Error> {
        let find = |target| {
            let found = match (costs, plan.settings.row_costs) {
                (Some((plan_of_costs, tally)), Some(costs)) => {
                    let curve = CostCurve { plan: plan_of_costs, ranges: &tally.ranges, costs };
                    evaluator.find_with_costs(plan, view, &curve, target)?
                }
                _ => evaluator.find(plan, view, target)?,
            };
            Ok(match found {
                Found::Best(point) => StretchLeaders { best: Some(SentPoint::of(&point)), nearest: None },
                Found::Infeasible { nearest, .. } => {
                    StretchLeaders { best: None, nearest: nearest.as_ref().map(SentPoint::of) }
                }
            })
        };
        // The conditions were checked with the request.
        let operating_targets = Vec::from_iter(plan.settings.operating_targets().flatten());
        target.iter().copied().chain(&operating_targets).map(find).collect()
    }
}

/// Its bulk is lists of points, which the driver thins further.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct TracePass {
    pub(crate) most_points: Option<usize>,
    /// Whether the curve starts by flagging nothing. The driver adds that point.
    pub(crate) has_origin: bool,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Traced {
    pub(crate) points: usize,
    /// The stretch alone has more scores than the curve may have points.
    pub(crate) is_thinned: bool,
}

impl TracePass {
    pub(crate) const OF_PLOTS: Self = Self { most_points: Some(PLOTTED_POINTS), has_origin: true };

    fn traced(
        &self,
        Stretch { plan, view, evaluator, .. }: &Stretch,
        points: usize,
    ) -> Result<Traced, Error> {
        let thinning = evaluator.thinning(plan, view, self.most_points, self.has_origin)?;
        Ok(Traced { points, is_thinned: thinning.is_some() })
    }
}

impl Pass for TracePass {
    type Answer = Traced;

    const SENDS_BULK: bool = true;

    fn answer(&self, stretch: &Stretch, send: Sender) -> Result<Traced, Error> {
        let Stretch { plan, view, evaluator, .. } = stretch;
        let (mut waiting, mut count, mut is_origin) = (Vec::new(), 0, self.has_origin);
        let take = |points: Vec<SentPoint>| {
            if !std::mem::take(&mut is_origin) {
                count += points.len();
                waiting.extend(points);
            }
            let full = waiting.len() - waiting.len() % MOST_POINTS;
            waiting[..full].chunks(MOST_POINTS).try_for_each(|points| send(encode(&points)?))?;
            waiting.drain(..full);
            Ok(())
        };
        evaluator.for_each_stretch(
            plan,
            view,
            self.most_points,
            self.has_origin,
            |points| sent(&points),
            take,
        )?;
        if !waiting.is_empty() {
            send(encode(&waiting)?)?;
        }
        self.traced(stretch, count)
    }
}

fn sent(points: &[Point]) -> Vec<SentPoint> {
    points.iter().map(SentPoint::of).collect()
}

/// Its bulk is the blocks of a saved state.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct SavePass;

impl Pass for SavePass {
    type Answer = ();

    const SENDS_BULK: bool = true;

    fn answer(&self, Stretch { view, .. }: &Stretch, send: Sender) -> Result<(), Error> {
        let mut scratch = Scratch::default();
        for range in &view.ranges {
            let blocks = ScoreBlock::encode(range, &mut scratch, view.row_counts.weighted)?;
            blocks.iter().try_for_each(|block| send(block.bytes().to_vec()))?;
        }
        Ok(())
    }
}

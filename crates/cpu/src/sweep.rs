//! Curves and the search for a threshold, over the ranges of a tally in parallel.

use bineval_core::fold::{NOT_PROBABILITIES, Plan, ProbabilitySums};
use bineval_core::sweep::{self, CurveKind, RawPoint, Search, Target, Thinning};
use bineval_core::tally::{ScoreRange, TallyView};
use bineval_core::{ClassWeights, Error, Plots, Point};

use crate::Evaluator;
use crate::evaluate::map_ranges;

/// Enough for a smooth curve and a fine slider.
const PLOTTED_POINTS: usize = 1000;

pub enum Found {
    Best(Point),
    /// No threshold is feasible.
    Nearest(Option<Point>),
}

impl Evaluator<'_> {
    pub fn find(&self, view: &TallyView, target: &Target) -> Result<Found, Error> {
        let (plan, ranges) = (self.plan(view)?, &view.ranges);
        let run = |search: Search| {
            let leaders = map_ranges(ranges, |index, range| {
                Ok(search
                    .best(self.points(&plan, index, range, |before, after| search.wants(before, after))?))
            })?;
            Ok(search.best(search.first_candidate(ranges)?.into_iter().chain(leaders.into_iter().flatten())))
        };
        match run(Search::for_best(&plan, target))? {
            Some(point) => Ok(Found::Best(point)),
            None => run(Search::for_nearest(&plan, target)).map(Found::Nearest),
        }
    }

    /// Gives `take` at most `most` points, a bounded number at a time. It returns a note if points or rates are undefined.
    pub fn trace(
        &self,
        view: &TallyView,
        kind: CurveKind,
        most: Option<usize>,
        mut take: impl FnMut(Vec<RawPoint>) -> Result<(), Error>,
    ) -> Result<Option<String>, Error> {
        let (plan, ranges) = (self.plan(view)?, &view.ranges);
        if kind == CurveKind::Calibration {
            return match self.calibration(&plan, ranges, most.unwrap_or(usize::MAX))? {
                Some(points) => take(points).map(|()| None),
                None => Ok(Some(format!("There is no curve: {NOT_PROBABILITIES}."))),
            };
        }
        let note = (!plan.total.has_both_classes())
            .then(|| format!("The rows are of one class: {}.", plan.missing_class()));
        let raw = |points: Vec<Point>| points.iter().map(|point| sweep::raw_point(kind, point)).collect();
        let has_origin = kind != CurveKind::Pr;
        if let Some(most) = most {
            return take(raw(self.thinned(&plan, ranges, most, has_origin)?)).map(|()| note);
        }
        take(raw(Vec::from_iter(has_origin.then(|| plan.flag_nothing()))))?;
        let at_once = rayon::current_num_threads();
        for (chunk, first) in ranges.chunks(at_once).zip((0..).step_by(at_once)) {
            let pieces = map_ranges(chunk, |index, range| {
                self.points(&plan, first + index, range, |_, _| true).map(raw)
            })?;
            pieces.into_iter().try_for_each(&mut take)?;
        }
        Ok(note)
    }

    pub fn plots(&self, plan: &Plan, view: &TallyView) -> Result<Plots, Error> {
        let bins = self.calibration(plan, &view.ranges, usize::MAX)?.unwrap_or_default();
        Ok(Plots {
            points: self.thinned(plan, &view.ranges, PLOTTED_POINTS, true)?,
            calibration: bins
                .into_iter()
                .map(|bin| sweep::curve_point(CurveKind::Calibration, bin))
                .collect(),
        })
    }

    fn calibration(
        &self,
        plan: &Plan,
        ranges: &[ScoreRange],
        most: usize,
    ) -> Result<Option<Vec<RawPoint>>, Error> {
        Ok(sweep::calibration_points(&self.fold::<ProbabilitySums>(plan, ranges)?, most))
    }

    /// With `has_origin`, the first point flags nothing.
    fn thinned(
        &self,
        plan: &Plan,
        ranges: &[ScoreRange],
        most: usize,
        has_origin: bool,
    ) -> Result<Vec<Point>, Error> {
        let all_fit = self
            .scratches
            .try_with(|scratch| sweep::has_at_most(ranges, most - usize::from(has_origin), scratch))?;
        let thinning = (!all_fit).then(|| Thinning::new(plan, most, !has_origin));
        let pieces = map_ranges(ranges, |index, range| {
            let wants =
                |before, after| thinning.as_ref().is_none_or(|thinning| thinning.wants(before, after));
            let mut points = self.points(plan, index, range, wants)?;
            thinning.iter().for_each(|thinning| thinning.thin_range(&mut points));
            points.shrink_to_fit();
            Ok(points)
        })?;
        let points = match thinning {
            Some(thinning) => thinning.finish(pieces.concat()),
            None => pieces.concat(),
        };
        Ok(has_origin.then(|| plan.flag_nothing()).into_iter().chain(points).collect())
    }

    fn points(
        &self,
        plan: &Plan,
        index: usize,
        range: &ScoreRange,
        wants: impl Fn(ClassWeights, ClassWeights) -> bool,
    ) -> Result<Vec<Point>, Error> {
        self.scratches.try_with(|scratch| {
            self.isa.run(
                #[inline(always)]
                || sweep::points(plan, index, range, scratch, wants),
            )
        })
    }
}

//! Curves and the search for a threshold, over the ranges of a tally in parallel.

use bineval_core::Error;
use bineval_core::fold::{AllMetrics, Fold, Plan, ProbabilitySums};
use bineval_core::sweep::{self, CostCurve, Search, Steps, ThinnedCurve, Thinning};
use bineval_core::tally::{ScoreRange, TallyView};
use bineval_model::request::Question;
use bineval_model::{
    ClassWeights, CurveKind, Found, Measurements, Plots, Point, RawPoint, Target, curve_point, raw_point,
};

use crate::Evaluator;
use crate::evaluate::are_flat;

/// Enough for a smooth curve and a fine slider.
pub const PLOTTED_POINTS: usize = 1000;
/// A curve that is thinned to no more than this is held whole, which lets all its ranges be worked on at once.
const FEW_POINTS: usize = 1 << 17;

impl Evaluator<'_> {
    pub fn find(&self, plan: &Plan, view: &TallyView, target: &Target) -> Result<Found, Error> {
        best_or_nearest(plan, target, |search| self.search(plan, view, search))
    }

    /// Like [`Self::find`], where each row has its own cost.
    pub fn find_with_costs(
        &self,
        plan: &Plan,
        view: &TallyView,
        curve: &CostCurve,
        target: &Target,
    ) -> Result<Found, Error> {
        best_or_nearest(plan, target, |search| {
            let leaders = self.map_ranges(&view.ranges, |index, range| {
                let mut points =
                    self.points(plan, index, range, |before, after| search.wants(before, after), None)?;
                self.scratches.try_with(|scratch| curve.add_to(&mut points, &plan.settings, scratch))?;
                Ok(search.best(points))
            })?;
            let origin = search.first_candidate(&view.ranges)?.map(|point| curve.added_to_origin(&point));
            Ok(search.best(origin.into_iter().chain(leaders.into_iter().flatten())))
        })
    }

    /// The plan of a tally whose weights are costs.
    pub fn plan_of_costs(&self, question: &Question, view: &TallyView) -> Result<Plan, Error> {
        let costs = self.map_ranges(&view.ranges, |_, range| range.class_weights())?;
        Plan::of_costs(question, view.row_counts, &costs)
    }

    pub(crate) fn search(
        &self,
        plan: &Plan,
        view: &TallyView,
        search: &Search,
    ) -> Result<Option<Point>, Error> {
        let leaders = self.map_ranges(&view.ranges, |index, range| {
            Ok(search.best(self.points(
                plan,
                index,
                range,
                |before, after| search.wants(before, after),
                None,
            )?))
        })?;
        Ok(search
            .best(search.first_candidate(&view.ranges)?.into_iter().chain(leaders.into_iter().flatten())))
    }

    /// Gives `take` at most `most` points, a bounded number at a time. It returns a note if points or rates are undefined.
    pub fn trace(
        &self,
        plan: &Plan,
        view: &TallyView,
        kind: CurveKind,
        most: Option<usize>,
        take: impl FnMut(Vec<RawPoint>) -> Result<(), Error>,
    ) -> Result<Option<String>, Error> {
        if kind == CurveKind::Calibration {
            let sums = self.fold::<ProbabilitySums>(plan, &view.ranges)?;
            return trace_calibration(&sums, plan, most, take);
        }
        let raw = |points: Vec<Point>| points.iter().map(|point| raw_point(kind, point)).collect();
        self.for_each_stretch(plan, view, most, kind != CurveKind::Pr, raw, take)?;
        Ok(note_of_curve(plan))
    }

    /// Like [`Self::measure`], with the points of its pictures from the same pass.
    pub fn measure_and_plot(&self, plan: &Plan, view: &TallyView) -> Result<(Measurements, Plots), Error> {
        let (metrics, points) = self.fold_and_plot(plan, view)?;
        let plots = plots(points, metrics.probability(), plan);
        Ok((metrics.measurements(plan, &view.ranges)?, plots))
    }

    /// Folds the metrics and picks the points to plot, in one pass. The first of the points flags nothing.
    pub fn fold_and_plot(&self, plan: &Plan, view: &TallyView) -> Result<(AllMetrics, Vec<Point>), Error> {
        let thinning = self.thinning(plan, view, Some(PLOTTED_POINTS), true)?;
        let of_range = |index, range: &ScoreRange| {
            let wants = thinning.as_ref().map(Thinning::wants);
            let mut steps = Steps::new(plan, index);
            let fold = self.fold_range(plan, index, range, &mut |block| {
                steps.add(block, |before, after| wants.as_ref().is_none_or(|wants| wants(before, after)));
            })?;
            Ok((fold, steps.into_points(thinning.as_ref())))
        };
        let mut metrics = AllMetrics::default();
        let mut points = vec![plan.flag_nothing()];
        let mut curve = thinning.as_ref().map(ThinnedCurve::new);
        let at_once = self.folds_at_once::<AllMetrics>();
        self.map_ranges_in_turns(&view.ranges, at_once, of_range, |(lower, mut lower_points)| {
            metrics.combine(plan, lower);
            curve.iter_mut().for_each(|curve| curve.thin_next(&mut lower_points));
            points.extend(lower_points);
            Ok(())
        })?;
        points.extend(curve.and_then(ThinnedCurve::finish));
        Ok((metrics, points))
    }

    pub fn measure_and_plot_if(
        &self,
        wants_plots: bool,
        plan: &Plan,
        view: &TallyView,
    ) -> Result<(Measurements, Option<Plots>), Error> {
        if !wants_plots {
            return Ok((self.measure(plan, view)?, None));
        }
        self.measure_and_plot(plan, view).map(|(measurements, plots)| (measurements, Some(plots)))
    }

    /// Gives `take` the curve's points in order, as `convert` leaves them. With `has_origin`, the first flags nothing.
    pub fn for_each_stretch<T: Send>(
        &self,
        plan: &Plan,
        view: &TallyView,
        most: Option<usize>,
        has_origin: bool,
        convert: impl Fn(Vec<Point>) -> T + Sync,
        mut take: impl FnMut(T) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let ranges = &view.ranges[..];
        if has_origin {
            take(convert(vec![plan.flag_nothing()]))?;
        }
        let at_once = match most {
            Some(..=FEW_POINTS) => ranges.len().max(1),
            _ if are_flat(ranges) => 1,
            _ => rayon::current_num_threads(),
        };
        let Some(thinning) = self.thinning(plan, view, most, has_origin)? else {
            let all_points =
                |index, range: &ScoreRange| self.points(plan, index, range, |_, _| true, None).map(&convert);
            return self.map_ranges_in_turns(ranges, at_once, all_points, take);
        };
        let thinned_points =
            |index, range: &ScoreRange| self.points(plan, index, range, thinning.wants(), Some(&thinning));
        let mut curve = ThinnedCurve::new(&thinning);
        self.map_ranges_in_turns(ranges, at_once, thinned_points, |mut points| {
            curve.thin_next(&mut points);
            take(convert(points))
        })?;
        take(convert(Vec::from_iter(curve.finish())))
    }

    /// `None` if every point fits within `most`.
    pub fn thinning<'p>(
        &self,
        plan: &'p Plan,
        view: &TallyView,
        most: Option<usize>,
        has_origin: bool,
    ) -> Result<Option<Thinning<'p>>, Error> {
        let Some(most) = most else { return Ok(None) };
        let most_scores = most - usize::from(has_origin);
        if view.row_counts.rows() <= most_scores as u64 {
            return Ok(None);
        }
        let mut scores = 0;
        for range in view.ranges.chunks(1) {
            let count =
                |_, range: &ScoreRange| self.scratches.try_with(|scratch| range.distinct_scores(scratch));
            scores += self.map_ranges(range, count)?.into_iter().sum::<usize>();
            if scores > most_scores {
                return Ok(Some(Thinning::new(plan, most, !has_origin)));
            }
        }
        Ok(None)
    }

    fn points(
        &self,
        plan: &Plan,
        index: usize,
        range: &ScoreRange,
        wants: impl Fn(ClassWeights, ClassWeights) -> bool,
        thinning: Option<&Thinning>,
    ) -> Result<Vec<Point>, Error> {
        self.scratches.try_with(|scratch| {
            self.isa.run(
                #[inline(always)]
                || sweep::points(plan, index, range, scratch, wants, thinning),
            )
        })
    }
}

fn best_or_nearest(
    plan: &Plan,
    target: &Target,
    run: impl Fn(&Search) -> Result<Option<Point>, Error>,
) -> Result<Found, Error> {
    if let Some(point) = run(&Search::for_best(plan, target))? {
        return Ok(Found::Best(point));
    }
    let nearest = run(&Search::for_nearest(plan, target))?;
    Ok(Found::Infeasible { nearest, reason: target.explain_failure(nearest.as_ref()) })
}

/// As [`Evaluator::trace`], from the sums of a whole tally.
pub fn trace_calibration(
    sums: &ProbabilitySums,
    plan: &Plan,
    most: Option<usize>,
    take: impl FnOnce(Vec<RawPoint>) -> Result<(), Error>,
) -> Result<Option<String>, Error> {
    match sweep::calibration_points(sums, plan, most.unwrap_or(usize::MAX)) {
        Some(points) => take(points).map(|()| None),
        None => Ok(Some(format!("There is no curve: {}.", plan.not_probabilities()))),
    }
}

/// For any curve but calibration, if some of its rates are undefined.
pub fn note_of_curve(plan: &Plan) -> Option<String> {
    (!plan.total.has_both_classes()).then(|| format!("The rows are of one class: {}.", plan.missing_class()))
}

/// `points` and `sums` are those of a whole tally.
pub fn plots(points: Vec<Point>, sums: &ProbabilitySums, plan: &Plan) -> Plots {
    let bins = sweep::calibration_points(sums, plan, usize::MAX).unwrap_or_default();
    Plots {
        points,
        calibration: bins.into_iter().map(|bin| curve_point(CurveKind::Calibration, bin)).collect(),
    }
}

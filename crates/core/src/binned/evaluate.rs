//! A histogram's report: the exact method's folds, with each bin standing in as one score.

use std::ops::RangeInclusive;

use super::bounds::{BOUNDED, bounds};
use super::{Bin, Histogram, bins};
use crate::class_weights::running_sums;
use crate::fold::{AllMetrics, Plan, Walk};
use crate::shuffle::{Record, Tag};
use crate::tally::{Distinct, Group};
use crate::{Block, Error, Evaluation, Point, Settings, key};

/// Bounds wider than this get a note.
const WIDE_BOUNDS: f64 = 1e-3;

impl Histogram {
    pub fn evaluate(&self, score: &str, settings: &Settings) -> Result<Evaluation, Error> {
        let span = |bin: u32| bins::span(bin, self.row_counts.has_wide_scores);
        let descending: Vec<_> =
            self.occupied().rev().map(|(index, bin)| (span(index), bin.class_weights.value())).collect();
        let total =
            running_sums(descending.iter().map(|(_, class_weights)| *class_weights))[descending.len()];
        let plan = Plan::new(settings, self.row_counts, &[total])?;

        let mut walk = Walk::<AllMetrics>::new(&plan, 0);
        let stand_ins = descending.iter().map(|(span, class_weights)| Distinct {
            score: middle(span),
            classes: [class_weights.negative, class_weights.positive]
                .map(|weight| Group { weight, ..Group::default() }),
        });
        Block::default().stream(stand_ins, |block| walk.add(block));
        let mut evaluation = walk.fold.finish(&plan, score, self.points(&plan)?);

        // The foot of a bin is the threshold that flags all of it.
        let best = &mut evaluation.best;
        for point in [&mut best.f1, &mut best.youden, &mut best.top_left].into_iter().flatten() {
            point.threshold = *span(bins::of_wide(point.threshold)).start();
        }
        let defined = |(metric, bounds)| (metric, evaluation.metric(metric).map(|_| bounds));
        evaluation.bounds = BOUNDED.into_iter().zip(bounds(&plan, &descending)).map(defined).collect();
        evaluation.write_notes(settings, self.sure_and_wrong(&plan));
        if evaluation
            .bounds
            .iter()
            .any(|(_, bounds)| bounds.is_some_and(|bounds| bounds.high - bounds.low > WIDE_BOUNDS))
        {
            evaluation
                .notes
                .push("Some bounds are wider than 0.001. For exact values, pass --method exact, on the CPU if scores are float64.".to_owned());
        }
        Ok(evaluation)
    }

    /// The rows as if each scored the foot of its bin. A curve of these has only true points.
    pub fn rows_at_feet(&self) -> Vec<Record<Group>> {
        let classes = |(index, bin): (u32, &Bin)| {
            let (foot, class_weights) =
                (*bins::span(index, self.row_counts.has_wide_scores).start(), bin.class_weights.value());
            [(false, class_weights.negative), (true, class_weights.positive)].map(|(positive, weight)| {
                Record {
                    tag: Tag::new(0, positive),
                    form: Group {
                        key: key::wide(foot),
                        rows: bin.rows[usize::from(positive)],
                        weight,
                        squares: 0.0,
                    },
                    extra: (),
                }
            })
        };
        self.occupied().flat_map(classes).filter(|row| row.form.weight > 0.0).collect()
    }

    fn points(&self, plan: &Plan) -> Result<Vec<Point>, Error> {
        let class_weights = || self.segments.iter().map(|segment| segment.value());
        let (from_top, from_bottom) = (running_sums(class_weights()), running_sums(class_weights().rev()));
        let point = |&threshold: &f64| {
            let higher_cuts = self.cuts.partition_point(|&cut| cut > plan.cut(threshold));
            if self.cuts.get(higher_cuts) != Some(&plan.cut(threshold)) {
                return Err(Error::UnsavedThreshold(threshold));
            }
            Ok(plan.point(threshold, from_top[higher_cuts + 1], from_bottom[self.cuts.len() - higher_cuts]))
        };
        plan.settings.requested_thresholds().iter().map(point).collect()
    }

    /// Counts the bins that are clipped throughout. The default clip falls on the edge of a bin.
    fn sure_and_wrong(&self, plan: &Plan) -> u64 {
        let (too_low, too_high) = plan.clipped_scores();
        let unclipped = bins::of_wide(too_low.next_up())..=bins::of_wide(too_high.next_down());
        let wrong = |(index, bin): (u32, &Bin)| {
            u64::from(index < *unclipped.start()) * bin.rows[1]
                + u64::from(index > *unclipped.end()) * bin.rows[0]
        };
        self.occupied().map(wrong).sum()
    }
}

fn middle(span: &RangeInclusive<f64>) -> f64 {
    match (*span.start(), *span.end()) {
        (f64::NEG_INFINITY, end) | (end, f64::INFINITY) => end,
        (start, end) => start.midpoint(end),
    }
}

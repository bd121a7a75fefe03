//! A histogram's report: the exact method's folds, with each bin standing in as one score.

use std::ops::RangeInclusive;

use bineval_model::parameter::METHOD_EXACT;
use bineval_model::{Measurements, Point, Settings};

use super::bounds::{BOUNDED, bounds};
use super::{Bin, Histogram};
use crate::fold::{AllMetrics, Plan, Walk};
use crate::notes::write_notes;
use crate::shuffle::{Record, Tag};
use crate::sum::{running_sums, running_totals};
use crate::{Block, Distinct, Error, Group, key};

/// Bounds wider than this get a note.
const WIDE_BOUNDS: f64 = 1e-3;

impl Histogram {
    pub fn measurements(&self, settings: &Settings) -> Result<Measurements, Error> {
        let span = |bin: u32| self.grid.bins.span(bin, self.row_counts.has_wide_scores);
        // Walked three times, since a list of every bin would take most of the histogram's memory again.
        let descending = || self.occupied().rev().map(|(index, bin)| (index, bin.class_weights.value()));
        let total = running_totals(descending().map(|(_, weights)| weights)).last().unwrap_or_default();
        let plan = Plan::new(settings, self.row_counts, &[total])?;
        let scaled = || descending().map(|(index, weights)| (index, plan.weighting.scaled(weights)));

        let mut walk = Walk::<AllMetrics>::new(&plan, 0);
        let stand_ins = scaled().map(|(index, weights)| Distinct {
            score: middle(&span(index)),
            classes: [weights.negative, weights.positive].map(|weight| Group { weight, ..Group::default() }),
        });
        Block::default().stream(stand_ins, |block| walk.add(block));
        let mut measurements = walk.fold.finish(&plan, self.points(&plan)?);

        // The foot of a bin is the threshold that flags all of it.
        for point in measurements.best.iter_mut().flatten() {
            let bin = self.grid.bins.of_wide(settings.flipped(point.threshold));
            point.threshold = settings.flipped(*span(bin).start());
        }
        let bounds = bounds(&plan, scaled().map(|(index, weights)| (span(index), weights)));
        let where_defined = |(metric, ends)| (metric, measurements.metric(metric).map(|_| ends));
        measurements.bounds = BOUNDED.into_iter().zip(bounds).map(where_defined).collect();
        write_notes(&mut measurements, settings, self.sure_and_wrong(&plan));
        if measurements
            .bounds
            .iter()
            .any(|(_, ends)| ends.is_some_and(|[low, high]| high - low > WIDE_BOUNDS))
        {
            measurements.notes.push(format!(
                "Some bounds are wider than 0.001. For exact values, pass {METHOD_EXACT}, on the CPU if there are weights, slices or float64 scores."
            ));
        }
        Ok(measurements)
    }

    /// The rows as if each scored the foot of its bin. A curve of these has only true points.
    pub fn rows_at_feet(&self) -> Vec<Record<Group>> {
        let classes = |(index, bin): (u32, &Bin)| {
            let foot = *self.grid.bins.span(index, self.row_counts.has_wide_scores).start();
            let class_weights = bin.class_weights.value();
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
        let class_weights = || self.segments.iter().map(|segment| plan.weighting.scaled(segment.value()));
        let from_top = running_sums(class_weights());
        let from_bottom = running_sums(class_weights().rev());
        let point = |&threshold: &f64| {
            let higher_cuts = self.grid.cuts().partition_point(|&cut| cut > plan.cut(threshold));
            if self.grid.cuts().get(higher_cuts) != Some(&plan.cut(threshold)) {
                return Err(Error::UnsavedThreshold(plan.settings.flipped(threshold)));
            }
            Ok(plan.point(
                threshold,
                from_top[higher_cuts + 1],
                from_bottom[self.grid.cuts().len() - higher_cuts],
            ))
        };
        plan.settings.requested_thresholds().iter().map(point).collect()
    }

    /// Counts the bins that are clipped throughout. The default clip falls on the edge of a bin.
    fn sure_and_wrong(&self, plan: &Plan) -> u64 {
        let (too_low, too_high) = plan.clipped_scores();
        let unclipped =
            self.grid.bins.of_wide(too_low.next_up())..=self.grid.bins.of_wide(too_high.next_down());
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

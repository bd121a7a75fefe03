//! The figures of a point that was read from JSON, where they do not follow from its cells.
//!
//! JSON has neither the spread that intervals are made from, nor beta, nor the costs. A point is `Copy` and is made
//! by the million, so it has no room for the figures themselves, and cannot own them. Each distinct set of them is
//! therefore kept until the process ends, and points refer to it.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use super::Interval;
use crate::{MetricTable, PointMetric};

static KEPT: Mutex<BTreeSet<&'static Stated>> = Mutex::new(BTreeSet::new());

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stated {
    pub(super) has_intervals: bool,
    /// A bit for each metric that the point has, by its place in the table.
    listed: u32,
    /// In the order of the table: the bits of a value and of its interval, with NaN for undefined.
    figures: Vec<[u64; 4]>,
}

impl Stated {
    /// The outer `None` of a value is a metric that the point lacks.
    pub(super) fn keep(
        has_intervals: bool,
        figures: impl Fn(PointMetric) -> (Option<Option<f64>>, Option<Interval>),
    ) -> &'static Self {
        let mut stated =
            Self { has_intervals, listed: 0, figures: Vec::with_capacity(PointMetric::ALL.len()) };
        for &metric in PointMetric::ALL {
            let (value, interval) = figures(metric);
            let [low, high, se] = interval.map_or([f64::NAN; 3], |found| [found.low, found.high, found.se]);
            stated.listed |= u32::from(value.is_some()) << metric as u32;
            stated.figures.push([value.flatten().unwrap_or(f64::NAN), low, high, se].map(f64::to_bits));
        }
        let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = kept.get(&stated) {
            return known;
        }
        let stated = Box::leak(Box::new(stated));
        kept.insert(stated);
        stated
    }

    pub(super) fn has(&self, metric: PointMetric) -> bool {
        self.listed & (1 << metric as u32) != 0
    }

    #[cold]
    pub(super) fn metric(&self, metric: PointMetric) -> Option<f64> {
        Some(f64::from_bits(self.figures[metric as usize][0])).filter(|value| !value.is_nan())
    }

    pub(super) fn interval(&self, metric: PointMetric) -> Option<Interval> {
        let [_, low, high, se] = self.figures[metric as usize].map(f64::from_bits);
        (!low.is_nan()).then_some(Interval { low, high, se })
    }
}

//! What a run gives back.

mod cell_spread;
mod choice;
mod comparison;
mod curve;
mod curve_point;
mod delta;
mod evaluation;
mod finding;
mod interval;
mod join_counts;
mod json;
mod number;
mod point;
mod rate_interval;
mod reading;
mod run;
mod run_facts;
mod slice;
mod stated;
mod table;
mod verdict;
mod whole;

pub use cell_spread::{CANCELLED, CellSpread, Cells};
pub use choice::{Choice, Found};
pub(crate) use comparison::adjust_across_slices;
pub use comparison::{Comparison, comparison, one_sided_comparison};
pub use curve::{Curve, StoredPoints, TracedCurve, evaluation_of};
pub use curve_point::{CurveKind, CurvePoint, RawPoint, curve_point, raw_point};
pub use delta::{Delta, Deltas, delta, rate_delta};
pub use evaluation::{Best, Bounds, Evaluation, Measurements, Plots};
pub use finding::{Finding, FindingParts, FindingReport, with_segments_tested};
pub use interval::{Interval, ratio_interval, share_interval, symmetric_interval};
pub use join_counts::JoinCounts;
pub use point::{ConfusionMatrix, Point};
pub use rate_interval::{can_show_spread, cells, rate_influence};
pub use run::Run;
pub use run_facts::{Results, RunFacts};
pub use slice::{Slice, slice};
pub use table::{TableFormat, TableVersion};
pub(crate) use verdict::Judge;
pub use verdict::{Gated, PendingVerdicts, Verdict};
pub use whole::{Report, judges_no_slice, question_of, without_results};

use crate::Interface;

/// A result whose sentences may mention [parameters](crate::parameter).
pub trait Worded {
    fn word_for(&mut self, interface: Interface);
}

/// A result as the engine gives it. It can be read only once its sentences are in an interface's terms.
#[derive(Clone)]
pub struct Unworded<T>(pub(crate) T);

impl<T> Unworded<T> {
    pub fn new(result: T) -> Self {
        Self(result)
    }

    pub fn worded_for(mut self, interface: Interface) -> T
    where
        T: Worded,
    {
        self.0.word_for(interface);
        self.0
    }
}

//! What every fold may know beforehand: the settings, the totals and the weight above each range.

use super::best::Objective;
use crate::masses::running_sums;

use crate::{Census, Error, Masses, Settings, key};

/// Within this span, a class's weight can be inverted and multiplied by a loss without overflow.
const CLASS_WEIGHT_SPAN: std::ops::RangeInclusive<f64> = 1e-290..=1e290;

pub struct Plan {
    pub(crate) settings: Settings,
    pub(crate) census: Census,
    pub(crate) total: Masses,
    /// What one unit of weight adds to its class's rate.
    pub(super) rate: Masses,
    pub(super) above: Vec<Masses>,
    /// The thresholds as they are compared, descending.
    pub(super) cuts: Vec<f64>,
    /// For each objective, a value that some threshold is known to reach.
    pub(super) floors: [f64; Objective::ALL.len()],
}

impl Plan {
    /// `ranges` holds the weight in each range, from the highest scores down.
    pub fn new(settings: &Settings, census: Census, ranges: &[Masses]) -> Result<Self, Error> {
        settings.validate()?;
        match census.rows() {
            0 => return Err(Error::NoRows),
            rows if rows > Census::MAX_ROWS => return Err(Error::TooManyRows),
            _ => {}
        }
        let above = running_sums(ranges.iter().copied());
        let total = above[ranges.len()];
        for weight in [total.positive, total.negative] {
            if weight != 0.0 && !CLASS_WEIGHT_SPAN.contains(&weight) {
                return Err(Error::WeightScale(weight));
            }
        }
        if total.has_both_classes() && !CLASS_WEIGHT_SPAN.contains(&(total.positive / total.negative)) {
            return Err(Error::WeightRatio);
        }
        let invert = |weight: f64| if weight > 0.0 { weight.recip() } else { 0.0 };
        let mut plan = Self {
            settings: settings.clone(),
            census,
            total,
            rate: Masses { positive: invert(total.positive), negative: invert(total.negative) },
            above,
            cuts: Vec::new(),
            floors: Default::default(),
        };
        plan.cuts = settings.requested_thresholds().iter().map(|&threshold| plan.cut(threshold)).collect();
        plan.cuts.sort_by(|a, b| b.total_cmp(a));
        plan.floors = Objective::ALL.map(|objective| {
            let range_ends = plan.above.iter().filter(|flagged| flagged.total() > 0.0);
            range_ends.map(|&flagged| objective.value(&plan, flagged)).fold(f64::NEG_INFINITY, f64::max)
        });
        Ok(plan)
    }

    /// Float32 0.7 is less than float64 0.7, yet a user who asks for 0.7 means to include it.
    pub(crate) fn cut(&self, threshold: f64) -> f64 {
        if self.census.has_wide_scores { threshold } else { key::round_to_narrow(threshold).into() }
    }
}

//! What a threshold can be chosen by, both in floating point and as an exact fraction of counts.

use dashu_ratio::{RBig, Relaxed};

use crate::condition::Condition;
use crate::names::{canonical, unknown_name};
use crate::parameter::{BETA, COST_FN, COST_FP, Parameter};
use crate::{Costs, Error, ErrorKind, MetricTable, Point, PointMetric};

/// Float64 holds every whole number up to here.
const WHOLE_LIMIT: f64 = (1u64 << 53) as f64;

#[derive(Clone, Copy, PartialEq)]
pub enum Quantity {
    Metric(PointMetric),
    /// An index into `Point::CELLS`.
    Cell(usize),
}

/// A number from the user. As a fraction it is the simplest that rounds to it, so 0.1 is a tenth.
pub struct Given {
    pub value: f64,
    pub fraction: Relaxed,
}

impl Given {
    pub fn new(value: f64) -> Self {
        let fraction = match value.fract() == 0.0 {
            true => RBig::try_from(value).ok(),
            false => RBig::simplest_from_f64(value),
        };
        Self { value, fraction: fraction.unwrap_or_default().relax() }
    }
}

/// The numbers that quantities depend on, apart from the point.
pub struct Parameters {
    pub beta: Option<Given>,
    /// The cost of a false positive, and of a false negative. One is 1 where a column gives the total.
    pub costs: Option<[Given; 2]>,
}

impl Parameters {
    pub(crate) fn new(beta: Option<f64>, costs: Option<Costs>) -> Self {
        Self { beta: beta.map(Given::new), costs: costs.map(|costs| costs.per_unit().map(Given::new)) }
    }
}

/// Far more than the rounding error of a quantity near `value`.
#[inline]
pub fn margin(value: f64) -> f64 {
    1e-12 * value.abs().clamp(1.0, f64::MAX)
}

/// Whether a metric of this point meets the condition, as it would a constraint.
pub(crate) fn meets(metric: PointMetric, condition: &Condition, point: &Point) -> bool {
    let parameters = Parameters::new(point.beta, point.costs);
    Quantity::Metric(metric).meets(condition, point, &parameters)
}

impl Quantity {
    pub fn parse(parameter: Parameter, name: &str, parameters: &Parameters) -> Result<Self, Error> {
        let metrics = PointMetric::ALL.iter().map(|&metric| (metric.name(), Self::Metric(metric)));
        let cells = Point::CELLS.into_iter().enumerate().map(|(index, name)| (name, Self::Cell(index)));
        let all: Vec<_> = metrics.chain(cells).collect();
        let problem = match all.iter().find(|&&(known, _)| known == canonical(name)) {
            Some((_, Self::Metric(PointMetric::Cost))) if parameters.costs.is_none() => {
                format!("cost needs {COST_FP} and {COST_FN}")
            }
            Some((_, Self::Metric(PointMetric::FBeta))) if parameters.beta.is_none() => {
                format!("fbeta needs {BETA}")
            }
            Some(&(_, quantity)) => return Ok(quantity),
            None => unknown_name(name, all.iter().map(|&(name, _)| name)),
        };
        Err(Error::new(ErrorKind::Usage, format!("{parameter}: {problem}")))
    }

    /// NaN where it is undefined. It is monotone in each cell of the matrix.
    #[inline]
    pub fn value(self, point: &Point) -> f64 {
        match self {
            Self::Metric(metric) => point.metric(metric).unwrap_or(f64::NAN),
            Self::Cell(index) => point.cell_values()[index],
        }
    }

    pub fn meets(self, condition: &Condition, point: &Point, parameters: &Parameters) -> bool {
        let value = self.value(point);
        let limit = condition.limit;
        // A printed value that is fed back as the limit is equal to it, whatever its fraction.
        let is_close = value != limit && (value - limit).abs() <= margin(value);
        match is_close.then(|| self.exact(point, parameters)).flatten() {
            Some(exact) => (condition.holds)(exact.cmp(&self.exact_scale(&Given::new(limit).fraction))),
            None => value.partial_cmp(&limit).is_some_and(condition.holds),
        }
    }

    /// For a defined value, on the scale of `exact_scale`. `None` unless the cells are whole.
    #[expect(clippy::cast_possible_truncation, reason = "the cells are whole and in range")]
    pub fn exact(self, point: &Point, parameters: &Parameters) -> Option<Relaxed> {
        use PointMetric::*;
        let cells = point.cell_values();
        let is_whole = |value: &f64| value.fract() == 0.0 && *value <= WHOLE_LIMIT;
        if !cells.iter().all(is_whole) {
            return None;
        }
        let [tp, fp, fn_, tn, _] = cells.map(|cell| cell as u64);
        let whole = Relaxed::from;
        let share = |part: u64, rest: u64| Relaxed::from_parts(part.into(), (part + rest).into());
        Some(match self {
            Self::Cell(index) => whole(cells[index] as u64),
            Self::Metric(Cost) => {
                let [of_fp, of_fn] = parameters.costs.as_ref()?;
                let units = point.costs?.units([point.false_positives, point.false_negatives]);
                if !units.iter().all(is_whole) {
                    return None;
                }
                &of_fp.fraction * whole(units[0] as u64) + &of_fn.fraction * whole(units[1] as u64)
            }
            Self::Metric(Accuracy) => share(tp + tn, fp + fn_),
            Self::Metric(BalancedAccuracy) => (share(tp, fn_) + share(tn, fp)) / whole(2),
            Self::Metric(Precision) => share(tp, fp),
            Self::Metric(Recall) => share(tp, fn_),
            Self::Metric(Specificity) => share(tn, fp),
            Self::Metric(Fpr) => share(fp, tn),
            Self::Metric(Fnr) => share(fn_, tp),
            Self::Metric(Npv) => share(tn, fn_),
            Self::Metric(F1) => share(2 * tp, fp + fn_),
            Self::Metric(FBeta) => {
                let squared = parameters.beta.as_ref()?.fraction.sqr();
                let hits = (&squared + whole(1)) * whole(tp);
                &hits / (&hits + squared * whole(fn_) + whole(fp))
            }
            Self::Metric(Mcc) => {
                let margins = whole(tp + fp) * whole(tp + fn_) * whole(tn + fp) * whole(tn + fn_);
                self.exact_scale(&(whole(tp) * whole(tn) - whole(fp) * whole(fn_))) / margins
            }
            Self::Metric(Youden) => share(tp, fn_) - share(fp, tn),
            Self::Metric(Share) => share(tp + fp, fn_ + tn),
            Self::Metric(Lift) => share(tp, fp) / share(tp + fn_, fp + tn),
            Self::Metric(LrPositive) => share(tp, fn_) / share(fp, tn),
            Self::Metric(LrNegative) => share(fn_, tp) / share(tn, fp),
        })
    }

    /// MCC has a square root, so it is compared by its square, with its sign.
    fn exact_scale(self, value: &Relaxed) -> Relaxed {
        if self == Self::Metric(PointMetric::Mcc) { value.sqr() * value.sign() } else { value.clone() }
    }
}

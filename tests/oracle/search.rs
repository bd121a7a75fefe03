//! The best threshold under constraints, by trying every one.

use std::cmp::Ordering;
use std::fmt;

use serde_json::{Value, json};

use crate::compare::TOLERANCE;
use crate::fraction::Fraction;
use crate::point::Confusion;
use crate::sum::whole;
use crate::{Expected, Settings, compare, number};

/// The measures that are sums of weights, and not rates.
pub const CELLS: [&str; 5] = ["tp", "fp", "fn", "tn", "predicted_positive"];
pub const RATES: [&str; 16] = [
    "accuracy",
    "balanced_accuracy",
    "precision",
    "recall",
    "specificity",
    "fpr",
    "fnr",
    "npv",
    "f1",
    "fbeta",
    "mcc",
    "youden",
    "share",
    "lift",
    "lr_positive",
    "lr_negative",
];
pub const OPERATORS: [&str; 6] = [">=", "<=", ">", "<", "=", "!="];

#[derive(Clone, Debug)]
pub struct Goal {
    pub objective: &'static str,
    pub maximize: bool,
    pub constraints: Vec<Condition>,
    /// Of a false positive, and of a false negative.
    pub costs: Option<[f64; 2]>,
}

/// A name, an operator and a bound.
#[derive(Clone, Copy, Debug)]
pub struct Condition(pub &'static str, pub &'static str, pub f64);

impl Condition {
    /// `order` is that of the value against the bound.
    pub fn allows(self, order: Ordering) -> bool {
        match (self.1, order) {
            ("!=", _) => order.is_ne(),
            (operator, Ordering::Less) => operator.contains('<'),
            (operator, Ordering::Equal) => operator.contains('='),
            (operator, Ordering::Greater) => operator.contains('>'),
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}{}", self.0, self.1, self.2)
    }
}

type Candidate = (f64, Confusion);

impl Expected {
    /// Holds one JSON result of a threshold search against every candidate.
    pub fn compare_choice(&self, goal: &Goal, found: &Value) -> Result<(), String> {
        // No threshold lies above an infinite score.
        let can_flag_nothing = self.curve.levels.iter().all(|level| level.score < f64::INFINITY);
        let nothing = (goal.objective == "cost" && can_flag_nothing)
            .then(|| (f64::INFINITY, self.curve.flagging_nothing()));
        let observed = self.curve.levels.iter().map(|level| (level.score, level.confusion));
        let candidates: Vec<Candidate> = nothing.into_iter().chain(observed).collect();
        let settings = Settings { costs: goal.costs.or(self.settings.costs), ..self.settings.clone() };
        let search = Search { settings: &settings, weighted: self.weighted };
        if let Some(nearest) = found.get("nearest").filter(|nearest| !nearest.is_null()) {
            search.identify(&candidates, nearest)?;
        }
        match self.weighted {
            true => search.compare_within_rounding(goal, &candidates, &found["point"]),
            false => {
                let best = search.best_by_counts(goal, &candidates).map(|best| search.point(best));
                compare(&json!({"point": best}), found)
            }
        }
    }
}

pub(crate) struct Search<'a> {
    pub(crate) settings: &'a Settings,
    pub(crate) weighted: bool,
}

impl Search<'_> {
    fn point(&self, (threshold, confusion): Candidate) -> Value {
        confusion.to_json(threshold, self.settings, self.weighted)
    }

    /// The cells must be whole.
    pub(crate) fn meets_exactly(&self, condition: Condition, confusion: Confusion) -> bool {
        let Condition(name, _, bound) = condition;
        let bound = if name == "mcc" { Fraction::of(bound).signed_square() } else { Fraction::of(bound) };
        self.exact(name, confusion).is_some_and(|value| condition.allows(value.order(bound)))
    }

    /// The candidate that `found` is a true point of.
    fn identify(&self, candidates: &[Candidate], found: &Value) -> Result<Value, String> {
        let same_threshold = candidates
            .iter()
            .filter(|(threshold, _)| number(self.settings.oriented(*threshold)) == found["threshold"]);
        let mut points = same_threshold.map(|&candidate| self.point(candidate));
        points.find(|point| compare(point, found).is_ok()).ok_or_else(|| format!("{found} is no true point"))
    }

    /// Of equally good candidates, the first.
    fn best_by_counts(&self, goal: &Goal, candidates: &[Candidate]) -> Option<Candidate> {
        let is_feasible = |&&(_, confusion): &&Candidate| {
            goal.constraints.iter().all(|&constraint| self.meets_exactly(constraint, confusion))
        };
        let better = if goal.maximize { Ordering::Greater } else { Ordering::Less };
        let valued = |&candidate: &Candidate| Some((self.exact(goal.objective, candidate.1)?, candidate));
        let feasible = candidates.iter().filter(is_feasible).filter_map(valued);
        Some(feasible.reduce(|best, next| if next.0.order(best.0) == better { next } else { best })?.1)
    }

    /// For `mcc`, its signed square.
    fn exact(&self, name: &str, confusion: Confusion) -> Option<Fraction> {
        let [tp, fp, fn_, tn, one, two] = [confusion.tp, confusion.fp, confusion.fn_, confusion.tn, 1.0, 2.0]
            .map(|count| Fraction::whole(whole(count)));
        let fbeta = |beta: Fraction| {
            let hits = (one + beta * beta) * tp;
            hits.over(hits + beta * beta * fn_ + fp)
        };
        match name {
            "tp" => Some(tp),
            "fp" => Some(fp),
            "fn" => Some(fn_),
            "tn" => Some(tn),
            "predicted_positive" => Some(tp + fp),
            "cost" => {
                self.settings.costs.map(|[of_fp, of_fn]| Fraction::of(of_fp) * fp + Fraction::of(of_fn) * fn_)
            }
            "accuracy" => (tp + tn).over(tp + fp + fn_ + tn),
            "balanced_accuracy" => (tp.over(tp + fn_)? + tn.over(tn + fp)?).over(two),
            "precision" => tp.over(tp + fp),
            "recall" => tp.over(tp + fn_),
            "specificity" => tn.over(tn + fp),
            "fpr" => fp.over(fp + tn),
            "fnr" => fn_.over(fn_ + tp),
            "npv" => tn.over(tn + fn_),
            "f1" => fbeta(one),
            "fbeta" => fbeta(Fraction::of(self.settings.beta?)),
            "mcc" => {
                (tp * tn - fp * fn_).signed_square().over((tp + fp) * (tp + fn_) * (tn + fp) * (tn + fn_))
            }
            "youden" => Some(tp.over(tp + fn_)? - fp.over(fp + tn)?),
            "share" => (tp + fp).over(tp + fp + fn_ + tn),
            "lift" => tp.over(tp + fp)?.over((tp + fn_).over(tp + fp + fn_ + tn)?),
            "lr_positive" => tp.over(tp + fn_)?.over(fp.over(fp + tn)?),
            "lr_negative" => fn_.over(tp + fn_)?.over(tn.over(fp + tn)?),
            _ => panic!("{name} is no measure"),
        }
    }

    /// With weights, ties may fall either way. So the point must be feasible give or take rounding,
    /// and as good as each candidate that is feasible whatever the rounding.
    fn compare_within_rounding(
        &self,
        goal: &Goal,
        candidates: &[Candidate],
        found: &Value,
    ) -> Result<(), String> {
        let verdicts = |point: &Value, constraint: &Condition| match range(point, constraint.0) {
            Some([low, high]) => [low, constraint.2.clamp(low, high), high]
                .map(|value| constraint.allows(value.partial_cmp(&constraint.2).unwrap())),
            None => [false; 3],
        };
        let merit = |point: &Value| {
            range(point, goal.objective)
                .map(|[low, high]| if goal.maximize { [low, high] } else { [-high, -low] })
        };
        let mut reached = f64::NEG_INFINITY;
        if !found.is_null() {
            let chosen = self.identify(candidates, found)?;
            let is_feasible = goal.constraints.iter().all(|each| verdicts(&chosen, each).contains(&true));
            reached =
                merit(&chosen).filter(|_| is_feasible).ok_or_else(|| format!("{found} is not feasible"))?[1];
        }
        let mut better = candidates.iter().map(|&candidate| self.point(candidate)).filter(|point| {
            goal.constraints.iter().all(|each| verdicts(point, each) == [true; 3])
                && merit(point).is_some_and(|[least, _]| least > reached)
        });
        better.next().map_or(Ok(()), |point| Err(format!("{point} is better than {found}")))
    }
}

/// What rounding could make of a measure.
fn range(point: &Value, name: &str) -> Option<[f64; 2]> {
    let value = point[name].as_f64()?;
    let slack = TOLERANCE * if RATES.contains(&name) { value.max(1.0) } else { value };
    Some([value - slack, value + slack])
}

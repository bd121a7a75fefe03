//! A goal that has been checked, and how points measure up to it.

use std::cmp::Ordering;

use crate::parameter::{COST_FN, COST_FP, MAXIMIZE, MINIMIZE, SUBJECT_TO};
use crate::quantity::{Given, Parameters, Quantity, margin};
use crate::settings::require;
use crate::{Condition, Error, ErrorKind, Goal, Point, Settings};

pub struct Target {
    pub objective: Quantity,
    objective_name: String,
    /// 1 to maximize, and -1 to minimize.
    pub sign: f64,
    pub constraints: Vec<Constraint>,
    pub parameters: Parameters,
}

pub struct Constraint {
    pub quantity: Quantity,
    pub condition: Condition,
}

impl Target {
    pub fn new(goal: &Goal, settings: &Settings) -> Result<Self, Error> {
        let cost = |parameter, value: f64| {
            require(parameter, value, (0.0..=1e15).contains(&value), "from 0 to 1e15")
                .map(|()| Given::new(value))
        };
        let costs = match (goal.cost_fp, goal.cost_fn) {
            (Some(of_fp), Some(of_fn)) => Some([cost(COST_FP, of_fp)?, cost(COST_FN, of_fn)?]),
            (None, None) => None,
            _ => {
                return Err(Error::new(
                    ErrorKind::Usage,
                    format!("give both {COST_FP} and {COST_FN}, or neither"),
                ));
            }
        };
        let parameters = Parameters { beta: settings.beta.map(Given::new), costs };
        let constraint = |text: &String| {
            let condition = Condition::parse(SUBJECT_TO, text)?;
            let quantity = Quantity::parse(SUBJECT_TO, &condition.name, &parameters)?;
            Ok(Constraint { quantity, condition })
        };
        let (parameter, sign) = if goal.minimize { (MINIMIZE, -1.0) } else { (MAXIMIZE, 1.0) };
        Ok(Self {
            objective: Quantity::parse(parameter, &goal.objective, &parameters)?,
            objective_name: goal.objective.clone(),
            sign,
            constraints: goal.constraints.iter().map(constraint).collect::<Result<_, Error>>()?,
            parameters,
        })
    }

    pub fn cost(&self, point: &Point) -> Option<f64> {
        self.parameters.costs.as_ref().map(|_| self.value(Quantity::Cost, point))
    }

    #[inline]
    pub fn value(&self, quantity: Quantity, point: &Point) -> f64 {
        quantity.value(point, &self.parameters)
    }

    pub fn meets(&self, Constraint { quantity, condition }: &Constraint, point: &Point) -> bool {
        quantity.meets(condition, point, &self.parameters)
    }

    /// How the objective at `point` compares with that at `other`. Both must be defined.
    pub fn compare(&self, point: &Point, other: &Point) -> Ordering {
        let ours = self.value(self.objective, point);
        let theirs = self.value(self.objective, other);
        let exact = |point| self.objective.exact(point, &self.parameters);
        let fractions =
            ((ours - theirs).abs() <= margin(ours)).then(|| exact(point).zip(exact(other))).flatten();
        fractions
            .map_or(ours.partial_cmp(&theirs).unwrap_or(Ordering::Equal), |(ours, theirs)| ours.cmp(&theirs))
    }

    /// Why there is no threshold, given the point that comes nearest to meeting the constraints.
    pub fn explain_failure(&self, nearest: Option<&Point>) -> String {
        let Some(point) = nearest else {
            let names = self.constraints.iter().map(|constraint| constraint.condition.name.as_str());
            let names: Vec<_> = [self.objective_name.as_str()].into_iter().chain(names).collect();
            return format!("There is no threshold with a defined {}.", names.join(" and "));
        };
        let reached = self.constraints.iter().map(|Constraint { quantity, condition }| {
            format!("{} is {} (asked: {})", condition.name, self.value(*quantity, point), condition.text)
        });
        format!(
            "No threshold meets the constraints. The nearest is {:?}, where {}.",
            point.threshold,
            reached.collect::<Vec<_>>().join(" and ")
        )
    }
}

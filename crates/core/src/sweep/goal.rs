//! What a threshold is wanted for: an objective and constraints, as given and as checked.

use std::cmp::Ordering;

use super::quantity::{Given, Parameters, Quantity, margin};
use crate::condition::Condition;
use crate::{Error, Point, Settings};

/// A goal in the user's words.
#[derive(Clone, Debug, Default)]
pub struct Aim {
    pub objective: String,
    pub minimize: bool,
    pub constraints: Vec<String>,
    pub cost_fp: Option<f64>,
    pub cost_fn: Option<f64>,
}

pub struct Target {
    pub(super) objective: Quantity,
    objective_name: String,
    /// 1 to maximize, and -1 to minimize.
    pub(super) sign: f64,
    pub(super) constraints: Vec<Constraint>,
    pub(super) parameters: Parameters,
}

pub(super) struct Constraint {
    pub(super) quantity: Quantity,
    pub(super) condition: Condition,
}

impl Target {
    pub fn new(aim: &Aim, settings: &Settings) -> Result<Self, Error> {
        settings.validate()?;
        let cost = |name, value: f64| match (0.0..=1e15).contains(&value) {
            true => Ok(Given::new(value)),
            false => Err(Error::Setting { name, value, expected: "from 0 to 1e15" }),
        };
        let costs = match (aim.cost_fp, aim.cost_fn) {
            (Some(of_fp), Some(of_fn)) => Some([cost("--cost-fp", of_fp)?, cost("--cost-fn", of_fn)?]),
            (None, None) => None,
            _ => return Err(Error::Usage("give both --cost-fp and --cost-fn, or neither".to_owned())),
        };
        let parameters = Parameters { beta: settings.beta.map(Given::new), costs };
        let constraint = |text: &String| {
            let condition = Condition::parse("--subject-to", text)?;
            let quantity = Quantity::parse("--subject-to", &condition.name, &parameters)?;
            Ok(Constraint { quantity, condition })
        };
        let (flag, sign) = if aim.minimize { ("--minimize", -1.0) } else { ("--maximize", 1.0) };
        Ok(Self {
            objective: Quantity::parse(flag, &aim.objective, &parameters)?,
            objective_name: aim.objective.clone(),
            sign,
            constraints: aim.constraints.iter().map(constraint).collect::<Result<_, Error>>()?,
            parameters,
        })
    }

    pub fn cost(&self, point: &Point) -> Option<f64> {
        self.parameters.costs.as_ref().map(|_| self.value(Quantity::Cost, point))
    }

    pub(super) fn value(&self, quantity: Quantity, point: &Point) -> f64 {
        quantity.value(point, &self.parameters)
    }

    pub(super) fn meets(&self, Constraint { quantity, condition }: &Constraint, point: &Point) -> bool {
        quantity.meets(condition, point, &self.parameters)
    }

    /// How the objective at `point` compares with that at `other`. Both must be defined.
    pub(super) fn compare(&self, point: &Point, other: &Point) -> Ordering {
        let (ours, theirs) = (self.value(self.objective, point), self.value(self.objective, other));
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

//! A goal that has been checked, and how points measure up to it.

use std::cmp::Ordering;

use crate::names::canonical;
use crate::parameter::{AT, MAXIMIZE, MINIMIZE, Parameter, SUBJECT_TO};
use crate::quantity::{Parameters, Quantity, margin};
use crate::{Condition, Costs, Error, Goal, Point, Settings};

/// Flagging more rows raises these, so a floor on one is best met by flagging as few as will do.
const RISING: [&str; 7] = ["recall", "tp", "npv", "fpr", "fp", "share", "predicted_positive"];
/// Flagging more rows lowers these, so a ceiling on one is best met by flagging as few as will do.
const FALLING: [&str; 5] = ["fnr", "fn", "lr_negative", "specificity", "tn"];

pub struct Target {
    pub objective: Quantity,
    objective_name: String,
    /// 1 to maximize, and -1 to minimize.
    pub sign: f64,
    /// Whether the threshold that flags most wins, of all that meet the constraints.
    pub prefers_to_flag: bool,
    pub constraints: Vec<Constraint>,
    pub parameters: Parameters,
}

pub struct Constraint {
    pub quantity: Quantity,
    pub condition: Condition,
}

impl Target {
    /// The goal's costs are in `settings` already.
    pub fn new(goal: &Goal, settings: &Settings) -> Result<Self, Error> {
        Self::parse(goal, SUBJECT_TO, settings)
    }

    /// Of the thresholds that meet the condition, the one that flags most, or least where more would always do.
    pub fn of_operating_point(condition: &str, settings: &Settings) -> Result<Self, Error> {
        let Condition { name, holds, .. } = Condition::parse(AT, condition)?;
        let minimize = match (holds(Ordering::Less), holds(Ordering::Greater)) {
            (false, true) => RISING.contains(&canonical(&name).as_str()),
            (true, false) => FALLING.contains(&canonical(&name).as_str()),
            _ => false,
        };
        let goal = Goal { minimize, ..Goal::maximize("predicted_positive") }.subject_to(condition);
        // A light row may not change the flagged weight as it is rounded, and yet be most of its class.
        Ok(Self { prefers_to_flag: !minimize, ..Self::parse(&goal, AT, settings)? })
    }

    fn parse(goal: &Goal, of_constraints: Parameter, settings: &Settings) -> Result<Self, Error> {
        let costs = settings.costs.map(Costs::of_each).or(settings.row_costs);
        let parameters = Parameters::new(settings.beta, costs);
        let constraint = |text: &String| {
            let condition = Condition::parse(of_constraints, text)?;
            let quantity = Quantity::parse(of_constraints, &condition.name, &parameters)?;
            Ok(Constraint { quantity, condition })
        };
        let (parameter, sign) = if goal.minimize { (MINIMIZE, -1.0) } else { (MAXIMIZE, 1.0) };
        Ok(Self {
            objective: Quantity::parse(parameter, &goal.objective, &parameters)?,
            objective_name: goal.objective.clone(),
            sign,
            prefers_to_flag: false,
            constraints: goal.constraints.iter().map(constraint).collect::<Result<_, Error>>()?,
            parameters,
        })
    }

    pub fn meets(&self, Constraint { quantity, condition }: &Constraint, point: &Point) -> bool {
        quantity.meets(condition, point, &self.parameters)
    }

    /// How the objective at `point` compares with that at `other`. Both must be defined.
    pub fn compare(&self, point: &Point, other: &Point) -> Ordering {
        let ours = self.objective.value(point);
        let theirs = self.objective.value(other);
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
            format!("{} is {} (asked: {})", condition.name, quantity.value(point), condition.text)
        });
        format!(
            "No threshold meets the constraints. The nearest is {:?}, where {}.",
            point.threshold,
            reached.collect::<Vec<_>>().join(" and ")
        )
    }
}

impl Settings {
    /// One for each operating point that is yet to be chosen.
    pub fn operating_targets(&self) -> impl Iterator<Item = Result<Target, Error>> {
        self.at.iter().map(|condition| Target::of_operating_point(condition, self))
    }
}

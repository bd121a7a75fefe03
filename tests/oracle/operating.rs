//! The threshold of an operating point, by trying every observed score.

use crate::curve::{Curve, Level};
use crate::search::Search;
use crate::{Condition, Settings};

const LEAST_FOR_A_FLOOR: [&str; 7] = ["recall", "tp", "npv", "fpr", "fp", "share", "predicted_positive"];
const LEAST_FOR_A_CEILING: [&str; 5] = ["fnr", "fn", "lr_negative", "specificity", "tn"];

pub(crate) fn threshold(curve: &Curve, condition: Condition, settings: &Settings) -> Option<f64> {
    let Condition(name, operator, bound) = condition;
    let holds = |level: &&Level| match level.confusion.are_counts() {
        true => Search { settings, weighted: false }.meets_exactly(condition, level.confusion),
        false => level.confusion.to_json(level.score, settings, true)[name]
            .as_f64()
            .is_some_and(|value| condition.allows(value.partial_cmp(&bound).unwrap())),
    };
    let flags_least = match operator {
        ">" | ">=" => LEAST_FOR_A_FLOOR.contains(&name),
        "<" | "<=" => LEAST_FOR_A_CEILING.contains(&name),
        _ => false,
    };
    let mut levels = curve.levels.iter();
    Some(if flags_least { levels.find(holds) } else { levels.rfind(holds) }?.score)
}

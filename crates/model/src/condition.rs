//! `NAME OP NUMBER`, the form of a gate and of a constraint on a threshold.

use std::cmp::Ordering;

use crate::parameter::Parameter;
use crate::{Error, ErrorKind};

type Holds = fn(Ordering) -> bool;

/// Longer operators first, each with the orderings that it keeps.
const OPERATORS: [(&str, Holds); 7] = [
    ("!=", Ordering::is_ne),
    ("<=", Ordering::is_le),
    (">=", Ordering::is_ge),
    ("==", Ordering::is_eq),
    ("=", Ordering::is_eq),
    ("<", Ordering::is_lt),
    (">", Ordering::is_gt),
];

/// What stands before the first operator, that operator, and what follows it.
fn split(text: &str) -> Option<(&str, Holds, &str)> {
    let (name, rest) = text.split_at(text.find(['=', '!', '<', '>'])?);
    OPERATORS.into_iter().find_map(|(symbol, holds)| Some((name, holds, rest.strip_prefix(symbol)?)))
}

#[derive(Clone)]
pub struct Condition {
    pub text: String,
    pub name: String,
    pub holds: Holds,
    pub limit: f64,
}

impl Condition {
    pub fn parse(parameter: Parameter, text: &str) -> Result<Self, Error> {
        let parsed = split(text).and_then(|(name, holds, limit)| {
            let limit = limit.trim().parse().ok().filter(|limit: &f64| !limit.is_nan())?;
            Some(Self { text: text.trim().to_owned(), name: name.trim().to_owned(), holds, limit })
        });
        parsed.ok_or_else(|| {
            Error::new(
                ErrorKind::Usage,
                format!("{parameter} {text:?} is not NAME OP NUMBER, with OP one of = != < <= > >="),
            )
        })
    }

    /// Whether it holds for each way that a value from `low` to `high` can compare with the limit.
    pub fn outcomes(&self, low: f64, high: f64) -> impl Iterator<Item = bool> {
        let possible = [
            (low < self.limit, Ordering::Less),
            (low <= self.limit && self.limit <= high, Ordering::Equal),
            (high > self.limit, Ordering::Greater),
        ];
        possible.into_iter().filter(|&(is_possible, _)| is_possible).map(|(_, order)| (self.holds)(order))
    }
}

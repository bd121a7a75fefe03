//! Which labels were counted as positive, and which as negative.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::Error;

/// Labels are in their canonical spelling, in which `1`, `1.0` and `TRUE` are all `1`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Classes {
    /// The label that was named as the positive one, whether or not it occurred.
    pub positive: Option<String>,
    /// Every other label is negative, and `labels` has only a few of them.
    pub one_vs_rest: bool,
    /// Each label that occurred, and whether it is positive.
    pub labels: BTreeMap<String, bool>,
}

impl Classes {
    pub fn check_merge(&self, other: &Self) -> Result<(), Error> {
        if let (Some(ours), Some(theirs)) = (&self.positive, &other.positive)
            && ours != theirs
        {
            return Err(Error::PositivesDiffer(ours.clone(), theirs.clone()));
        }
        match self.positive_that_is_negative_in(other).or_else(|| other.positive_that_is_negative_in(self)) {
            Some(label) => Err(Error::OppositeClasses(label.clone())),
            None => Ok(()),
        }
    }

    /// For the classes of a merge, whose parts may each have had one label, and so only a warning.
    pub fn check_positive_occurs(&self) -> Result<(), Error> {
        match self.absent_positive() {
            Some(positive) if self.labels.len() > 1 && !self.one_vs_rest => Err(Error::AbsentPositive {
                positive: positive.clone(),
                labels: self.labels.keys().cloned().collect(),
            }),
            _ => Ok(()),
        }
    }

    /// For the classes of a merge. Known spellings, such as 0 and 1 beside no and yes, are two classes.
    pub fn check_two_classes(&self) -> Result<(), Error> {
        let has_two_negative_numbers = self.labels.contains_key("0") && self.labels.contains_key("-1");
        let may_be_spellings = self.positive.is_none() && !has_two_negative_numbers;
        if self.labels.len() <= 2 || self.one_vs_rest || may_be_spellings {
            return Ok(());
        }
        Err(Error::ThirdClass(self.labels.keys().cloned().collect()))
    }

    /// The label that was named as positive, if only others occurred.
    pub fn absent_positive(&self) -> Option<&String> {
        self.positive.as_ref().filter(|&label| !self.labels.is_empty() && !self.labels.contains_key(label))
    }

    /// `other` must have passed [`Self::check_merge`].
    pub fn merge(&mut self, other: &Self) {
        self.positive = self.positive.take().or_else(|| other.positive.clone());
        self.one_vs_rest |= other.one_vs_rest;
        self.labels.extend(other.labels.clone());
    }

    fn positive_that_is_negative_in(&self, other: &Self) -> Option<&String> {
        let occurring = self.labels.iter().filter(|&(_, &is_positive)| is_positive).map(|(label, _)| label);
        self.positive.iter().chain(occurring).find(|&label| other.is_negative(label))
    }

    fn is_negative(&self, label: &String) -> bool {
        self.labels.get(label) == Some(&false) || (self.one_vs_rest && self.positive.as_ref() != Some(label))
    }
}

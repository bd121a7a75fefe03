//! The mean of each group's own ROC AUC.

use crate::curve::Curve;
use crate::ids::members;
use crate::sum::{ratio, sum};
use crate::{Row, Settings};

/// A group that has both classes.
#[derive(Clone)]
pub(crate) struct Group {
    pub(crate) rows: Vec<usize>,
    pub(crate) auc: f64,
    pub(crate) weight: f64,
}

/// Every row must have some weight.
pub(crate) fn kept_groups(rows: &[Row], ids: &[Option<usize>]) -> Vec<Group> {
    let group = |members: Vec<usize>| {
        let own = Vec::from_iter(members.iter().map(|&row| rows[row]));
        Some(Group {
            rows: members,
            auc: Curve::new(&own).area(1.0)?,
            weight: sum(own.iter().map(Row::mass)),
        })
    };
    members(ids).into_iter().filter_map(group).collect()
}

pub(crate) fn weight(groups: &[Group]) -> f64 {
    sum(groups.iter().map(|group| group.weight))
}

/// What each group counts for in the mean.
pub(crate) fn shares(groups: &[Group], settings: &Settings) -> Vec<f64> {
    let (total, count) = (weight(groups), groups.len() as f64);
    groups
        .iter()
        .map(|group| if settings.equal_groups { 1.0 / count } else { group.weight / total })
        .collect()
}

pub(crate) fn mean_auc(groups: &[Group], settings: &Settings) -> Option<f64> {
    let shares = shares(groups, settings);
    ratio(sum(groups.iter().zip(&shares).map(|(group, share)| group.auc * share)), sum(shares))
}

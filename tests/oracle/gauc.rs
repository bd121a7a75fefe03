//! The mean of each group's own ROC AUC.

use crate::Row;
use crate::curve::Curve;
use crate::ids::members;
use crate::sum::{ratio, sum};

/// A group that has both classes.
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

pub(crate) fn mean_auc(groups: &[Group]) -> Option<f64> {
    ratio(sum(groups.iter().map(|group| group.auc * group.weight)), weight(groups))
}

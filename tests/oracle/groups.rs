//! Rows divided by the values of other columns: slices, and the groups of GAUC.

use std::cmp::Ordering;
use std::collections::HashMap;

use serde_json::{Value, json};

use crate::curve::Curve;
use crate::sum::{ratio, sum};
use crate::{Expected, Row};

/// A value for each row, as text or null.
pub struct Column {
    pub name: String,
    pub values: Vec<Option<String>>,
}

pub struct Slice {
    /// As a result names it.
    pub name: Value,
    pub rows: Vec<usize>,
}

impl Slice {
    pub fn whole(rows: usize) -> Self {
        Self { name: json!({}), rows: (0..rows).collect() }
    }

    pub fn pick<T: Clone>(&self, values: &[T]) -> Vec<T> {
        self.rows.iter().map(|&row| values[row].clone()).collect()
    }
}

/// The slices of the cross of `columns`, in the order of a report.
pub fn slices(columns: &[Column]) -> Vec<Slice> {
    let mut members: HashMap<Vec<Option<&str>>, Vec<usize>> = HashMap::new();
    for row in 0..columns[0].values.len() {
        let values = columns.iter().map(|column| column.values[row].as_deref());
        members.entry(values.collect()).or_default().push(row);
    }
    let is_numeric = |column: &Column| column.values.iter().flatten().all(|text| text.parse::<f64>().is_ok());
    let numeric: Vec<bool> = columns.iter().map(is_numeric).collect();
    let mut members: Vec<_> = members.into_iter().collect();
    members.sort_by(|(a, _), (b, _)| {
        (0..columns.len()).map(|i| order(a[i], b[i], numeric[i])).fold(Ordering::Equal, Ordering::then)
    });
    let name = |values: Vec<_>| columns.iter().map(|column| column.name.as_str()).zip(values).collect();
    members.into_iter().map(|(values, rows)| Slice { name: name(values), rows }).collect()
}

fn order(a: Option<&str>, b: Option<&str>, numeric: bool) -> Ordering {
    let (Some(a), Some(b)) = (a, b) else { return a.is_none().cmp(&b.is_none()) };
    match (a.parse::<i128>(), b.parse::<i128>()) {
        _ if !numeric => a.cmp(b),
        (Ok(a), Ok(b)) => a.cmp(&b),
        _ => a.parse::<f64>().unwrap().total_cmp(&b.parse().unwrap()),
    }
}

impl Expected {
    /// Adds GAUC and its coverage. A row whose id is null belongs to no group.
    pub fn add_gauc(&mut self, rows: &[Row], ids: &[Option<String>]) {
        let mut groups: HashMap<&str, Vec<Row>> = HashMap::new();
        for (row, id) in rows.iter().zip(ids).filter(|(row, _)| row.mass() > 0.0) {
            if let Some(id) = id {
                groups.entry(id).or_default().push(*row);
            }
        }
        let auc_and_weight =
            |rows: &Vec<Row>| Some((Curve::new(rows).area(1.0)?, sum(rows.iter().map(Row::mass))));
        let kept: Vec<(f64, f64)> = groups.values().filter_map(auc_and_weight).collect();
        let kept_weight = sum(kept.iter().map(|&(_, weight)| weight));
        let metrics = &mut self.result["metrics"];
        metrics["gauc"] = json!(ratio(sum(kept.iter().map(|(auc, weight)| auc * weight)), kept_weight));
        metrics["gauc_coverage"] = json!(ratio(kept_weight, sum(rows.iter().map(Row::mass))));
    }
}

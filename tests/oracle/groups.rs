//! Rows divided by the values of other columns.

use std::cmp::Ordering;
use std::collections::HashMap;

use serde_json::{Value, json};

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

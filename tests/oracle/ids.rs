//! Whose each row is.

use std::collections::HashMap;

use crate::Column;

/// A number for each row. Equal ids have equal numbers.
#[derive(Clone, Default)]
pub struct Ids {
    /// For GAUC. A row whose id is null belongs to no group.
    pub(crate) groups: Option<Vec<Option<usize>>>,
    pub(crate) clusters: Option<Vec<usize>>,
}

impl Ids {
    /// The groups are the clusters unless there are others. A row with a null id is a cluster of its own.
    pub fn new(groups: Option<&Column>, clusters: Option<&Column>) -> Self {
        let or_own =
            |column| numbered(column).into_iter().enumerate().map(|(row, id)| id.unwrap_or(row)).collect();
        Self { groups: groups.map(numbered), clusters: clusters.or(groups).map(or_own) }
    }

    pub fn pick(&self, rows: &[usize]) -> Self {
        Self {
            groups: self.groups.as_ref().map(|groups| rows.iter().map(|&row| groups[row]).collect()),
            clusters: self.clusters.as_ref().map(|clusters| rows.iter().map(|&row| clusters[row]).collect()),
        }
    }
}

/// An id's number is that of the first row that has it.
fn numbered(column: &Column) -> Vec<Option<usize>> {
    let mut first_rows = HashMap::new();
    let ids = column.values.iter().enumerate();
    ids.map(|(row, id)| Some(*first_rows.entry(id.as_deref()?).or_insert(row))).collect()
}

/// For each distinct id, the places where it stands.
pub(crate) fn members(ids: &[Option<usize>]) -> Vec<Vec<usize>> {
    let mut places: Vec<_> = ids.iter().enumerate().filter_map(|(place, &id)| Some((id?, place))).collect();
    places.sort_unstable();
    places.chunk_by(|a, b| a.0 == b.0).map(|same| same.iter().map(|&(_, place)| place).collect()).collect()
}

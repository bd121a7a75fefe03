//! A row whose cells carry their own headings, so that the two cannot drift apart.

use std::collections::{HashMap, HashSet};

use super::Cell;

#[derive(Clone, Default)]
#[must_use]
pub struct Record(Vec<(String, Cell)>);

impl Record {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn with(self, name: impl ToString, cell: Cell) -> Self {
        self.with_all([(name, cell)])
    }

    pub fn with_all(mut self, cells: impl IntoIterator<Item = (impl ToString, Cell)>) -> Self {
        self.0.extend(cells.into_iter().map(|(name, cell)| (name.to_string(), cell)));
        self
    }

    pub fn and(mut self, other: Self) -> Self {
        self.0.extend(other.0);
        self
    }

    /// Each name becomes `parent.name`.
    pub fn under(mut self, parent: &str) -> Self {
        self.0.iter_mut().for_each(|(name, _)| *name = [parent, name].join("."));
        self
    }

    /// The same names, with no values.
    pub fn blanked(mut self) -> Self {
        self.0.iter_mut().for_each(|(_, cell)| *cell = cell.value_type().map_or(Cell::Blank, Cell::Null));
        self
    }

    pub(super) fn names(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.0.iter().map(|(name, _)| name.as_str())
    }

    pub(super) fn into_cells(self) -> Vec<Cell> {
        self.0.into_iter().map(|(_, cell)| cell).collect()
    }
}

impl IntoIterator for Record {
    type Item = (String, Cell);
    type IntoIter = std::vec::IntoIter<Self::Item>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

impl FromIterator<Record> for Record {
    fn from_iter<I: IntoIterator<Item = Record>>(parts: I) -> Self {
        parts.into_iter().fold(Self::new(), Self::and)
    }
}

/// Every name of some records. A name that only later records have goes before the one that follows it there.
pub struct Columns {
    names: Vec<String>,
    places: HashMap<String, usize>,
}

impl Columns {
    pub fn of(records: impl Iterator<Item = Record>) -> Self {
        let mut names = Vec::<String>::new();
        let mut seen = HashSet::new();
        for record in records {
            let mut following = None;
            for name in record.names().rev() {
                if !seen.contains(name) {
                    let place = names.iter().position(|known| Some(known.as_str()) == following);
                    names.insert(place.unwrap_or(names.len()), name.to_owned());
                    seen.insert(name.to_owned());
                }
                following = Some(name);
            }
        }
        Self { places: names.iter().cloned().zip(0..).collect(), names }
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The cells of one of those records, with blanks for the names that it lacks.
    pub fn arrange(&self, record: Record) -> Vec<Cell> {
        let mut row = vec![Cell::Blank; self.names.len()];
        record.0.into_iter().for_each(|(name, cell)| row[self.places[&name]] = cell);
        row
    }
}

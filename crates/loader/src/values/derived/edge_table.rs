//! Counts the edges that each of many numbers reaches, mostly by one look in a table and one comparison.
//!
//! That takes 1 ns a row, where a search among 17 edges takes 4.

use super::UNDECIDED;

/// A number's cell is its sign, its exponent and four more bits, so a cell spans at most a sixteenth of its numbers' size.
const CELL_SHIFT: u32 = 48;
const CELLS: usize = 1 << (u64::BITS - CELL_SHIFT);
/// For a cell that has several edges, or numbers that are not finite.
const NEEDS_SEARCH: u32 = u32::MAX;

pub(super) struct EdgeTable {
    /// Ascending, and then NaN, which no number reaches.
    edges: Vec<f64>,
    /// How many edges the least number of each cell reaches. Its others reach at most one more.
    of_cells: Vec<u32>,
}

impl EdgeTable {
    pub(super) fn new(edges: impl Iterator<Item = f64>) -> Self {
        let edges = Vec::from_iter(edges.chain([f64::NAN]));
        let of_cell = |cell: u64| {
            let first = cell << CELL_SHIFT;
            let ends = [first, first + ((1 << CELL_SHIFT) - 1)];
            let [one, other] = ends.map(|bits| search(&edges, f64::from_bits(bits)));
            let is_simple = one.abs_diff(other) <= 1;
            u32::try_from(one.min(other)).ok().filter(|_| is_simple).unwrap_or(NEEDS_SEARCH)
        };
        Self { of_cells: (0..CELLS as u64).map(of_cell).collect(), edges }
    }

    /// The count of NaN is undecided.
    pub(super) fn append_reached<T: Copy + Into<f64>>(&self, values: &[T], counts: &mut Vec<i32>) {
        let (edges, of_cells) = (&self.edges[..], &self.of_cells[..CELLS]);
        counts.extend(values.iter().map(move |&value| {
            let value: f64 = value.into();
            let reached = of_cells[(value.to_bits() >> CELL_SHIFT) as usize];
            match edges.get(reached as usize) {
                Some(&next) => reached.cast_signed() + i32::from(value >= next),
                None => search(edges, value),
            }
        }));
    }
}

#[cold]
fn search(edges: &[f64], value: f64) -> i32 {
    let reached = edges.partition_point(|&edge| value >= edge);
    i32::try_from(reached).ok().filter(|_| !value.is_nan()).unwrap_or(UNDECIDED)
}

#[cfg(test)]
mod tests {
    use super::{EdgeTable, search};

    #[test]
    fn the_table_agrees_with_a_search_beside_every_edge() {
        let edges = [-1e300, -2021.0, -2020.0, -1.0, 0.0, 0.7, 1.0, 16.0, 2020.0, 2021.0, 2022.0, f64::MAX];
        let beside = edges.iter().flat_map(|&edge| [edge.next_down(), edge, edge.next_up()]);
        let values = Vec::from_iter(beside.chain([-0.0, f64::NEG_INFINITY, f64::NAN, -f64::NAN]));
        let mut counts = Vec::new();
        EdgeTable::new(edges.into_iter()).append_reached(&values, &mut counts);
        assert_eq!(counts, Vec::from_iter(values.iter().map(|&value| search(&edges, value))));
    }
}

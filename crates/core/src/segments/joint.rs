//! Fills several tables at once. A row is added to one cell of a table over all their factors, which is summed out afterwards.
//!
//! It takes only unweighted rows that are their own units, so that a cell is one vector of four sums.

use super::SegmentTable;
use super::rows::{SegmentRows, Term, variance};

/// Past this, what a larger table saves in additions it loses to the cache.
const MOST_CELLS: usize = 1 << 14;
/// With fewer rows for each cell, summing the cells out costs more than the rows do.
const LEAST_ROWS_IN_A_CELL: usize = 8;
/// A cell's count is its rows, plus its positives times this. With fewer rows than this, it is exact and can be taken apart.
const POSITIVE: u32 = 1 << 26;
/// The places of so many rows stay in the first cache.
const RUN_ROWS: usize = 1024;

/// The count, the gaps, their squares, and then the variances of one model or the probabilities of the second.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct JointCell([f64; 4]);

impl JointCell {
    /// What each row adds to its cell.
    pub fn of_rows(rows: &SegmentRows, has_one_model: bool) -> Vec<Self> {
        let addend = |&Term { gap, label, probability }: &Term| {
            let last = if has_one_model { variance(gap) } else { f64::from(probability) };
            Self([1.0 + f64::from(label) * f64::from(POSITIVE), gap, gap * gap, last])
        };
        rows.terms.iter().map(addend).collect()
    }

    fn unpacked(self, has_one_model: bool) -> [f64; 6] {
        let [count, total, squares, last] = self.0;
        let positives = (count / f64::from(POSITIVE)).floor();
        let rows = count - positives * f64::from(POSITIVE);
        // One model's gap is its probability less the label, and the test of two needs no model's variance.
        let (expected, model_variance) = if has_one_model { (total + positives, last) } else { (last, 0.0) };
        [rows, positives, expected, total, squares, model_variance]
    }
}

#[derive(Clone, Copy)]
struct Axis {
    factor: usize,
    length: u32,
}

pub struct JointTable<'a> {
    axes: Vec<Axis>,
    cells: Vec<JointCell>,
    /// Since the last flush.
    rows: usize,
    tables_to_fill: Vec<&'a mut SegmentTable>,
}

impl<'a> JointTable<'a> {
    /// Few tables that between them fill all of `tables`, which must be [joinable](SegmentTable::is_joinable).
    /// Each starts from the largest that is left, and takes the factors that bring in the most others while it stays small.
    /// None grows past its share of `bytes`, or past what so many `rows` repay.
    pub fn covering(mut tables: Vec<&'a mut SegmentTable>, rows: usize, bytes: usize) -> Vec<Self> {
        let fitting = bytes / size_of::<JointCell>() / tables.len().max(1);
        let most_cells = MOST_CELLS.min(rows / LEAST_ROWS_IN_A_CELL).min(fitting);
        tables.sort_by_key(|table| cell_count(&axes_of(table)));
        let mut joints = Vec::new();
        while let Some(largest) = tables.pop() {
            let (mut axes, mut tables_to_fill) = (axes_of(largest), vec![largest]);
            loop {
                tables_to_fill.extend(tables.extract_if(.., |table| missing_axes(table, &axes).is_empty()));
                let Some(axis) = most_useful_axis(&tables, &axes, most_cells) else { break };
                axes.push(axis);
            }
            let cells = vec![JointCell::default(); cell_count(&axes)];
            joints.push(Self { axes, cells, rows: 0, tables_to_fill });
        }
        joints
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.cells[..])
    }

    #[inline(always)]
    pub fn add(&mut self, rows: &SegmentRows, addends: &[JointCell]) {
        for (run, addends) in addends.chunks(RUN_ROWS).enumerate() {
            if self.rows + addends.len() >= POSITIVE as usize {
                self.flush();
            }
            self.rows += addends.len();
            let mut places = [0u32; RUN_ROWS];
            for axis in &self.axes {
                for (place, level) in places.iter_mut().zip(&rows.levels[axis.factor][run * RUN_ROWS..]) {
                    *place = place.wrapping_mul(axis.length).wrapping_add(*level);
                }
            }
            let cells = &mut self.cells[..];
            for (&place, JointCell(parts)) in places.iter().zip(addends) {
                let JointCell(sums) = &mut cells[place as usize];
                *sums = [sums[0] + parts[0], sums[1] + parts[1], sums[2] + parts[2], sums[3] + parts[3]];
            }
        }
    }

    /// Moves the sums out, and leaves it empty.
    pub fn flush(&mut self) {
        let mut levels = vec![0; self.axes.iter().map(|axis| axis.factor + 1).max().unwrap_or(1)];
        for (mut place, cell) in (0u32..).zip(&mut self.cells).filter(|(_, cell)| cell.0[0] > 0.0) {
            for axis in self.axes.iter().rev() {
                (levels[axis.factor], place) = (place % axis.length, place / axis.length);
            }
            let sums = std::mem::take(cell).unpacked(self.tables_to_fill[0].shape().form.has_one_model);
            for table in &mut self.tables_to_fill {
                table.add_plain(table.factors().map(|factor| levels[factor]), sums);
            }
        }
        self.rows = 0;
    }
}

/// Factor 0 has only one level, so it needs no axis.
fn axes_of(table: &SegmentTable) -> Vec<Axis> {
    let shape = table.shape();
    let with_levels = shape.factors.into_iter().zip(shape.levels).filter(|&(factor, _)| factor > 0);
    with_levels.map(|(factor, levels)| Axis { factor, length: levels + 1 }).collect()
}

fn missing_axes(table: &SegmentTable, axes: &[Axis]) -> Vec<Axis> {
    let mut missing = axes_of(table);
    missing.retain(|own| axes.iter().all(|axis| axis.factor != own.factor));
    missing
}

fn cell_count(axes: &[Axis]) -> usize {
    axes.iter().map(|axis| axis.length as usize).product()
}

/// The one that fits beside `axes` and is all that the most of `tables` lack.
fn most_useful_axis(tables: &[&mut SegmentTable], axes: &[Axis], most_cells: usize) -> Option<Axis> {
    let longest = most_cells / cell_count(axes);
    let lacking = tables.iter().filter_map(|table| match missing_axes(table, axes)[..] {
        [axis] if axis.length as usize <= longest => Some(axis),
        _ => None,
    });
    let mut lacking: Vec<Axis> = lacking.collect();
    lacking.sort_by_key(|axis| axis.factor);
    let of_each_factor = lacking.chunk_by(|a, b| a.factor == b.factor);
    of_each_factor.max_by_key(|same| (same.len(), same[0].length)).map(|same| same[0])
}

#[cfg(test)]
mod tests {
    use super::super::{Form, TableShape, Weighting, mixed};
    use super::*;

    const LEVELS: [u32; 6] = [1, 30, 7, 4, 2, 1];

    fn table(factors: [usize; 2], has_one_model: bool) -> SegmentTable {
        let form =
            Form { weighting: Weighting::Unweighted, has_clusters: false, has_one_model, negative_rate: 1.0 };
        let levels = factors.map(|factor| LEVELS[factor]);
        SegmentTable::new(TableShape { factors, levels, form, least_rows: 10, most_segments: 100 })
    }

    /// Of one model, with rare values. Sums of sixteenths are exact in any order.
    fn some_rows(count: u64) -> SegmentRows {
        let draw = |row: u64, stream: u64, below: u32| {
            u16::try_from(mixed(row * 8 + stream) % u64::from(below)).unwrap()
        };
        let terms = (0..count).map(|row| {
            let (label, probability) = (f32::from(draw(row, 6, 2)), f32::from(draw(row, 7, 17)) / 16.0);
            Term { gap: f64::from(probability - label), label, probability }
        });
        let levels = (0..).zip(LEVELS).map(|(factor, levels)| {
            let with_rare = if factor == 0 { 1 } else { levels + 1 };
            (0..count).map(|row| u32::from(draw(row, factor, with_rare))).collect()
        });
        SegmentRows { terms: terms.collect(), levels: levels.collect(), ..SegmentRows::default() }
    }

    fn all_sums(tables: &[SegmentTable]) -> Vec<[f64; 6]> {
        let mut all = Vec::new();
        for table in tables {
            table.for_each_segment(|_, sums| {
                let (expected, squares) = (sums.expected_positives, sums.products[0]);
                let model_variance = if table.shape().form.has_one_model { sums.model_variance } else { 0.0 };
                all.push([sums.rows, sums.positives, expected, sums.total, squares, model_variance]);
            });
        }
        all
    }

    #[test]
    fn tables_get_the_sums_that_they_would_alone() {
        let rows = some_rows(5000);
        for (has_one_model, bytes, joint_count) in [(true, 0, 10), (true, 1 << 30, 3), (false, 1 << 30, 3)] {
            let pairs = (0..6).flat_map(|first| (first + 1..6).map(move |second| [first, second]));
            let pairs: Vec<[usize; 2]> = pairs.chain([[0, 0]]).collect();
            let empty = || pairs.iter().map(|&pair| table(pair, has_one_model)).collect::<Vec<_>>();
            let (mut alone, mut joined) = (empty(), empty());
            alone.iter_mut().for_each(|table| table.add(&rows));
            let mut joints = JointTable::covering(joined.iter_mut().collect(), rows.count(), bytes);
            assert!(joints.len() <= joint_count);
            for joint in &mut joints {
                joint.add(&rows, &JointCell::of_rows(&rows, has_one_model));
                joint.flush();
            }
            assert_eq!(all_sums(&joined), all_sums(&alone));
        }
    }

    #[test]
    fn a_count_stays_exact_past_the_rows_that_it_packs() {
        let rows = some_rows(1 << 14);
        let (mut once, mut often) = ([table([0, 0], true)], [table([0, 0], true)]);
        once[0].add(&rows);
        let addends = JointCell::of_rows(&rows, true);
        let mut joints = JointTable::covering(often.iter_mut().collect(), rows.count(), 0);
        (0..5000).for_each(|_| joints[0].add(&rows, &addends));
        joints[0].flush();
        assert_eq!(all_sums(&often), [all_sums(&once)[0].map(|sum| 5000.0 * sum)]);
    }
}

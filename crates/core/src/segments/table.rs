//! The sums of every segment of two factors. With clusters, the rows of each must come together.

use foldhash::HashMap;

use super::rows::{RowWeights, SegmentRows, Term, variance};
use super::{Form, Segment, SegmentSums, Weighting, mixed};
use crate::User;

/// Up to here a table is dense, however few the rows.
const FEW_CELLS: usize = 1 << 17;
/// For each segment that there could be. So at most one counter in 16 lets rows through.
const COUNTERS: usize = 16;
const ENTRY_BYTES: usize = 48;

#[derive(Clone, Copy)]
pub struct TableShape {
    pub factors: [usize; 2],
    /// How many each factor has. The level of that number holds the values that are too rare for a segment.
    pub levels: [u32; 2],
    pub form: Form,
    pub least_rows: u64,
    /// How many segments of that many rows there can be.
    pub most_segments: usize,
}

impl TableShape {
    fn width(&self) -> usize {
        self.levels[1] as usize + 1
    }

    #[inline(always)]
    fn dense_place(&self, [first, second]: [u32; 2]) -> usize {
        first as usize * self.width() + second as usize
    }

    /// `None` if most of them would be empty.
    fn dense_cells(&self) -> Option<usize> {
        let height = if self.factors[0] == 0 { 1 } else { self.levels[0] as usize + 1 };
        Some(height.saturating_mul(self.width())).filter(|&cells| cells <= FEW_CELLS + self.most_segments)
    }

    fn is_plain(&self) -> bool {
        self.form.weighting == Weighting::Unweighted
            && !self.form.has_clusters
            && self.form.negative_rate >= 1.0
    }

    /// For a sparse table, an estimate.
    pub fn bytes(&self) -> usize {
        let cell = if self.is_plain() { size_of::<PlainCell>() } else { size_of::<Cell>() };
        let sparse = self.most_segments * (COUNTERS * size_of::<u32>() + ENTRY_BYTES + cell);
        self.dense_cells().map_or(sparse, |cells| cells * cell)
    }
}

pub struct SegmentTable {
    shape: TableShape,
    /// `None` in a dense table.
    sieve: Option<Sieve>,
    cells: Cells,
}

/// Keeps out most pairs of levels that have too few rows, and none that has enough.
struct Sieve {
    /// The rows of all the pairs that hash to each.
    counters: Vec<u32>,
    places: HashMap<[u32; 2], usize>,
}

impl Sieve {
    #[expect(clippy::cast_possible_truncation, reason = "part of a hash is a hash")]
    fn counter(&mut self, [first, second]: [u32; 2]) -> &mut u32 {
        let place = (mixed((u64::from(first) << 32) | u64::from(second)) as usize) % self.counters.len();
        &mut self.counters[place]
    }
}

impl SegmentTable {
    pub fn new(shape: TableShape) -> Self {
        let mut cells = if shape.is_plain() { Cells::Plain(Vec::new()) } else { Cells::General(Vec::new()) };
        cells.grow_to(shape.dense_cells().unwrap_or(0));
        let sieve = shape.dense_cells().is_none().then(|| Sieve {
            counters: vec![0; COUNTERS * (shape.most_segments + 1)],
            places: HashMap::default(),
        });
        Self { shape, sieve, cells }
    }

    pub fn factors(&self) -> [usize; 2] {
        self.shape.factors
    }

    /// Such a table must first count all the rows, or be told its segments.
    pub fn is_sparse(&self) -> bool {
        self.sieve.is_some()
    }

    /// Whether a [`JointTable`](super::JointTable) can fill it.
    pub fn is_joinable(&self) -> bool {
        self.shape.is_plain() && self.shape.dense_cells().is_some_and(|cells| cells <= FEW_CELLS)
    }

    pub(super) fn shape(&self) -> &TableShape {
        &self.shape
    }

    /// Only for a joinable table.
    pub(super) fn add_plain(&mut self, levels: [u32; 2], sums: PlainCell) {
        if let Cells::Plain(cells) = &mut self.cells {
            let cell = &mut cells[self.shape.dense_place(levels)];
            cell.iter_mut().zip(sums).for_each(|(sum, part)| *sum += part);
        }
    }

    #[expect(clippy::cast_possible_truncation, reason = "trials are whole, and the cast saturates")]
    pub fn count(&mut self, rows: &SegmentRows) {
        let Some(sieve) = &mut self.sieve else { return };
        let has_trials = self.shape.form.weighting == Weighting::Trials;
        for (row, levels) in common_levels(rows, self.shape) {
            let counter = sieve.counter(levels);
            *counter = counter.saturating_add(if has_trials { rows.weights[row] as u32 } else { 1 });
        }
    }

    pub fn admit(&mut self, levels: [u32; 2]) {
        if let Some(sieve) = &mut self.sieve {
            *sieve.counter(levels) = u32::MAX;
        }
    }

    pub fn add(&mut self, rows: &SegmentRows) {
        let shape = self.shape;
        let Some(sieve) = &mut self.sieve else {
            let pairs = rows.levels[shape.factors[0]].iter().zip(&rows.levels[shape.factors[1]]);
            let places = pairs.map(|(&first, &second)| shape.dense_place([first, second]));
            return self.cells.add(rows, places.enumerate(), shape.form);
        };
        let least = u32::try_from(shape.least_rows).unwrap_or(u32::MAX);
        let mut places = Vec::new();
        for (row, levels) in common_levels(rows, shape) {
            if *sieve.counter(levels) >= least {
                let next = sieve.places.len();
                places.push((row, *sieve.places.entry(levels).or_insert(next)));
            }
        }
        self.cells.grow_to(sieve.places.len());
        self.cells.add(rows, places.into_iter(), shape.form);
    }

    pub fn sums(&self, levels: [u32; 2]) -> SegmentSums {
        let place = match &self.sieve {
            Some(sieve) => sieve.places.get(&levels).copied(),
            None => Some(self.shape.dense_place(levels)),
        };
        place.map_or_else(SegmentSums::default, |place| self.cells.sums(place))
    }

    /// In no order. Some have too few rows, or none.
    pub fn for_each_segment(&self, mut visit: impl FnMut(Segment, SegmentSums)) {
        let TableShape { factors, levels: [height, width], .. } = self.shape;
        let visit_levels = |levels: [u32; 2]| visit(Segment { factors, levels }, self.sums(levels));
        match &self.sieve {
            Some(sieve) => sieve.places.keys().copied().for_each(visit_levels),
            None => (0..height)
                .flat_map(|first| (0..width).map(move |second| [first, second]))
                .for_each(visit_levels),
        }
    }
}

/// Each row in which neither value is rare, with its levels.
fn common_levels(rows: &SegmentRows, shape: TableShape) -> impl Iterator<Item = (usize, [u32; 2])> {
    let pairs = rows.levels[shape.factors[0]].iter().zip(&rows.levels[shape.factors[1]]);
    let pairs = pairs.map(|(&first, &second)| [first, second]).enumerate();
    pairs.filter(move |(_, levels)| levels[0] < shape.levels[0] && levels[1] < shape.levels[1])
}

enum Cells {
    Plain(Vec<PlainCell>),
    General(Vec<Cell>),
}

/// Unweighted rows as units need under half the bytes: rows, positives, expected positives, gaps, their squares,
/// and the model's variance.
type PlainCell = [f64; 6];

#[derive(Clone, Copy, Default)]
struct Cell {
    sums: SegmentSums,
    /// It is not yet among the units.
    last_cluster: Option<ClusterSoFar>,
}

#[derive(Clone, Copy)]
struct ClusterSoFar {
    cluster: User,
    /// Negative first.
    has_class: [bool; 2],
    total: f64,
    weight: f64,
}

impl Cells {
    fn grow_to(&mut self, count: usize) {
        match self {
            Self::Plain(cells) => cells.resize(count, [0.0; 6]),
            Self::General(cells) => cells.resize(count, Cell::default()),
        }
    }

    /// `places` has rows, each with its cell.
    fn add(&mut self, rows: &SegmentRows, places: impl Iterator<Item = (usize, usize)>, form: Form) {
        match self {
            Self::Plain(cells) => {
                let (cells, terms) = (&mut cells[..], &rows.terms[..]);
                for (row, place) in places {
                    let Term { gap, label, probability } = terms[row];
                    let parts =
                        [1.0, f64::from(label), f64::from(probability), gap, gap * gap, variance(gap)];
                    cells[place].iter_mut().zip(parts).for_each(|(sum, part)| *sum += part);
                }
            }
            Self::General(cells) => places.for_each(|(row, place)| cells[place].add(rows, row, form)),
        }
    }

    fn sums(&self, place: usize) -> SegmentSums {
        match self {
            Self::Plain(cells) => {
                let [rows, positives, expected_positives, total, squares, model_variance] = cells[place];
                let (weight, units, products) = (rows, rows, [squares, total, rows]);
                SegmentSums {
                    rows,
                    positives,
                    expected_positives,
                    weight,
                    total,
                    units,
                    products,
                    model_variance,
                    ..SegmentSums::default()
                }
            }
            Self::General(cells) => {
                let mut cell = cells[place];
                cell.close_cluster();
                cell.sums
            }
        }
    }
}

impl Cell {
    #[inline(always)]
    fn add(&mut self, rows: &SegmentRows, row: usize, form: Form) {
        let Term { gap, label, probability } = rows.terms[row];
        let RowWeights { rows: copies, weight, units, square } = rows.weights_of(row, form);
        self.sums.rows += copies;
        self.sums.positives += copies * f64::from(label);
        self.sums.expected_positives += copies * f64::from(probability);
        if weight <= 0.0 {
            return;
        }
        self.sums.weight += weight;
        self.sums.total += weight * gap;
        if let Some(&cluster) = rows.clusters.get(row) {
            if self.last_cluster.is_some_and(|last| last.cluster != cluster) {
                self.close_cluster();
            }
            let empty = ClusterSoFar { cluster, has_class: [false; 2], total: 0.0, weight: 0.0 };
            let last = self.last_cluster.get_or_insert(empty);
            last.has_class[usize::from(label > 0.0)] = true;
            last.total += weight * gap;
            last.weight += weight;
            self.sums.squared_gaps[0] += weight * variance(gap);
            self.sums.squared_gaps[1] += weight * gap * gap;
            return;
        }
        self.add_units(units, [square * gap * gap, square * gap, square]);
        self.sums.model_variance += square * variance(gap);
    }

    #[inline(always)]
    fn close_cluster(&mut self) {
        if let Some(ClusterSoFar { has_class, total, weight, .. }) = self.last_cluster.take() {
            self.sums.clusters_with[0] += f64::from(has_class[0]);
            self.sums.clusters_with[1] += f64::from(has_class[1]);
            self.add_units(1.0, [total * total, total * weight, weight * weight]);
        }
    }

    #[inline(always)]
    fn add_units(&mut self, units: f64, products: [f64; 3]) {
        self.sums.units += units;
        self.sums.products.iter_mut().zip(products).for_each(|(sum, product)| *sum += product);
    }
}

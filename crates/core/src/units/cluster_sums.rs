//! Sums the rows of each cluster, and then the squares of what follows from those sums.
//!
//! A cluster has a few *totals*: its weight in each class and cell, and its weighted sum of each term. Its influence on
//! any metric, rate or difference is a [`Combination`] of those.

use bineval_model::{CANCELLED, CellSpread};

use super::{ClusterEnd, Model, RankedRows, RowBlock, cell_of};
use crate::fold::influence::{TERMS, Term};
use crate::fold::losses;
use crate::lanes::{Lane, fill};
use crate::sum::Sum;
use crate::tuning::BLOCK;

/// Clusters are closed this many at a time, in loops that vectorize.
const WIDTH: usize = 8;
type Clusters = [f64; WIDTH];
/// One total of each cluster of a block. The room for the one that stays open also keeps lists out of each other's cache sets.
type BlockTotals = [Clusters; BLOCK / WIDTH + 1];

/// The weight of each class, under each of two models.
const CLASS_TOTALS: usize = 4;

/// Some totals, each with its index and its factor.
pub(super) type Combination = Vec<(usize, f64)>;

/// The index of each total. The weights of the classes come first, and then a stretch for each model.
#[derive(Clone, Copy)]
pub(super) struct TotalIndex {
    pub(super) thresholds: usize,
    /// The second model takes the first's weights of classes, and leaves its own at zero.
    pub(super) shares_weights: bool,
}

impl TotalIndex {
    pub(super) fn class_weight(self, model: usize, class: usize) -> usize {
        if self.shares_weights { class } else { 2 * model + class }
    }

    fn start_of(self, model: usize) -> usize {
        CLASS_TOTALS + model * (TERMS + 1 + 4 * self.thresholds)
    }

    /// Only placements are summed by class. For another term, `class` is 0.
    pub(super) fn term(self, model: usize, term: Term, class: usize) -> usize {
        self.start_of(model) + if term == Term::Placement { class } else { term as usize + 1 }
    }

    pub(super) fn cell(self, model: usize, threshold: usize, cell: usize) -> usize {
        self.start_of(model) + TERMS + 1 + 4 * threshold + cell
    }
}

/// What is wanted of each cluster.
pub(super) struct WantedSums {
    pub(super) index: TotalIndex,
    pub(super) models: usize,
    pub(super) combinations: Vec<Combination>,
    /// For each model and threshold: the index of its first cell, and the weight of each cell, or 1 if it has none.
    pub(super) points: Vec<(usize, [f64; 4])>,
}

/// The totals of some rows of one cluster.
#[derive(Default)]
pub struct OpenCluster(Vec<Sum>);

/// Over the clusters that have been closed.
#[derive(Default, serde::Serialize, serde::Deserialize)]
pub struct ClusterSums {
    /// The number of clusters with any negative weight, with any positive weight, and with any weight.
    pub(super) counts: [u64; 3],
    /// The squares of each combination, and then the products of each point's cells.
    sums: Vec<Sum>,
    /// What the latest clusters have yet to add to `sums`. Plain sums are quicker.
    #[serde(skip)]
    recent: Vec<Clusters>,
    #[serde(skip)]
    totals: Vec<BlockTotals>,
    #[serde(skip)]
    open: OpenCluster,
}

impl OpenCluster {
    pub fn combine(&mut self, other: Self) {
        self.0.resize(self.0.len().max(other.0.len()), Sum::default());
        self.0.iter_mut().zip(other.0).for_each(|(ours, theirs)| *ours += theirs);
    }
}

impl ClusterSums {
    /// `ends` says of each row whether it is the last of its cluster.
    #[inline(always)]
    pub(super) fn add(
        &mut self,
        wanted: &WantedSums,
        models: &[Model],
        rows: &[RankedRows],
        ends: &[ClusterEnd],
    ) {
        self.make_room(wanted);
        for (start, ends) in (0..).step_by(BLOCK).zip(ends.chunks(BLOCK)) {
            let mut clusters = [0; BLOCK];
            let mut closed = 0;
            for (cluster, &end) in clusters.iter_mut().zip(ends) {
                *cluster = closed;
                closed += usize::from(end.is_reached());
            }
            self.totals.iter_mut().for_each(|totals| totals[..=closed / WIDTH].fill([0.0; WIDTH]));
            for (number, (model, rows)) in models.iter().zip(rows).enumerate() {
                self.add_block(wanted.index, number, model, rows.block_at(start), &clusters, ends);
            }
            for (totals, open) in self.totals.iter_mut().zip(&mut self.open.0) {
                let totals = totals.as_flattened_mut();
                if closed > 0 {
                    totals[0] += std::mem::take(open).value();
                }
                *open += std::mem::take(&mut totals[closed]);
            }
            self.close(wanted, closed);
        }
        self.settle();
    }

    /// The rows since the last that ended a cluster.
    pub fn take_open(&mut self) -> OpenCluster {
        std::mem::take(&mut self.open)
    }

    /// Adds a whole cluster.
    pub(super) fn add_cluster(&mut self, wanted: &WantedSums, cluster: OpenCluster) {
        self.make_room(wanted);
        for (totals, total) in self.totals.iter_mut().zip(cluster.0) {
            totals[0] = [0.0; WIDTH];
            totals[0][0] = total.value();
        }
        self.close(wanted, 1);
        self.settle();
    }

    pub fn combine(&mut self, other: Self) {
        self.counts = [0, 1, 2].map(|kind| self.counts[kind] + other.counts[kind]);
        self.sums.resize(self.sums.len().max(other.sums.len()), Sum::default());
        self.sums.iter_mut().zip(other.sums).for_each(|(ours, theirs)| *ours += theirs);
    }

    pub(super) fn sum(&self, index: usize) -> f64 {
        self.sums.get(index).map_or(0.0, |sum| sum.value())
    }

    fn make_room(&mut self, wanted: &WantedSums) {
        let totals = wanted.index.start_of(wanted.models);
        let sums = wanted.combinations.len() + CellSpread::PAIRS.len() * wanted.points.len();
        self.totals.resize(totals, [[0.0; WIDTH]; _]);
        self.open.0.resize(totals, Sum::default());
        self.sums.resize(sums, Sum::default());
        self.recent.resize(sums, [0.0; WIDTH]);
    }

    fn settle(&mut self) {
        self.sums
            .iter_mut()
            .zip(&mut self.recent)
            .for_each(|(sum, recent)| *sum += std::mem::take(recent).iter().sum::<f64>());
    }

    /// Makes a row of nobody's stand for as many clusters as it has trials. Every sum is of products of two totals, so
    /// n clusters of weight 1 add what one does whose weight is the root of n. `counts_clusters` is set once for a row.
    #[expect(clippy::cast_possible_truncation, reason = "trials are whole")]
    fn part_lone_trials(&mut self, block: &mut RowBlock, ends: &[ClusterEnd], counts_clusters: bool) {
        for (i, &end) in ends.iter().enumerate() {
            let trials = block.weights[i];
            if end == ClusterEnd::Alone && trials > 1.0 {
                let more = if counts_clusters { trials as u64 - 1 } else { 0 };
                self.counts[usize::from(block.labels[i] == 1.0)] += more;
                self.counts[2] += more;
                block.weights[i] = trials.sqrt();
            }
        }
    }

    /// `clusters` has the place of each row's cluster among the totals.
    #[inline(always)]
    fn add_block(
        &mut self,
        index: TotalIndex,
        number: usize,
        model: &Model,
        rows: RankedRows,
        clusters: &[usize; BLOCK],
        ends: &[ClusterEnd],
    ) {
        let mut block = RowBlock::new(rows.batch, &model.plan);
        if model.plan.settings.has_trials {
            self.part_lone_trials(&mut block, ends, number == 0 || !index.shares_weights);
        }
        block.scale_weights(&model.plan);
        let RowBlock { weights, scores, .. } = &block;
        let forecasts = block.forecasts();
        let settings = &model.plan.settings;
        let probabilities = block.probabilities(&model.plan);
        let is_positive = |i: usize| block.labels[i] == 1.0;
        let [mut losses, mut errors]: [Lane; 2] = [[0.0; BLOCK]; 2];
        match settings.logits {
            true => {
                fill(&mut losses, |i| weights[i] * losses::of_class(settings, forecasts[i], is_positive(i)))
            }
            false => fill(
                &mut losses,
                #[inline(always)]
                |i| weights[i] * losses::of_probability(settings.eps, forecasts[i], is_positive(i)),
            ),
        }
        fill(&mut errors, |i| weights[i] * losses::squared_error(probabilities[i], is_positive(i)));

        let (classes, own) = self.totals.split_at_mut(index.start_of(number));
        let Some((terms, cells)) = own.split_first_chunk_mut::<{ TERMS + 1 }>() else { return };
        let mut cuts = model.cuts().zip(cells.as_chunks_mut::<4>().0);
        let Some((first_cut, first_cells)) = cuts.next() else { return };
        let add = |totals: &mut BlockTotals, i: usize, value: f64| {
            totals.as_flattened_mut()[clusters[i] % BLOCK] += value
        };
        // Neighbours mostly add to the same total, and wait for each other. One loop lets those waits overlap.
        for (i, (&label, &[placement, precision])) in (0..BLOCK).zip(rows.batch.labels.iter().zip(rows.ranks))
        {
            let weight = weights[i];
            if number == 0 || !index.shares_weights {
                add(&mut classes[index.class_weight(number, label.into())], i, weight);
            }
            add(&mut terms[usize::from(label)], i, weight * placement);
            add(&mut terms[Term::Precision as usize + 1], i, weight * precision);
            add(&mut terms[Term::Loss as usize + 1], i, losses[i]);
            add(&mut terms[Term::SquaredError as usize + 1], i, errors[i]);
            add(&mut terms[Term::Probability as usize + 1], i, weight * probabilities[i]);
            add(&mut first_cells[cell_of(label, scores[i] >= first_cut)], i, weight);
        }
        for (cut, cells) in cuts {
            for (i, &label) in (0..BLOCK).zip(rows.batch.labels) {
                add(&mut cells[cell_of(label, scores[i] >= cut)], i, weights[i]);
            }
        }
    }

    /// Takes in the first `closed` clusters of the totals. Those just after them are zero, and add nothing.
    #[inline(always)]
    fn close(&mut self, wanted: &WantedSums, closed: usize) {
        let (of_combinations, of_points) = self.recent.split_at_mut(wanted.combinations.len());
        for group in 0..closed.div_ceil(WIDTH) {
            let total = |index: usize| &self.totals[index][group];
            for cluster in 0..WIDTH {
                let weight = |model, class| total(wanted.index.class_weight(model, class))[cluster];
                let (negative, positive) = (weight(0, 0) + weight(1, 0), weight(0, 1) + weight(1, 1));
                let has = [negative > 0.0, positive > 0.0, negative + positive > 0.0];
                self.counts = [0, 1, 2].map(|kind| self.counts[kind] + u64::from(has[kind]));
            }
            for (squares, combination) in of_combinations.iter_mut().zip(&wanted.combinations) {
                let [mut sums, mut sizes] = [[0.0; WIDTH]; 2];
                for &(index, factor) in combination {
                    for (cluster, total) in total(index).iter().enumerate() {
                        sums[cluster] += factor * total;
                        sizes[cluster] += (factor * total).abs();
                    }
                }
                for cluster in 0..WIDTH {
                    // An infinite sum stays, so that it leaves the interval undefined.
                    let is_noise = sums[cluster].abs() < CANCELLED * sizes[cluster];
                    squares[cluster] += if is_noise { 0.0 } else { sums[cluster] * sums[cluster] };
                }
            }
            for (products, (first, weights)) in
                of_points.chunks_mut(CellSpread::PAIRS.len()).zip(&wanted.points)
            {
                let mut shares = [[0.0; WIDTH]; 4];
                for (cell, shares) in shares.iter_mut().enumerate() {
                    shares
                        .iter_mut()
                        .zip(total(first + cell))
                        .for_each(|(share, total)| *share = total / weights[cell]);
                }
                for (products, [a, b]) in products.iter_mut().zip(CellSpread::PAIRS) {
                    (0..WIDTH)
                        .for_each(|cluster| products[cluster] += shares[a][cluster] * shares[b][cluster]);
                }
            }
        }
    }
}

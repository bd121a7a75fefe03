//! The unit that metrics read: a few distinct scores, descending, with the weight at each.
//!
//! A block is padded to its full length with weightless copies of its last score. Loops over it
//! therefore have a fixed length and no bounds checks, and vectorize for any instruction set.

use std::ops::Range;

use bineval_model::ClassWeights;

use crate::lanes::Lane;
use crate::tuning::BLOCK;
use crate::{Distinct, Group};

/// Which sums of weights the reader of a block uses. Squares need a second table, so only intervals pay for them.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum BlockSums {
    Weights,
    WeightsAndSquares,
}

/// Negative and positive rows in one word, so that one addition serves both. Neither may reach 2^32.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct RowPair(u64);

impl RowPair {
    #[inline(always)]
    pub(crate) fn new(negative: u32, positive: u32) -> Self {
        Self(u64::from(negative) | u64::from(positive) << 32)
    }

    #[inline(always)]
    pub(crate) fn of_class(positive: bool, rows: u32) -> Self {
        Self(u64::from(rows) << (32 * u32::from(positive)))
    }

    #[inline(always)]
    fn class_weights(self) -> ClassWeights {
        // AVX2 cannot convert 64-bit lanes, but a small integer is the low bits of 2^52 plus itself.
        const OFFSET: f64 = (1u64 << 52) as f64;
        let convert = |rows: u64| f64::from_bits(OFFSET.to_bits() | rows) - OFFSET;
        ClassWeights { positive: convert(self.0 >> 32), negative: convert(self.0 & u64::from(u32::MAX)) }
    }
}

impl std::ops::AddAssign for RowPair {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
    }
}

/// The descending keys of unweighted rows on their way into a block, so that only integers are handled one by one.
pub(crate) struct CountedKeys<K> {
    pub(crate) keys: [K; BLOCK],
    /// The rows of all the keys before each. The first is always zero.
    pub(crate) before: [RowPair; BLOCK + 1],
    pub(crate) len: usize,
}

impl<K: Copy + Default> Default for CountedKeys<K> {
    fn default() -> Self {
        Self { keys: [K::default(); BLOCK], before: [RowPair::default(); BLOCK + 1], len: 0 }
    }
}

#[repr(C, align(64))]
pub struct Block {
    pub(crate) scores: Lane,
    pub(crate) positive: Lane,
    pub(crate) negative: Lane,
    /// Weight within this block at or above each score.
    positive_through: Lane,
    negative_through: Lane,
    /// The sums of squared weights, negative first. Only [`BlockSums::WeightsAndSquares`] of weighted rows sets them.
    pub(crate) squares: [Lane; 2],
    pub(crate) len: usize,
}

impl Default for Block {
    fn default() -> Self {
        let zeros = [0.0; BLOCK];
        Self {
            scores: zeros,
            positive: zeros,
            negative: zeros,
            positive_through: zeros,
            negative_through: zeros,
            squares: [zeros; 2],
            len: 0,
        }
    }
}

impl Block {
    /// Passes `entries`, which descend and each have weight, to `visit` a block at a time.
    #[inline(always)]
    pub(crate) fn stream(
        &mut self,
        mut entries: impl Iterator<Item = Distinct>,
        mut visit: impl FnMut(&Block),
    ) {
        while self.fill(&mut entries) {
            visit(self);
        }
    }

    /// Takes as many of `entries` as fit, and says whether there were any.
    #[inline(always)]
    pub(crate) fn fill(&mut self, entries: &mut impl Iterator<Item = Distinct>) -> bool {
        let mut len = 0;
        while len < BLOCK {
            let Some(Distinct { score, classes }) = entries.next() else { break };
            self.scores[len] = score;
            (self.negative[len], self.positive[len]) = (classes[0].weight, classes[1].weight);
            (self.squares[0][len], self.squares[1][len]) = (classes[0].squares, classes[1].squares);
            len += 1;
        }
        if len > 0 {
            self.complete(len);
        }
        len > 0
    }

    /// Takes from one row to a block of them, descending. Each has its score, whether it is positive, its weight,
    /// and whether it is the last of its score. No branch depends on them.
    #[inline(always)]
    pub(crate) fn fill_from_rows(&mut self, rows: impl Iterator<Item = (f64, bool, Group, bool)>) {
        let mut sums = [[[0.0; 2]; 2]; BLOCK];
        let mut len = 0;
        for (score, positive, rows, is_last) in rows {
            self.scores[len % BLOCK] = score;
            let [weight, squares] = &mut sums[len % BLOCK][usize::from(positive)];
            *weight += rows.weight;
            *squares += rows.squares;
            len += usize::from(is_last);
        }
        for (index, &[negative, positive]) in sums.iter().enumerate() {
            [self.negative[index], self.squares[0][index]] = negative;
            [self.positive[index], self.squares[1][index]] = positive;
        }
        self.complete(len);
    }

    /// Pads a block whose first `len` scores and weights are set, and sums them. There is at least one.
    #[inline(always)]
    pub(crate) fn complete(&mut self, len: usize) {
        self.len = len;
        let lowest = self.scores[len - 1];
        self.scores[len..].fill(lowest);
        let [negative_squares, positive_squares] = &mut self.squares;
        for lane in [&mut self.negative, &mut self.positive, negative_squares, positive_squares] {
            lane[len..].fill(0.0);
        }
        let mut through = ClassWeights::default();
        for index in 0..BLOCK {
            through = through + self.at(index);
            self.positive_through[index] = through.positive;
            self.negative_through[index] = through.negative;
        }
    }

    /// Takes all of `counted`, whose keys `score` converts. With none, nothing changes.
    #[inline(always)]
    pub(crate) fn fill_counted<K: Copy>(&mut self, counted: &mut CountedKeys<K>, score: impl Fn(K) -> f64) {
        let CountedKeys { keys, before, len } = counted;
        let Some(&lowest) = keys[..*len].last() else { return };
        let total = before[*len];
        keys[*len..].fill(lowest);
        before[*len..].fill(total);
        // Two loops, which each vectorize where one would not.
        for (place, &key) in self.scores.iter_mut().zip(&*keys) {
            *place = score(key);
        }
        for index in 0..BLOCK {
            let own = RowPair(before[index + 1].0 - before[index].0).class_weights();
            let through = before[index + 1].class_weights();
            (self.negative[index], self.positive[index]) = (own.negative, own.positive);
            self.negative_through[index] = through.negative;
            self.positive_through[index] = through.positive;
        }
        self.len = std::mem::take(len);
    }

    /// It leaves the squares as they are.
    #[inline(always)]
    pub(crate) fn scale_negatives(&mut self, factor: f64) {
        for lane in [&mut self.negative, &mut self.negative_through] {
            lane.iter_mut().for_each(|weight| *weight *= factor);
        }
    }

    /// The same weights at other scores, which are in the same order.
    #[inline(always)]
    pub(crate) fn with_scores(&self, scores: Lane) -> Self {
        Self { scores, ..*self }
    }

    /// The weight of one class at each score.
    #[inline(always)]
    pub(crate) fn weights(&self, positive: bool) -> &Lane {
        if positive { &self.positive } else { &self.negative }
    }

    #[inline(always)]
    pub(crate) fn total_of(&self, positive: bool) -> f64 {
        if positive { self.total().positive } else { self.total().negative }
    }

    #[inline(always)]
    pub(crate) fn highest(&self) -> f64 {
        self.scores[0]
    }

    #[inline(always)]
    pub(crate) fn lowest(&self) -> f64 {
        self.scores[BLOCK - 1]
    }

    #[inline(always)]
    pub(crate) fn at(&self, index: usize) -> ClassWeights {
        ClassWeights { positive: self.positive[index], negative: self.negative[index] }
    }

    #[inline(always)]
    pub(crate) fn through(&self, index: usize) -> ClassWeights {
        ClassWeights { positive: self.positive_through[index], negative: self.negative_through[index] }
    }

    #[inline(always)]
    pub(crate) fn total(&self) -> ClassWeights {
        self.through(BLOCK - 1)
    }

    /// The weight at some scores. It is summed, since a difference would keep the rounding of the scores above.
    #[inline(always)]
    pub(crate) fn sum_of(&self, indexes: Range<usize>) -> ClassWeights {
        indexes.fold(ClassWeights::default(), |sum, index| sum + self.at(index))
    }

    /// The indexes of each stretch of scores that share a `part`, with that part. Parts change in one direction.
    #[inline(always)]
    pub(crate) fn stretches(
        &self,
        part: impl Fn(usize) -> usize,
    ) -> impl Iterator<Item = (usize, Range<usize>)> {
        let mut end = 0;
        std::iter::from_fn(move || {
            let start = Some(end).filter(|&start| start < self.len)?;
            let own_part = part(start);
            let mut high = self.len;
            end += 1;
            while end < high {
                let middle = end.midpoint(high);
                if part(middle) == own_part { end = middle + 1 } else { high = middle }
            }
            Some((own_part, start..end))
        })
    }
}

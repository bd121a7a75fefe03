//! The unit that metrics read: a few distinct scores, descending, with the weight at each.
//!
//! A block is padded to its full length with weightless copies of its last score. Loops over it
//! therefore have a fixed length and no bounds checks, and vectorize for any instruction set.

use crate::tally::Distinct;
use crate::{Masses, key};

/// Small enough that a block and the terms made from it stay in the first-level cache.
pub(crate) const BLOCK: usize = 256;

pub(crate) type Lane = [f64; BLOCK];

/// Negative and positive rows in one word, so that one addition serves both. Neither may reach 2^32.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct RowPair(u64);

impl RowPair {
    #[inline(always)]
    pub(crate) fn of_class(positive: bool, rows: u32) -> Self {
        Self(u64::from(rows) << (32 * u32::from(positive)))
    }

    /// Negative, then positive.
    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the two halves are both kept")]
    pub(crate) fn rows(self) -> [u32; 2] {
        [self.0 as u32, (self.0 >> 32) as u32]
    }

    #[inline(always)]
    fn masses(self) -> Masses {
        // AVX2 cannot convert 64-bit lanes, but a small integer is the low bits of 2^52 plus itself.
        const OFFSET: f64 = (1u64 << 52) as f64;
        let convert = |rows: u64| f64::from_bits(OFFSET.to_bits() | rows) - OFFSET;
        Masses { positive: convert(self.0 >> 32), negative: convert(self.0 & u64::from(u32::MAX)) }
    }
}

impl std::ops::AddAssign for RowPair {
    #[inline(always)]
    fn add_assign(&mut self, other: Self) {
        self.0 += other.0;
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
    /// The sums of squared weights, negative first. Blocks of counted float32 rows leave them unset.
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
        let (mut through, mut len) = (Masses::default(), 0);
        while len < BLOCK {
            let Some(Distinct { score, classes }) = entries.next() else { break };
            through = through + Masses::of_groups(classes);
            self.scores[len] = score;
            (self.squares[0][len], self.squares[1][len]) = (classes[0].squares, classes[1].squares);
            self.set(len, Masses::of_groups(classes), through);
            len += 1;
        }
        if len == 0 {
            return false;
        }
        for padding in len..BLOCK {
            self.scores[padding] = self.scores[len - 1];
            (self.squares[0][padding], self.squares[1][padding]) = (0.0, 0.0);
            self.set(padding, Masses::default(), through);
        }
        self.len = len;
        true
    }

    /// Like [`Self::stream`], for float32 keys. Only integers are handled one by one.
    #[inline(always)]
    pub(crate) fn stream_counted(
        &mut self,
        mut entries: impl Iterator<Item = (u32, RowPair)>,
        mut visit: impl FnMut(&Block),
    ) {
        // `before[i]` holds the rows of the entries before entry `i`.
        let (mut keys, mut before) = ([0; BLOCK], [RowPair::default(); BLOCK + 1]);
        loop {
            let (mut through, mut len) = (RowPair::default(), 0);
            while len < BLOCK {
                let Some((key, rows)) = entries.next() else { break };
                through += rows;
                (keys[len], before[len + 1]) = (key, through);
                len += 1;
            }
            let Some(&lowest) = keys[..len].last() else { return };
            keys[len..].fill(lowest);
            before[len..].fill(through);
            // Two loops, which each vectorize where one would not.
            for (score, &key) in self.scores.iter_mut().zip(&keys) {
                *score = key::narrow_score(key).into();
            }
            for index in 0..BLOCK {
                let own = RowPair(before[index + 1].0 - before[index].0);
                self.set(index, own.masses(), before[index + 1].masses());
            }
            self.len = len;
            visit(self);
        }
    }

    #[inline(always)]
    fn set(&mut self, index: usize, masses: Masses, through: Masses) {
        self.positive[index] = masses.positive;
        self.negative[index] = masses.negative;
        self.positive_through[index] = through.positive;
        self.negative_through[index] = through.negative;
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
    pub(crate) fn at(&self, index: usize) -> Masses {
        Masses { positive: self.positive[index], negative: self.negative[index] }
    }

    #[inline(always)]
    pub(crate) fn through(&self, index: usize) -> Masses {
        Masses { positive: self.positive_through[index], negative: self.negative_through[index] }
    }

    #[inline(always)]
    pub(crate) fn total(&self) -> Masses {
        self.through(BLOCK - 1)
    }
}

#[inline(always)]
pub(crate) fn lane(term: impl Fn(usize) -> f64) -> Lane {
    let mut terms = [0.0; BLOCK];
    for (index, slot) in terms.iter_mut().enumerate() {
        *slot = term(index);
    }
    terms
}

/// Sums a term for each index of a block, in the same order on every instruction set.
#[inline(always)]
pub(crate) fn sum(term: impl Fn(usize) -> f64) -> f64 {
    const ACCUMULATORS: usize = 16;
    let terms = lane(term);
    let mut sums = [0.0; ACCUMULATORS];
    for row in terms.as_chunks::<ACCUMULATORS>().0 {
        for (sum, term) in sums.iter_mut().zip(row) {
            *sum += term;
        }
    }
    sums.iter().sum()
}

//! The unit that metrics read: a few distinct scores, descending, with the weight at each.
//!
//! A block is padded to its full length with weightless copies of its last score. Loops over it
//! therefore have a fixed length and no bounds checks, and vectorize for any instruction set.

use bineval_model::ClassWeights;

use crate::tuning::BLOCK;
use crate::{Distinct, key};

pub(crate) type Lane = [f64; BLOCK];

/// Negative and positive rows in one word, so that one addition serves both. Neither may reach 2^32.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct RowPair(u64);

impl RowPair {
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

/// Descending float32 keys on their way into blocks, so that only integers are handled one by one.
pub(crate) struct CountedKeys {
    keys: [u32; Self::ROOM],
    /// The rows of all the keys before each.
    before: [RowPair; Self::ROOM + 1],
    len: usize,
}

impl Default for CountedKeys {
    fn default() -> Self {
        Self { keys: [0; Self::ROOM], before: [RowPair::default(); Self::ROOM + 1], len: 0 }
    }
}

impl CountedKeys {
    const ROOM: usize = 2 * BLOCK;

    #[inline(always)]
    pub(crate) fn fills_a_block(&self) -> bool {
        self.len >= BLOCK
    }

    /// Takes up to a block of keys, while it does not fill one. Each entry has a key, rows, and whether it
    /// completes that key, as the last with rows must. No branch depends on them.
    #[inline(always)]
    pub(crate) fn extend(&mut self, entries: impl Iterator<Item = (u32, RowPair, bool)>) {
        let mut len = self.len;
        let mut through = self.before[self.len];
        entries.for_each(
            #[inline(always)]
            |(key, rows, is_complete)| {
                through += rows;
                (self.keys[len % Self::ROOM], self.before[len % Self::ROOM + 1]) = (key, through);
                len += usize::from(is_complete);
            },
        );
        self.len = len;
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
        let mut through = ClassWeights::default();
        let mut len = 0;
        while len < BLOCK {
            let Some(Distinct { score, classes }) = entries.next() else { break };
            through = through + Distinct::weights(classes);
            self.scores[len] = score;
            (self.squares[0][len], self.squares[1][len]) = (classes[0].squares, classes[1].squares);
            self.set(len, Distinct::weights(classes), through);
            len += 1;
        }
        if len == 0 {
            return false;
        }
        for padding in len..BLOCK {
            self.scores[padding] = self.scores[len - 1];
            (self.squares[0][padding], self.squares[1][padding]) = (0.0, 0.0);
            self.set(padding, ClassWeights::default(), through);
        }
        self.len = len;
        true
    }

    /// Like [`Self::fill`], for float32 keys. Those that do not fit stay in `keys`. With none, nothing changes.
    #[inline(always)]
    pub(crate) fn fill_counted(&mut self, keys: &mut CountedKeys) -> bool {
        let CountedKeys { keys, before, len: gathered } = keys;
        let len = BLOCK.min(*gathered);
        let Some(&lowest) = keys[..len].last() else { return false };
        let base = before[0];
        let through = before[len];
        keys[len..BLOCK].fill(lowest);
        before[len..=BLOCK].fill(through);
        // Two loops, which each vectorize where one would not.
        for (score, &key) in self.scores.iter_mut().zip(&*keys) {
            *score = key::narrow_score(key).into();
        }
        for index in 0..BLOCK {
            let since = |earlier: RowPair| RowPair(before[index + 1].0 - earlier.0).class_weights();
            self.set(index, since(before[index]), since(base));
        }
        keys.copy_within(len..*gathered, 0);
        before.copy_within(len..=*gathered, 0);
        (self.len, *gathered) = (len, *gathered - len);
        if *gathered == 0 {
            // Only the rows of one range are sure to fit.
            before[0] = RowPair::default();
        }
        true
    }

    #[inline(always)]
    fn set(&mut self, index: usize, class_weights: ClassWeights, through: ClassWeights) {
        self.positive[index] = class_weights.positive;
        self.negative[index] = class_weights.negative;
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
    sum_over::<BLOCK>(term)
}

#[inline(always)]
pub(crate) fn sum_of<const TERMS: usize>(terms: &[f64; TERMS]) -> f64 {
    sum_over::<TERMS>(|index| terms[index])
}

#[inline(always)]
fn sum_over<const TERMS: usize>(term: impl Fn(usize) -> f64) -> f64 {
    const ACCUMULATORS: usize = 16;
    const { assert!(TERMS.is_multiple_of(ACCUMULATORS)) };
    let mut sums = [0.0; ACCUMULATORS];
    for row in 0..TERMS / ACCUMULATORS {
        for (column, sum) in sums.iter_mut().enumerate() {
            *sum += term(row * ACCUMULATORS + column);
        }
    }
    // In halves, since a chain of additions would wait for each.
    for half in [8, 4, 2, 1] {
        for index in 0..half {
            sums[index] += sums[index + half];
        }
    }
    sums[0]
}

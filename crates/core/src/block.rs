//! The unit that metrics read: a few distinct scores, descending, with the weight at each.
//!
//! A block is padded to its full length with weightless copies of its last score. Loops over it
//! therefore have a fixed length and no bounds checks, and vectorize for any instruction set.

use crate::Masses;

/// Small enough that a block and the terms made from it stay in the first-level cache.
pub(crate) const BLOCK: usize = 256;

pub(crate) type Lane = [f64; BLOCK];

#[repr(C, align(64))]
pub struct Block {
    pub(crate) scores: Lane,
    pub(crate) positive: Lane,
    pub(crate) negative: Lane,
    /// Weight within this block at or above each score.
    positive_through: Lane,
    negative_through: Lane,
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
            len: 0,
        }
    }
}

impl Block {
    /// Passes `entries`, which descend and each have weight, to `visit` a block at a time.
    #[inline(always)]
    pub(crate) fn stream(
        &mut self,
        mut entries: impl Iterator<Item = (f64, Masses)>,
        mut visit: impl FnMut(&Block),
    ) {
        loop {
            let mut through = Masses::default();
            let mut len = 0;
            while len < BLOCK {
                let Some((score, masses)) = entries.next() else { break };
                through = through + masses;
                self.set(len, score, masses, through);
                len += 1;
            }
            if len == 0 {
                return;
            }
            for padding in len..BLOCK {
                self.set(padding, self.scores[len - 1], Masses::default(), through);
            }
            self.len = len;
            visit(self);
        }
    }

    #[inline(always)]
    fn set(&mut self, index: usize, score: f64, masses: Masses, through: Masses) {
        self.scores[index] = score;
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

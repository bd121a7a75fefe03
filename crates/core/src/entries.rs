//! The forms in which rows are stored and handed on, when a bare key will not do.

use bineval_model::ClassWeights;
use bytemuck::{Pod, Zeroable};

#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Weighted {
    pub key: u64,
    pub weight: f64,
}

/// A row whose score and weight are both float32, in half the bytes.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct NarrowWeighted {
    pub score: f32,
    pub weight: f32,
}

/// Rows of one class that share a key.
#[repr(C)]
#[derive(Clone, Copy, Default, Pod, Zeroable)]
pub struct Group {
    pub(crate) key: u64,
    pub rows: u64,
    pub weight: f64,
    /// The sum of squared weights. Saved states carry it, since variances cannot be had without it.
    pub(crate) squares: f64,
}

impl Group {
    #[inline(always)]
    pub fn unweighted(key: u64, rows: u64) -> Self {
        Self { key, rows, weight: rows as f64, squares: rows as f64 }
    }

    /// Rows that each have the same weight.
    #[inline(always)]
    pub(crate) fn repeated(key: u64, rows: u64, weight: f64) -> Self {
        Self { key, rows, weight: rows as f64 * weight, squares: rows as f64 * (weight * weight) }
    }
}

/// One distinct score, with its negative and its positive rows. A class with none has a group of zeros.
#[derive(Clone, Copy)]
pub(crate) struct Distinct {
    pub(crate) score: f64,
    pub(crate) classes: [Group; 2],
}

impl Distinct {
    /// The weight of the negative and the positive rows.
    #[inline(always)]
    pub(crate) fn weights([negative, positive]: [Group; 2]) -> ClassWeights {
        ClassWeights { positive: positive.weight, negative: negative.weight }
    }
}

//! Float32 rows whose weight is one of a few, as downsampling leaves them. They take no more room than unweighted ones.

use std::sync::{Arc, OnceLock};

use super::narrow::Narrow;
use crate::Error;
use crate::memory::SpillFile;
use crate::tuning::COMMON_WEIGHTS;

/// The weights that a tally has given a code. The first to be offered keep theirs.
#[derive(Default)]
pub struct WeightCodes([OnceLock<f64>; COMMON_WEIGHTS]);

/// A float32 row by its place in its page and the code of its weight.
#[derive(Clone, Copy, Default)]
pub struct Coded(u32);

impl Coded {
    #[inline(always)]
    pub fn new(offset: u16, code: u16) -> Self {
        Self(u32::from(code) << 16 | u32::from(offset))
    }

    #[inline(always)]
    pub(super) fn code(self) -> u32 {
        self.0 >> 16
    }

    #[inline(always)]
    #[expect(clippy::cast_possible_truncation, reason = "the low half is the offset")]
    pub(super) fn offset(self) -> u16 {
        self.0 as u16
    }
}

impl WeightCodes {
    /// In the order of their codes, which count from 0.
    #[inline(always)]
    pub fn weights(&self) -> impl Iterator<Item = f64> {
        self.0.iter().map_while(|weight| weight.get().copied())
    }

    /// Gives a code to each of `weights`, unless they are too many, and says whether it tried. Another thread may
    /// take a code meanwhile, so only [`Self::weights`] says which have one.
    pub fn offer(&self, weights: &[f64]) -> bool {
        let mut distinct = Vec::from_iter(self.weights());
        for weight in weights {
            if !distinct.contains(weight) {
                if distinct.len() == COMMON_WEIGHTS {
                    return false;
                }
                distinct.push(*weight);
            }
        }
        for weight in distinct {
            self.0.iter().find(|code| *code.get_or_init(|| weight) == weight);
        }
        true
    }
}

/// The float32 rows of one page and class, by weight.
#[derive(Clone, Default)]
pub(super) struct ByWeight {
    /// Ascending.
    lists: Vec<(f64, Narrow)>,
    bytes: usize,
}

impl ByWeight {
    pub(super) fn bytes(&self) -> usize {
        self.bytes
    }

    pub(super) fn index_bytes(&self) -> usize {
        size_of::<Self>() + self.lists.capacity() * size_of::<(f64, Narrow)>()
    }

    pub(super) fn lists(&self) -> &[(f64, Narrow)] {
        &self.lists
    }

    pub(super) fn into_lists(self) -> Vec<(f64, Narrow)> {
        self.lists
    }

    /// Whether the rows of a merged tally may stay a list.
    pub(super) fn has_room_for(&self, weight: f64) -> bool {
        self.lists.len() < COMMON_WEIGHTS || self.lists.iter().any(|&(known, _)| known == weight)
    }

    pub(super) fn change<R>(&mut self, weight: f64, change: impl FnOnce(&mut Narrow) -> R) -> R {
        let place = self.lists.partition_point(|&(lighter, _)| lighter < weight);
        if self.lists.get(place).is_none_or(|&(found, _)| found != weight) {
            self.lists.reserve_exact(1);
            self.lists.insert(place, (weight, Narrow::default()));
        }
        let rows = &mut self.lists[place].1;
        self.bytes -= rows.bytes();
        let result = change(rows);
        self.bytes += rows.bytes();
        result
    }

    /// What [`Narrow::take_for_spilling`] takes of each weight.
    pub(super) fn take_for_spilling(&mut self) -> Self {
        let lists = self.lists.iter_mut().map(|(weight, rows)| (*weight, rows.take_for_spilling())).collect();
        Self { lists, bytes: std::mem::take(&mut self.bytes) }
    }

    pub(super) fn spill(&mut self, file: &Arc<SpillFile>) -> Result<(), Error> {
        let outcome = self.lists.iter_mut().try_for_each(|(_, rows)| rows.spill(file));
        self.bytes = self.lists.iter().map(|(_, rows)| rows.bytes()).sum();
        outcome
    }
}

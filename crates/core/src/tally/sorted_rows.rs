//! From rows in order of score to blocks. Each function takes one block off the end of ascending rows.

use super::group::GroupSum;
use crate::block::{CountedKeys, RowPair};
use crate::tuning::BLOCK;
use crate::{Block, Distinct, Group};

/// For unweighted rows, which number under 2^32. There is at least one.
#[inline(always)]
pub(super) fn take_counted<T, K: Copy + PartialEq>(
    rows: &mut &[T],
    counted: &mut CountedKeys<K>,
    key: impl Fn(&T) -> K,
    is_positive: impl Fn(&T) -> bool,
) {
    let (lower, highest) = rows.split_at(rows.len().saturating_sub(BLOCK));
    let ties = lower.iter().rev().take_while(|row| key(row) == key(&highest[0])).count();
    let taken;
    (*rows, taken) = rows.split_at(lower.len() - ties);
    let mut through = RowPair::default();
    let mut previous = key(&taken[taken.len() - 1]);
    let mut index = 0;
    // A tie overwrites the entry of the row before it, so that no branch depends on a key.
    for row in taken.iter().rev() {
        index += usize::from(key(row) != previous);
        previous = key(row);
        through += RowPair::of_class(is_positive(row), 1);
        (counted.keys[index % BLOCK], counted.before[index % BLOCK + 1]) = (previous, through);
    }
    counted.len = index + 1;
}

/// For rows that each have a weight. There is at least one. Those that agree on `order` have one `score`.
#[inline(always)]
pub(super) fn take_weighted<T>(
    rows: &mut &[T],
    block: &mut Block,
    order: impl Fn(&T) -> u64,
    score: impl Fn(&T) -> f64,
    class_and_weight: impl Fn(&T) -> (bool, Group),
) {
    let (lower, highest) = rows.split_at(rows.len().saturating_sub(BLOCK));
    let is_cut = |row: &T| lower.last().is_some_and(|below| order(below) == order(row));
    let whole_scores = &highest[highest.partition_point(is_cut)..];
    if let Some(lowest) = whole_scores.first() {
        // At most a block of weights are added plainly, which loses at most 8 bits.
        let entry = |row: &T, is_last| {
            let (positive, weight) = class_and_weight(row);
            (score(row), positive, weight, is_last)
        };
        let higher =
            whole_scores.windows(2).rev().map(|pair| entry(&pair[1], order(&pair[0]) != order(&pair[1])));
        block.fill_from_rows(higher.chain([entry(lowest, true)]));
        *rows = &rows[..rows.len() - whole_scores.len()];
        return;
    }
    let equals;
    (*rows, equals) = rows.split_at(rows.partition_point(|row| order(row) < order(&highest[0])));
    let mut sums = [GroupSum::default(); 2];
    for (positive, weight) in equals.iter().map(class_and_weight) {
        sums[usize::from(positive)].add(weight);
    }
    let only = Distinct { score: score(&equals[0]), classes: sums.map(GroupSum::value) };
    block.fill(&mut std::iter::once(only));
}

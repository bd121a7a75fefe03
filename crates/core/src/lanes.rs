//! Loops over a value for each score of a block. Their length is fixed, so that they vectorize.

use crate::tuning::BLOCK;

pub(crate) type Lane = [f64; BLOCK];

#[inline(always)]
pub(crate) fn fill(lane: &mut Lane, term: impl Fn(usize) -> f64) {
    for (index, slot) in lane.iter_mut().enumerate() {
        *slot = term(index);
    }
}

#[inline(always)]
pub(crate) fn lane(term: impl Fn(usize) -> f64) -> Lane {
    let mut terms = [0.0; BLOCK];
    fill(&mut terms, term);
    terms
}

/// Sums a term for each index of a block, in the same order on every instruction set.
#[inline(always)]
pub(crate) fn sum(term: impl Fn(usize) -> f64) -> f64 {
    sums_over::<BLOCK, 16, 1>(
        #[inline(always)]
        |index| [term(index)],
    )[0]
}

/// Several sums in one pass. Each has fewer accumulators, so that all of them fit the registers.
#[inline(always)]
pub(crate) fn sums<const SUMS: usize>(terms: impl Fn(usize) -> [f64; SUMS]) -> [f64; SUMS] {
    if SUMS <= 4 { sums_over::<BLOCK, 8, SUMS>(terms) } else { sums_over::<BLOCK, 4, SUMS>(terms) }
}

#[inline(always)]
pub(crate) fn sums_of<T, const ITEMS: usize, const SUMS: usize>(
    items: &[T; ITEMS],
    terms: impl Fn(&T) -> [f64; SUMS],
) -> [f64; SUMS] {
    sums_over::<ITEMS, 8, SUMS>(
        #[inline(always)]
        |index| terms(&items[index]),
    )
}

#[inline(always)]
pub(crate) fn highest(lane: &Lane) -> f64 {
    let mut highest = [f64::NEG_INFINITY; 16];
    for values in lane.as_chunks::<16>().0 {
        for (highest, &value) in highest.iter_mut().zip(values) {
            *highest = if value > *highest { value } else { *highest };
        }
    }
    highest.into_iter().fold(f64::NEG_INFINITY, f64::max)
}

#[inline(always)]
fn sums_over<const TERMS: usize, const ACCUMULATORS: usize, const SUMS: usize>(
    terms: impl Fn(usize) -> [f64; SUMS],
) -> [f64; SUMS] {
    const { assert!(TERMS.is_multiple_of(ACCUMULATORS) && ACCUMULATORS.is_power_of_two()) };
    let mut accumulators = [[0.0; ACCUMULATORS]; SUMS];
    for row in 0..TERMS / ACCUMULATORS {
        for column in 0..ACCUMULATORS {
            for (sum, term) in accumulators.iter_mut().zip(terms(row * ACCUMULATORS + column)) {
                sum[column] += term;
            }
        }
    }
    // Hiding how the accumulators are added up lets the loop vectorize better, which saves a fifth of a fold.
    let mut accumulators = std::hint::black_box(accumulators);
    let mut totals = [0.0; SUMS];
    for (total, sum) in totals.iter_mut().zip(&mut accumulators) {
        // In halves, since a chain of additions would wait for each.
        for level in (0..ACCUMULATORS.ilog2()).rev() {
            for index in 0..1 << level {
                sum[index] += sum[index + (1 << level)];
            }
        }
        *total = sum[0];
    }
    totals
}

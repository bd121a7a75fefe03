//! Parallel passes over rows that are already in memory.

use bineval_core::{Batch, Error};
use rayon::prelude::*;

use crate::Isa;
use crate::tuning::STRIPE_ROWS;

/// Rows are counted this many at a time, between requests for the next stripe.
pub(crate) const STEP_ROWS: usize = 16;

/// Asks for the rows of one step in the next stripe. Counting waits on the cache and leaves memory idle,
/// so this hides the fetch behind it. Asking for a whole chunk at once was a sixth slower.
#[inline(always)]
pub(crate) fn prefetch_next_stripe<T>(chunk: &[T], step: usize) {
    for line in (0..STEP_ROWS).step_by(64 / size_of::<T>()) {
        prefetch(chunk.as_ptr().wrapping_add(STRIPE_ROWS + step * STEP_ROWS + line), Cache::Second);
    }
}

pub(crate) enum Cache {
    First,
    Second,
}

#[inline(always)]
pub(crate) fn prefetch<T>(address: *const T, cache: Cache) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch is only a hint, and is harmless at any address.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _MM_HINT_T1, _mm_prefetch};
        match cache {
            Cache::First => _mm_prefetch(address.cast(), _MM_HINT_T0),
            Cache::Second => _mm_prefetch(address.cast(), _MM_HINT_T1),
        }
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = (address, cache);
}

/// Each stripe, with the index of its first row. The batch's lengths must agree.
pub(crate) fn stripes<'a>(
    batch: Batch<'a>,
    stripe_rows: usize,
) -> impl IndexedParallelIterator<Item = (usize, Batch<'a>)> {
    let rows = batch.labels.len();
    let starts = (0..rows).into_par_iter().step_by(stripe_rows);
    starts.map(move |start| (start, batch.slice(start..rows.min(start + stripe_rows))))
}

pub fn for_each_stripe<E: Send>(
    batch: Batch,
    stripe_rows: usize,
    work: impl Fn(Batch) -> Result<(), E> + Sync,
) -> Result<(), E> {
    stripes(batch, stripe_rows).try_for_each(|(_, stripe)| work(stripe))
}

/// Like [`for_each_stripe`], for batches of the same rows, whose stripes are visited together.
pub fn for_each_stripe_of_all<E: Send>(
    batches: &[Batch],
    stripe_rows: usize,
    work: impl Fn(&[Batch]) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let Some(&first) = batches.first() else { return Ok(()) };
    stripes(first, stripe_rows).try_for_each(|(start, stripe)| {
        let rows = start..start + stripe.labels.len();
        work(&Vec::from_iter(batches.iter().map(|batch| batch.slice(rows.clone()))))
    })
}

/// Checks a whole batch, so that a caller can refuse it before any of it is counted.
pub fn validate(batch: Batch, isa: Isa) -> Result<(), Error> {
    batch.check_lengths()?;
    stripes(batch, STRIPE_ROWS)
        .find_map_first(|(start, stripe)| check_stripe(stripe, start, isa).err())
        .map_or(Ok(()), Err)
}

pub fn check_stripe(stripe: Batch, first_row: usize, isa: Isa) -> Result<(), Error> {
    isa.run(
        #[inline(always)]
        || stripe.check_values(first_row),
    )
}

//! How many threads are worth running. Counting never waits, so more than one a core only contend.

use std::num::NonZero;

pub fn useful_threads(wanted: usize) -> usize {
    wanted.min(std::thread::available_parallelism().map_or(1, NonZero::get))
}

/// What rayon's own variable asks for, as far as that is useful.
pub fn threads_from_environment() -> Option<usize> {
    let wanted: NonZero<usize> = std::env::var("RAYON_NUM_THREADS").ok()?.parse().ok()?;
    Some(useful_threads(wanted.get()))
}

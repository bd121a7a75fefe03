//! Many requests at a time, since each spends most of its time waiting.

use std::sync::Mutex;
use std::thread;

use bineval_core::lock;

/// At 30 ms a request, this many keep 16 cores fed with row groups of a few megabytes.
pub const REQUESTS_AT_ONCE: usize = 32;

/// The results in the order of `items`, or the error of the first that fails.
pub fn map_in_parallel<T: Sync, R: Send, E: Send>(
    items: &[T],
    request: impl Fn(&T) -> Result<R, E> + Sync,
) -> Result<Vec<R>, E> {
    let remaining = Mutex::new(0..items.len());
    let results = Mutex::new(Vec::new());
    let next = || lock(&remaining).next();
    let work = || {
        while let Some(index) = next() {
            let result = request(&items[index]);
            if result.is_err() {
                *lock(&remaining) = 0..0;
            }
            lock(&results).push((index, result));
        }
    };
    thread::scope(|scope| {
        for _ in 1..items.len().min(REQUESTS_AT_ONCE) {
            // With fewer threads it is only slower.
            let _ = thread::Builder::new().spawn_scoped(scope, work);
        }
        work();
    });
    let mut results = std::mem::take(&mut *lock(&results));
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}

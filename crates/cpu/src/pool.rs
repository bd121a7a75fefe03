//! Working memory that outlives a task. There are never more items than tasks that ran at once.

use std::sync::Mutex;

use bineval_core::lock;

pub(crate) struct Pool<T>(Mutex<Vec<T>>);

impl<T: Default> Pool<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::default())
    }

    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let idle = || lock(&self.0);
        // The most recent item is usually this thread's own, and still in its cache.
        let taken = idle().pop();
        let mut item = taken.unwrap_or_default();
        let result = work(&mut item);
        idle().push(item);
        result
    }

    /// An item that `work` failed with is dropped, since it may be half used.
    pub(crate) fn try_with<R, E>(&self, work: impl FnOnce(&mut T) -> Result<R, E>) -> Result<R, E> {
        self.with(|item| work(item).inspect_err(|_| *item = T::default()))
    }

    pub(crate) fn take_all(&self) -> Vec<T> {
        std::mem::take(&mut lock(&self.0))
    }
}

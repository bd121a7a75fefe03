//! Working memory that outlives a task. There are never more items than tasks that ran at once.

use std::sync::Mutex;

use bineval_core::lock;

#[derive(Default)]
pub(crate) struct Spares<T>(Mutex<Vec<T>>);

impl<T: Default> Spares<T> {
    pub(crate) fn into_all(self) -> Vec<T> {
        std::mem::take(&mut lock(&self.0))
    }

    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let mut item = lock(&self.0).pop().unwrap_or_default();
        let result = work(&mut item);
        lock(&self.0).push(item);
        result
    }
}

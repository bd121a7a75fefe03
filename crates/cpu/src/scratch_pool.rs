//! Working memory that outlives a task. There are never more items than tasks that ran at once.

use std::sync::Mutex;

use bineval_core::lock;

/// Each idle item comes with the rayon thread that used it last.
pub(crate) struct ScratchPool<T>(Mutex<Vec<(Option<usize>, T)>>);

impl<T: Default> ScratchPool<T> {
    pub(crate) fn new() -> Self {
        Self(Mutex::default())
    }

    pub(crate) fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> R {
        let thread = rayon::current_thread_index();
        let mut item = self.take_idle(thread).unwrap_or_default();
        let result = work(&mut item);
        lock(&self.0).push((thread, item));
        result
    }

    /// The thread's own if it has one, since that is still in its cache.
    fn take_idle(&self, thread: Option<usize>) -> Option<T> {
        let mut idle = lock(&self.0);
        let place = idle.iter().rposition(|(last, _)| *last == thread).or(idle.len().checked_sub(1))?;
        Some(idle.remove(place).1)
    }

    /// An item that `work` failed with is dropped, since it may be half used.
    pub(crate) fn try_with<R, E>(&self, work: impl FnOnce(&mut T) -> Result<R, E>) -> Result<R, E> {
        self.with(|item| work(item).inspect_err(|_| *item = T::default()))
    }

    pub(crate) fn take_all(&self) -> Vec<T> {
        lock(&self.0).drain(..).map(|(_, item)| item).collect()
    }
}

//! What long work is given beside its rows.

use bineval_core::memory::MemoryPool;
use bineval_model::Cancellation;

#[derive(Clone)]
pub struct Workspace {
    pub pool: MemoryPool,
    pub cancellation: Cancellation,
}

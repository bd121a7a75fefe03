//! The memory of one run: a pool that everything which grows reserves from, and the file that takes the rest.

mod folder;
mod pool;
mod spill_file;
mod spillable;
mod spillable_bytes;

pub use folder::default_folder;
pub use pool::{Consumer, MemoryPool, Reservation};
pub(crate) use spill_file::{Extent, SpillFile};
pub use spillable::Spillable;
pub use spillable_bytes::SpillableBytes;

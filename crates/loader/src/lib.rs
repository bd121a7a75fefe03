//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! Turns files into validated rows, a bounded batch at a time, on the caller's current rayon pool.
//! The thread that decodes a batch also hands it to the sink, while it is still in cache.

mod assemble;
mod atomic_file;
mod discover;
mod error;
mod filter;
mod fingerprint;
mod format;
mod guard;
mod ipc;
mod names;
mod parquet;
mod request;
mod run;
mod source;
mod summary;
mod table;
mod tasks;
mod text;
mod values;
mod version;

pub use assemble::Rows;
pub use atomic_file::AtomicFile;
pub use error::Error;
pub use parquet::write::ParquetWriter;
pub use request::Request;
pub use run::{Sink, SinkError, load};
pub use summary::Summary;
pub use table::Table;
pub use tasks::{Task, divide, load_stream, load_task};
pub use version::FileVersion;

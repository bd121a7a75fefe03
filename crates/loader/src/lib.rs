//! Internal to [bineval](https://docs.rs/bineval): this interface changes without notice.
//!
//! Turns files into validated rows, a bounded batch at a time, on the caller's current rayon pool.
//! The thread that decodes a batch also hands it to the sink, while it is still in cache.

mod amounts;
#[cfg(feature = "formats")]
mod archive;
mod assemble;
mod atomic_file;
#[cfg(feature = "formats")]
mod avro;
mod batches;
mod c_arrow;
mod compression;
mod decode;
mod error;
mod filter;
mod fingerprint;
mod format;
mod guard;
mod in_table;
mod input;
mod ipc;
mod join;
mod json;
mod listing;
mod load;
mod names;
#[cfg(feature = "formats")]
mod numpy;
mod options;
#[cfg(feature = "formats")]
mod orc;
mod pairing;
mod parquet;
mod part;
mod path;
mod remote;
mod run;
mod schedule;
#[cfg(feature = "formats")]
mod sheets;
mod signature;
mod source;
mod spares;
mod summary;
mod table;
mod tables;
mod target;
mod tasks;
mod text;
mod values;
mod version;
mod walk;

pub use batches::Batches;
pub use c_arrow::{ArrowStream, take_arrow_array};
pub use input::Input;
pub use load::{check, columns_among, load};
pub use options::ReadOptions;
pub use parquet::write::ParquetWriter;
pub use run::Sink;
pub use summary::Summary;
pub use table::{MemoryColumn, MemoryTable};
pub use target::{Draft, Target, TargetVersion};
pub use tasks::{Task, divide, load_stream, load_task};
pub use text::TEXT_BLOCK_BYTES;
pub use values::{Borrowed, conditions_of_band, conditions_of_value, numbers_in, requested_classes};
pub use version::FileVersion;
pub use walk::files_of;

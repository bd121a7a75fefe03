//! The files that a run writes. Each is checked before any input is read, and appears whole or not at all.

mod picture_file;
mod state_file;

pub use picture_file::PictureFile;
pub(crate) use state_file::StateFile;

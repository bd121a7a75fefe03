//! The files that a run writes. Each is checked before any input is read, and appears whole or not at all.

mod state_file;

pub(crate) use state_file::StateFile;

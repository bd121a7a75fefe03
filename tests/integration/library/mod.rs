//! The Rust library on tables in memory.

mod doors;
mod tables;

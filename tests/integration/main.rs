//! One test binary, so that polars is linked once.

mod command;
mod inputs;
mod metrics;

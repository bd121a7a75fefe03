//! One test binary, so that polars is linked once.

mod backends;
mod cli;
mod command;
mod inputs;
mod metrics;
mod states;

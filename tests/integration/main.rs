//! One test binary, so that polars is linked once.

mod backends;
mod cli;
mod command;
mod compare;
mod decide;
mod dumps;
mod formats;
mod inputs;
mod metrics;
mod page;
mod paths;
mod refusal;
mod states;

/// Not `eprintln!`, which the test harness hides for a test that passes.
fn skip(reason: &str) {
    std::io::Write::write_all(&mut std::io::stderr(), format!("SKIPPED: {reason}\n").as_bytes()).unwrap();
}

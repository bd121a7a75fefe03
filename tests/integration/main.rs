//! The command, files and the GPU. They are one test binary, so that polars is linked once.

mod ask;
mod backends;
mod cli;
mod command;
mod compare;
mod decide;
mod dumps;
mod formats;
mod inputs;
mod library;
mod page;
mod states;

/// Says that a test is skipped. CI has all that the tests need, so there it fails instead.
fn skip(reason: &str) {
    assert!(std::env::var_os("CI").is_none(), "{reason}");
    // Not `eprintln!`, which the test harness hides for a test that passes.
    std::io::Write::write_all(&mut std::io::stderr(), format!("SKIPPED: {reason}\n").as_bytes()).unwrap();
}

//! The `bineval` command.

use std::process::ExitCode;

/// Decoding allocates and frees large buffers all the time, which glibc serves with fresh pages.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    bineval_cli::run(std::env::args_os()).into()
}

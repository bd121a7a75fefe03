//! Internal to the `bineval` command: this interface changes without notice.

#![forbid(unsafe_code)]

pub mod bench;
mod eval;
mod flags;
mod generate;
mod output;
mod parse;
mod progress;
pub mod shapes;

use std::ffi::OsString;
use std::io::{self, Write};

use clap::{Parser, Subcommand};

const DONE: u8 = 0;
const ERROR: u8 = 2;

/// Exact metrics for binary classifiers, on billions of rows.
#[derive(Parser)]
#[command(name = "bineval", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Eval(Box<eval::Eval>),
    Generate(generate::Generate),
    Bench(bench::Bench),
}

/// Runs one command line, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let cli = match Cli::try_parse_from(arguments) {
        Ok(cli) => cli,
        Err(usage) => {
            let _ = usage.print();
            return if usage.use_stderr() { ERROR } else { DONE };
        }
    };
    let outcome = match cli.command {
        Command::Eval(eval) => eval.run(),
        Command::Generate(generate) => generate.run(),
        Command::Bench(bench) => bench.run(),
    };
    match outcome {
        Ok(()) => DONE,
        // The reader, such as `head`, has all that it wants.
        Err(error)
            if error
                .downcast_ref::<io::Error>()
                .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe) =>
        {
            DONE
        }
        Err(error) => {
            tell("error", &format!("{error:#}"));
            ERROR
        }
    }
}

/// A closed standard error is no reason to panic.
fn tell(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", output::printable(message));
}

//! Internal to the `bineval` command: this interface changes without notice.

#![forbid(unsafe_code)]

mod bench;
mod choices;
mod compare;
mod completions;
mod config;
mod curve;
mod discover;
mod eval;
mod flags;
mod generate;
mod help;
mod printing;
mod progress;
mod steps;
mod threshold;

use std::ffi::OsString;
use std::io::{self, Write};

use bineval_model::Interface;
use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

const DONE: u8 = 0;
const FAILED: u8 = 1;
const ERROR: u8 = 2;

const EXAMPLES: &str = "Examples:
  bineval eval predictions.parquet --label clicked --score pctr
  bineval compare predictions/ --label clicked --baseline old --candidate new
  bineval eval --help";

/// Exact metrics for binary classifiers, on billions of rows.
#[derive(Parser)]
#[command(name = "bineval", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Eval(Box<eval::Eval>),
    Curve(Box<curve::Curve>),
    Threshold(Box<threshold::Threshold>),
    Compare(Box<compare::Compare>),
    Discover(Box<discover::Discover>),
    Generate(generate::Generate),
    Bench(bench::Bench),
    Completions(completions::Completions),
}

/// Every command and flag.
fn program() -> clap::Command {
    let with_inputs = ["eval", "curve", "threshold", "compare", "discover"];
    Cli::command().mut_subcommands(|command| match with_inputs.contains(&command.get_name()) {
        true => help::group_flags(command.arg(config::flag())),
        false => command,
    })
}

/// Runs one command line, and returns its exit status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let mut program = program();
    let arguments = match config::expand(&program, Vec::from_iter(arguments)) {
        Ok(arguments) => arguments,
        Err(error) => {
            tell("error", &message(&error));
            return ERROR;
        }
    };
    let cli =
        match program.try_get_matches_from_mut(arguments).and_then(|given| Cli::from_arg_matches(&given)) {
            Ok(cli) => cli,
            Err(usage) => {
                let _ = usage.print();
                return if usage.use_stderr() { ERROR } else { DONE };
            }
        };
    prepare_process();
    let outcome = match cli.command {
        Command::Eval(eval) => eval.run(),
        Command::Curve(curve) => curve.run(),
        Command::Threshold(threshold) => threshold.run(),
        Command::Compare(compare) => compare.run(),
        Command::Discover(discover) => discover.run(),
        Command::Generate(generate) => generate.run(),
        Command::Bench(bench) => bench.run(),
        Command::Completions(completions) => completions.run(),
    };
    match outcome {
        Ok(()) => DONE,
        Err(error) if printing::is_closed_pipe(&error) => DONE,
        Err(error) if error.is::<steps::Failure>() => {
            tell("failed", &error.to_string());
            FAILED
        }
        Err(error) => {
            tell("error", &message(&error));
            ERROR
        }
    }
}

/// The engine's own message is whole, so its source is not repeated.
fn message(error: &anyhow::Error) -> String {
    let mut parts = Vec::new();
    for cause in error.chain() {
        match cause.downcast_ref() {
            Some(refusal) => {
                parts.push(Interface::Shell.message(refusal));
                break;
            }
            // A backend's own errors mention parameters too.
            None => parts.push(Interface::Shell.spell(&cause.to_string())),
        }
    }
    parts.join(": ")
}

fn prepare_process() {
    // With a handler, a write past `ulimit -f` is an error that names the file, and does not kill.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, std::sync::Arc::default());
    if let Some(threads) = bineval_cpu::threads_from_environment() {
        // This fails only where a pool is already running.
        let _ = rayon::ThreadPoolBuilder::new().num_threads(threads).build_global();
    }
}

/// A closed standard error is no reason to panic.
fn tell(kind: &str, message: &str) {
    let _ = writeln!(io::stderr(), "{kind}: {}", bineval_render::output::printable(message));
}

/// The Rust examples of the manual are run as this crate's doctests, since it has every feature of the library.
#[cfg(doctest)]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/library.md")]
struct Manual;

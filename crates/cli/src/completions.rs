//! `bineval completions`.

use std::io::{self, Write};

use anyhow::Result;
use clap::Args;
use clap_complete::Shell;

const EXAMPLES: &str = "Examples:
  source <(bineval completions bash)
  bineval completions fish > ~/.config/fish/completions/bineval.fish";

/// Print a script that completes commands and flags in a shell
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Completions {
    /// The shell
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self) -> Result<()> {
        // The generator panics if its output is a closed pipe.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut crate::program(), "bineval", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}

//! Where rows are counted, and with how much of the machine.

use std::path::PathBuf;

use bineval_model::request::values;
use bineval_model::{Backend, Method, Request};
use clap::Args;

use crate::choices::{BACKENDS, METHODS, one_of};

#[derive(Args)]
#[command(next_help_heading = "Resources")]
pub(crate) struct Resources {
    /// Where rows are counted
    #[arg(long, value_parser = one_of(BACKENDS), default_value = "cpu")]
    backend: Backend,
    /// How finely scores are told apart [default: exact on the CPU, binned on the GPU]
    #[arg(long, value_parser = one_of(METHODS))]
    method: Option<Method>,
    /// The GPU to use: part of its name, or its number in `bineval bench` [default: a discrete one]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The most threads to use [default and limit: one for each core]
    #[arg(long, value_name = "N", value_parser = values::parse_small_count)]
    threads: Option<usize>,
    /// Past this much memory, such as 512M or 4G, spill to disk [default: half of what is allowed]
    #[arg(long, value_name = "SIZE", value_parser = values::parse_bytes)]
    memory: Option<u64>,
    /// Where to spill [default: a temporary folder on disk]
    #[arg(long, value_name = "DIR")]
    spill_dir: Option<PathBuf>,
}

impl Resources {
    pub(crate) fn fill(self, request: &mut Request) {
        let Self { backend, method, adapter, threads, memory, spill_dir } = self;
        request.resources =
            bineval_model::request::Resources { backend, method, adapter, threads, memory, spill_dir };
    }
}

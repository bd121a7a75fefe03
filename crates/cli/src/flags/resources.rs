//! Where rows are counted, and with how much of the machine.

use std::path::PathBuf;

use bineval_model::request::values;
use bineval_model::{Backend, Method, Request};
use clap::Args;

use crate::choices::{BACKENDS, METHODS, one_of};

#[derive(Args)]
pub(crate) struct Resources {
    /// Where rows are counted
    #[arg(long, value_parser = one_of(BACKENDS), default_value = "cpu")]
    backend: Backend,
    /// exact, or binned in fixed memory [default: exact, but binned on a GPU]
    #[arg(long, hide_possible_values = true, value_parser = one_of(METHODS))]
    method: Option<Method>,
    /// The GPU: part of its name, or its number in `bineval bench`
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The most threads to use [default and limit: one for each core]
    #[arg(long, value_name = "N", value_parser = values::parse_small_count)]
    threads: Option<usize>,
    /// Spill to disk past this, such as 4G [default: half of what is allowed]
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

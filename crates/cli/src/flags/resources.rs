//! Where rows are counted, and with how much of the machine.

use std::path::PathBuf;

use bineval::Options;
use bytesize::ByteSize;
use clap::{Args, ValueEnum};

use super::with_each;
use crate::parse;

#[derive(Clone, Copy, ValueEnum)]
enum Backend {
    Cpu,
    Gpu,
}

#[derive(Clone, Copy, ValueEnum)]
enum Method {
    /// Every distinct score
    Exact,
    /// Fixed memory, with certain bounds on ROC AUC, average precision and log loss
    Binned,
}

#[derive(Args)]
#[command(next_help_heading = "Resources")]
pub(crate) struct Resources {
    /// Where rows are counted
    #[arg(long, value_enum, default_value = "cpu")]
    backend: Backend,
    /// How finely scores are told apart [default: exact on the CPU, binned on the GPU]
    #[arg(long, value_enum)]
    method: Option<Method>,
    /// The GPU to use: part of its name, or its number in `bineval bench` [default: a discrete one]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The most threads to use [default and limit: one for each core]
    #[arg(long, value_name = "N", value_parser = parse::small_count)]
    threads: Option<usize>,
    /// Past this much memory, such as 512M or 4G, spill to disk [default: half of what is allowed]
    #[arg(long, value_name = "SIZE")]
    memory: Option<ByteSize>,
    /// Where to spill [default: a temporary folder on disk]
    #[arg(long, value_name = "DIR")]
    spill_dir: Option<PathBuf>,
}

impl Resources {
    pub(crate) fn options(&self) -> Options {
        let options = Options::new().backend(match self.backend {
            Backend::Cpu => bineval::Backend::Cpu,
            Backend::Gpu => bineval::Backend::Gpu,
        });
        let method = self.method.map(|method| match method {
            Method::Exact => bineval::Method::Exact,
            Method::Binned => bineval::Method::Binned,
        });
        let options = with_each(options, method, Options::method);
        let options = with_each(options, &self.adapter, Options::adapter);
        let options = with_each(options, self.memory.map(|size| size.as_u64()), Options::memory);
        let options = with_each(options, &self.spill_dir, Options::spill_dir);
        with_each(options, self.threads, Options::threads)
    }
}

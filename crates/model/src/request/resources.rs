//! Where and how rows are counted, and with how much of the machine.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Options, values};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Resources {
    pub backend: Backend,
    pub method: Option<Method>,
    #[serde(deserialize_with = "values::optional")]
    pub adapter: Option<String>,
    #[serde(deserialize_with = "values::optional")]
    pub threads: Option<usize>,
    #[serde(deserialize_with = "values::bytes")]
    pub memory: Option<u64>,
    #[serde(deserialize_with = "values::path")]
    pub spill_dir: Option<PathBuf>,
}

/// Where rows are counted. Both backends give the same counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Backend {
    /// Every core, with the widest vector instructions that help.
    #[default]
    Cpu,
    /// A Vulkan, Metal or DX12 adapter (feature `gpu`). Its exact method takes only `f32` scores, and no
    /// weights or slices. Its binned method takes all of those.
    Gpu,
}

/// How finely scores are told apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// Every distinct score. This is the default on the CPU.
    Exact,
    /// Fixed memory, with exact confusion counts and [bounds](crate::Evaluation::bounds) on the
    /// main metrics. This is the default on the GPU.
    Binned,
}

impl Resources {
    pub fn chosen_method(&self) -> Method {
        self.method.unwrap_or(if self.backend == Backend::Gpu { Method::Binned } else { Method::Exact })
    }

    pub fn is_exact_cpu(&self) -> bool {
        self.backend == Backend::Cpu && self.chosen_method() == Method::Exact
    }
}

impl Options {
    /// Works on a pool of this many threads, instead of the current rayon pool. It has at most one for each core.
    pub fn threads(mut self, threads: usize) -> Self {
        self.resources.threads = Some(threads);
        self
    }

    /// Counts on this backend. If it cannot be used, that is an error: no other takes its place.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.resources.backend = backend;
        self
    }

    /// Counts by this method, instead of the backend's default.
    pub fn method(mut self, method: Method) -> Self {
        self.resources.method = Some(method);
        self
    }

    /// Picks a GPU by part of its name, or by its number in `bineval bench`. A discrete one is the default.
    pub fn adapter(mut self, adapter: impl Into<String>) -> Self {
        self.resources.adapter = Some(adapter.into());
        self
    }

    /// Keeps a call or an accumulator within this many bytes, by spilling to disk. The result stays exact.
    ///
    /// The default is half of what the machine, the process's control group or its address space allows.
    pub fn memory(mut self, bytes: u64) -> Self {
        self.resources.memory = Some(bytes);
        self
    }

    /// Spills to this folder, instead of a temporary one on disk. Nothing is ever left in it.
    pub fn spill_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.resources.spill_dir = Some(folder.into());
        self
    }
}

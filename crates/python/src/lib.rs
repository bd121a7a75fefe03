//! The native half of the Python package, `bineval._native`. `_native.pyi` declares its interface.

mod accumulator;
mod answer;
mod answerable;
mod buffer;
mod columns;
mod curves;
mod errors;
mod frames;
mod kept_report;
mod request;
mod scikit_learn;
mod source;
mod spark;
mod sweeps;
mod work;

use std::ffi::OsString;
use std::io::Write;

use bineval_model::{Metric, MetricTable};
use pyo3::prelude::*;

/// Counting and decoding free large buffers all the time, which glibc would serve with fresh pages.
#[cfg(target_os = "linux")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Runs the `bineval` command, and returns its exit status.
#[pyfunction]
fn command(py: Python, arguments: Vec<OsString>) -> u8 {
    let status = py.detach(|| bineval_cli::run(arguments));
    // Python's exit does not flush Rust's buffer.
    let _ = std::io::stdout().flush();
    status
}

#[pymodule(gil_used = true)]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add("METRICS", Vec::from_iter(Metric::ALL.iter().map(|metric| metric.name())))?;
    module.add("DEFAULT_REQUEST", request::default_as_json()?)?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_class::<accumulator::Accumulator>()?;
    module.add_class::<answer::Answer>()?;
    module.add_class::<columns::Column>()?;
    module.add_class::<scikit_learn::DecisionCounts>()?;
    module.add_class::<request::Request>()?;
    module.add_class::<spark::SparkJob>()?;
    module.add_class::<spark::SparkTask>()?;
    module.add_class::<sweeps::Goal>()?;
    module.add_class::<sweeps::Tracing>()?;
    module.add_class::<scikit_learn::ScoredRows>()
}

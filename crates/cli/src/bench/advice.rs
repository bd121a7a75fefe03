//! Which backend to pick, from the timings of all the shapes together.

use bineval_model::{Backend, Method};
use bineval_render::output::numbers;
use serde::Serialize;

use super::contenders::METHODS;
use super::timing::Timing;

/// Timings vary by about this much, and the CPU needs no driver.
const LEAST_GAIN: f64 = 1.1;

/// With fewer rows, what every run costs would pass for the cost of its rows.
pub(super) const LEAST_ROWS: usize = 10_000_000;

#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "lowercase")]
enum Source {
    Memory,
    Parquet,
}

#[derive(Serialize)]
pub(super) struct Advice {
    method: Method,
    source: Source,
    backend: Backend,
    /// The rows from which the GPU has repaid its set-up.
    from_rows: Option<f64>,
}

impl Advice {
    /// There is none without a GPU.
    pub(super) fn all(timings: &[Timing]) -> Vec<Self> {
        let cases = METHODS
            .into_iter()
            .flat_map(|method| [Source::Memory, Source::Parquet].map(|source| (method, source)));
        cases.filter_map(|(method, source)| Self::new(timings, method, source)).collect()
    }

    fn new(timings: &[Timing], method: Method, source: Source) -> Option<Self> {
        let of = |backend| {
            timings.iter().filter(move |timing| timing.backend == backend && timing.method == method)
        };
        let seconds_per_row = |backend| {
            let rate = |timing: &Timing| match source {
                Source::Memory => timing.rows_per_second,
                Source::Parquet => timing.parquet_rows_per_second,
            };
            of(backend).map(|timing| 1.0 / rate(timing)).sum::<f64>() / of(backend).count() as f64
        };
        let setup_seconds = of(Backend::Gpu).next()?.setup_seconds?;
        let from_rows = rows_to_repay(setup_seconds, [Backend::Cpu, Backend::Gpu].map(seconds_per_row));
        Some(Self {
            method,
            source,
            backend: if from_rows.is_some() { Backend::Gpu } else { Backend::Cpu },
            from_rows,
        })
    }

    pub(super) fn sentence(&self) -> String {
        let source = match self.source {
            Source::Memory => "rows in memory",
            Source::Parquet => "Parquet files",
        };
        let choice = match self.from_rows.and_then(|rows| numbers::whole((rows / 1e6).ceil())) {
            Some(millions) => {
                format!("the GPU from {} million rows, and the CPU below that", numbers::count(millions))
            }
            None => "the CPU".to_owned(),
        };
        format!("For the {} method on {source}, use {choice}.", format!("{:?}", self.method).to_lowercase())
    }
}

/// From the seconds that a row takes on each backend. It is `None` unless the GPU is clearly faster.
fn rows_to_repay(setup_seconds: f64, [cpu, gpu]: [f64; 2]) -> Option<f64> {
    (cpu > LEAST_GAIN * gpu).then(|| (setup_seconds / (cpu - gpu)).ceil())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_gpu_is_advised_where_it_is_faster_and_once_its_set_up_is_repaid() {
        let timing = |backend, rows_per_second, parquet_rows_per_second| Timing {
            shape: String::new(),
            backend,
            method: Method::Exact,
            rows_per_second,
            parquet_rows_per_second,
            kernel_rows_per_second: None,
            setup_seconds: Some(3.0),
            host_share: None,
            bus_share: None,
            kernel_share: None,
            device_share: None,
            roc_auc: None,
            roc_auc_half_width: None,
        };
        let timings = [timing(Backend::Cpu, 2.1e6, 1e6), timing(Backend::Gpu, 8e6, 1.05e6)];
        assert!(Advice::all(&timings[..1]).is_empty());
        let expected = [
            "For the exact method on rows in memory, use the GPU from 9 million rows, and the CPU below that.",
            "For the exact method on Parquet files, use the CPU.",
        ];
        assert_eq!(Vec::from_iter(Advice::all(&timings).iter().map(Advice::sentence)), expected);
    }
}

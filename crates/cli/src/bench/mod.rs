//! `bineval bench`: checks each backend and method on generated rows, then times it.

mod check;
mod contenders;
mod results;

use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use bineval_core::Batch;
use bineval_gpu::{Adapter, Device, Probe, Tuning};
use bineval_model::request::values;
use bineval_model::{Method, Metric};
use bineval_render::output::Format;
use bineval_synthetic::{Dtype, Shape, plain_read};
use clap::Args;

use self::contenders::Contender;
use self::results::{AdapterEntry, Ceilings, Results, Timing};
use crate::choices::{FORMATS, SHAPES, one_of};
use crate::printing;

const EXAMPLES: &str = "Examples:
  bineval bench
  bineval bench --rows 1e9 --shape ctr --repeats 1 --format json";

/// A float32 score and one bit of label.
const UPLOADED_BYTES_PER_ROW: f64 = 4.125;

/// Check, then time, each backend of this machine on generated rows in memory
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Bench {
    /// The rows of each shape, which take 5 bytes each
    #[arg(long, value_name = "N", default_value = "5e7", value_parser = values::parse_small_count)]
    rows: usize,
    /// Only this shape; repeats [default: all]
    #[arg(long, value_parser = one_of(SHAPES))]
    shape: Vec<Shape>,
    /// Each figure is the best of this many timed runs
    #[arg(long, value_name = "N", default_value = "3", value_parser = clap::value_parser!(u32).range(1..))]
    repeats: u32,
    /// The GPU to use: part of its name, or its number [default: a discrete one]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    #[arg(long, value_parser = one_of(FORMATS), default_value = "table")]
    format: Format,
}

impl Bench {
    pub(crate) fn run(&self) -> Result<()> {
        ensure!(self.rows > 0, "--rows must be at least 1");
        let has_room =
            self.rows.checked_mul(8).is_some_and(|bytes| Vec::<u8>::new().try_reserve(bytes).is_ok());
        ensure!(has_room, "there is not enough memory for --rows {}", self.rows);
        let adapters: Vec<_> = bineval_gpu::adapters().iter().map(AdapterEntry::new).collect();
        let open = || {
            Device::open(
                Adapter::choose(self.adapter.as_deref())?,
                Tuning { is_timed: true, ..Tuning::default() },
            )
        };
        let device = (!adapters.is_empty() || self.adapter.is_some()).then(open).transpose()?;

        let shapes = if self.shape.is_empty() { &Shape::ALL[..] } else { &self.shape };
        let mut ceilings = Ceilings::default();
        let mut runs = Vec::new();
        for (index, &shape) in shapes.iter().enumerate() {
            let sample = shape.sample(self.rows, 0, Dtype::F32);
            if index == 0 {
                ceilings = self.ceilings(sample.batch(), device.as_ref())?;
            }
            runs.extend(self.measure(shape, sample.batch(), device.as_ref())?);
        }
        let adapter = device.map(|device| AdapterEntry::new(&device.adapter));
        printing::print(&Results::new(self.rows, adapters, adapter, ceilings, runs), self.format, 1)
    }

    fn measure(&self, shape: Shape, batch: Batch, device: Option<&Arc<Device>>) -> Result<Vec<Timing>> {
        let contenders = Contender::all(device);
        let (exact, _) = contenders[0].evaluate(batch)?;
        let measure = |contender: &Contender| {
            let mut last = None;
            let (whole, kernel) = self.best_rates(
                contender.device.as_deref(),
                || Ok(contender.evaluate(batch)?),
                |outcome| {
                    check::agrees(&last.insert(outcome).0, &exact, contender.method).with_context(|| {
                        format!("{} is wrong on the shape {}", contender.name(), shape.name())
                    })
                },
            )?;
            let (evaluation, device_rows) = last.context("--repeats must be at least 1")?;
            let bounds = evaluation.bounds(Metric::RocAuc);
            Ok(Timing {
                shape: shape.name(),
                backend: contender.backend(),
                method: contender.method,
                rows_per_second: whole,
                kernel_rows_per_second: kernel.filter(|_| device_rows > 0),
                device_share: contender.device.as_ref().map(|_| device_rows as f64 / self.rows as f64),
                roc_auc: evaluation.metric(Metric::RocAuc),
                roc_auc_half_width: bounds
                    .filter(|_| contender.method == Method::Binned)
                    .map(|bounds| (bounds.high - bounds.low) / 2.0),
            })
        };
        contenders.iter().map(measure).collect()
    }

    fn ceilings(&self, batch: Batch, device: Option<&Arc<Device>>) -> Result<Ceilings> {
        let read = || {
            std::hint::black_box(plain_read(batch));
            Ok(())
        };
        let mut ceilings = Ceilings { host_read: self.best_rates(None, read, Ok)?.0, ..Ceilings::default() };
        let Some(device) = device else { return Ok(ceilings) };
        let probe = |reads| {
            self.best_rates(
                Some(device),
                || {
                    let mut probe = Probe::new(device.clone(), reads)?;
                    bineval_cpu::for_each_stripe(batch, |stripe| probe.send(stripe))?;
                    Ok(probe.flush()?)
                },
                Ok,
            )
        };
        ceilings.plain_upload = Some(device.plain_upload_rate()? / UPLOADED_BYTES_PER_ROW);
        ceilings.upload = Some(probe(false)?.0);
        ceilings.device_read = probe(true)?.1;
        Ok(ceilings)
    }

    /// Rows a second for the whole of `work`, and for its kernels alone where they can be timed.
    /// Each result goes to `check` off the clock.
    fn best_rates<T>(
        &self,
        device: Option<&Device>,
        work: impl Fn() -> Result<T>,
        mut check: impl FnMut(T) -> Result<()>,
    ) -> Result<(f64, Option<f64>)> {
        let kernel_seconds = || device.map_or(Ok(None), Device::take_kernel_seconds);
        kernel_seconds()?;
        let mut whole = f64::INFINITY;
        let mut kernel = None::<f64>;
        for _ in 0..self.repeats {
            let start = Instant::now();
            let result = work()?;
            whole = whole.min(start.elapsed().as_secs_f64());
            check(result)?;
            kernel =
                kernel_seconds()?.into_iter().chain(kernel).filter(|&seconds| seconds > 0.0).reduce(f64::min);
        }
        Ok((self.rows as f64 / whole, kernel.map(|seconds| self.rows as f64 / seconds)))
    }
}

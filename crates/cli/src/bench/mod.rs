//! `bineval bench`: checks each backend and method on generated rows, then times it.

mod advice;
mod ceilings;
mod check;
mod contenders;
mod results;
mod stopwatch;
mod timing;

use std::io::BufWriter;
use std::sync::Arc;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use bineval_core::Batch;
use bineval_gpu::{Adapter, Device, Tuning};
use bineval_loader::ParquetWriter;
use bineval_model::request::values;
use bineval_model::{Evaluation, Method};
use bineval_render::output::Format;
use bineval_synthetic::{BLOCK_ROWS, Dtype, Shape};
use clap::Args;

use self::ceilings::Ceilings;
use self::contenders::{Contender, METHODS};
use self::results::{AdapterEntry, BenchResults};
use self::stopwatch::Stopwatch;
use self::timing::Timing;
use crate::choices::{FORMATS, SHAPES, one_of};
use crate::printing;

const EXAMPLES: &str = "Examples:
  bineval bench
  bineval bench --rows 1e9 --shape ctr --repeats 1 --format json";

/// Enough to fill every slot of staging, and few enough that the noise of a run is small beside the set-up.
const SETUP_ROWS: usize = 1 << 24;

/// Check and time each backend of this machine on generated rows, and say which to use
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Bench {
    /// The rows of each shape, which take 5 bytes each in memory and about 4 in a temporary file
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
        let start = Instant::now();
        let adapters: Vec<_> = bineval_gpu::adapters().iter().map(AdapterEntry::new).collect();
        let driver_seconds = start.elapsed().as_secs_f64();
        let has_gpu = !adapters.is_empty() || self.adapter.is_some();
        let device = has_gpu.then(|| self.open_device()).transpose()?;

        let shapes = if self.shape.is_empty() { &Shape::ALL[..] } else { &self.shape };
        let mut ceilings = Ceilings::default();
        let mut setups = Vec::new();
        let mut timings = Vec::new();
        for (index, &shape) in shapes.iter().enumerate() {
            let sample = shape.sample(self.rows, 0, Dtype::F32);
            if index == 0 {
                for method in METHODS.into_iter().filter(|_| has_gpu) {
                    setups.push((method, driver_seconds + self.setup_seconds(method, sample.batch())?));
                }
                ceilings = Ceilings::measure(&sample, device.as_ref(), self.stopwatch())?;
            }
            timings.extend(self.measure(shape, sample.batch(), device.as_ref(), &ceilings, &setups)?);
        }
        let adapter = device.map(|device| AdapterEntry::new(&device.adapter));
        printing::print(&BenchResults::new(self.rows, adapters, adapter, ceilings, timings), self.format, 1)
    }

    fn stopwatch(&self) -> Stopwatch {
        Stopwatch { repeats: self.repeats }
    }

    fn open_device(&self) -> Result<Arc<Device>> {
        let tuning = Tuning { times_kernels: true, ..Tuning::default() };
        Ok(Device::open(Adapter::choose(self.adapter.as_deref())?, tuning)?)
    }

    /// Opening a device of its own, and what a first run on that takes beyond a second.
    fn setup_seconds(&self, method: Method, batch: Batch) -> Result<f64> {
        let batch = batch.slice(0..self.rows.min(SETUP_ROWS));
        let start = Instant::now();
        let contender = Contender { device: Some(self.open_device()?), method };
        contender.evaluate(batch)?;
        let first = start.elapsed();
        contender.evaluate(batch)?;
        Ok(first.saturating_sub(start.elapsed() - first).as_secs_f64())
    }

    fn measure(
        &self,
        shape: Shape,
        batch: Batch,
        device: Option<&Arc<Device>>,
        ceilings: &Ceilings,
        setups: &[(Method, f64)],
    ) -> Result<Vec<Timing>> {
        let file = tempfile::NamedTempFile::new()
            .and_then(|file| {
                ParquetWriter::write_all(BufWriter::new(file.as_file()), batch, BLOCK_ROWS).map(|()| file)
            })
            .context("cannot write a temporary Parquet file: set TMPDIR to a folder with room for it")?;
        let contenders = Contender::all(device);
        let exact = contenders[0].evaluate(batch)?;
        let measure = |contender: &Contender| {
            let check = |found: &Evaluation| {
                check::agrees(found, &exact, contender.method)
                    .with_context(|| format!("{} is wrong on the shape {}", contender.name(), shape.name()))
            };
            let device = contender.device.as_deref();
            let in_memory = self.stopwatch().fastest(device, || Ok(contender.evaluate(batch)?), check)?;
            let from_file =
                self.stopwatch().fastest(device, || Ok(contender.evaluate_file(file.path())?), check)?;
            let setup = setups.iter().find(|(method, _)| device.is_some() && *method == contender.method);
            let setup_seconds = setup.map(|&(_, seconds)| seconds);
            Ok(Timing::new(shape, contender, setup_seconds, &in_memory, from_file.seconds, ceilings))
        };
        contenders.iter().map(measure).collect()
    }
}

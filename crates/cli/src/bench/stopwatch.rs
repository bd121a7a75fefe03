//! The fastest of a few runs, with what the device did in it.

use std::time::Instant;

use anyhow::{Context, Result};
use bineval_gpu::{Activity, Device};

#[derive(Clone, Copy)]
pub(super) struct Stopwatch {
    pub(super) repeats: u32,
}

pub(super) struct TimedRun<T> {
    pub(super) result: T,
    pub(super) seconds: f64,
    pub(super) end: Instant,
    pub(super) activity: Option<Activity>,
}

impl Stopwatch {
    /// Each result goes to `check` off the clock. On a device, a first run makes pipelines and buffers, and is not timed.
    pub(super) fn fastest<T>(
        self,
        device: Option<&Device>,
        work: impl Fn() -> Result<T>,
        check: impl Fn(&T) -> Result<()>,
    ) -> Result<TimedRun<T>> {
        let run = || {
            let start = Instant::now();
            let result = work()?;
            let end = Instant::now();
            check(&result)?;
            let activity = device.map(Device::take_activity).transpose()?;
            anyhow::Ok(TimedRun { result, seconds: (end - start).as_secs_f64(), end, activity })
        };
        if device.is_some() {
            run()?;
        }
        let runs = (0..self.repeats).map(|_| run()).collect::<Result<Vec<_>>>()?;
        runs.into_iter()
            .min_by(|a, b| a.seconds.total_cmp(&b.seconds))
            .context("--repeats must be at least 1")
    }
}

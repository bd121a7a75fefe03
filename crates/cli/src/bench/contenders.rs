//! What is timed: each backend and method, from rows in memory to a full report.

use std::sync::Arc;

use anyhow::Result;
use bineval::{Backend, Evaluation, Method};
use bineval_core::spill::Budget;
use bineval_core::{Batch, Scores, Settings};
use bineval_cpu::{Counter, Isa, for_each_stripe};
use bineval_gpu::{Device, PageCounter};

/// These call the backends themselves, to share one timed device and to learn its share of the rows.
pub struct Contender {
    pub(super) device: Option<Arc<Device>>,
    pub(super) method: Method,
}

pub struct Outcome {
    pub evaluation: Evaluation,
    pub(super) device_rows: u64,
}

impl Contender {
    /// The first is the CPU's exact method, which the others are checked against.
    pub fn all(device: Option<&Arc<Device>>) -> Vec<Self> {
        let devices = [None].into_iter().chain(device.cloned().map(Some));
        devices
            .flat_map(|device| {
                [Method::Exact, Method::Binned].map(|method| Self { device: device.clone(), method })
            })
            .collect()
    }

    pub(super) fn backend(&self) -> Backend {
        if self.device.is_some() { Backend::Gpu } else { Backend::Cpu }
    }

    pub fn name(&self) -> String {
        format!("{:?} {:?}", self.backend(), self.method).to_lowercase()
    }

    pub fn evaluate(&self, batch: Batch, settings: &Settings) -> Result<Outcome> {
        let Some(device) = self.device.clone() else {
            let options = settings
                .thresholds
                .iter()
                .copied()
                .fold(bineval::Options::new(), bineval::Options::threshold);
            let options = options.method(self.method);
            let evaluation = match batch.scores {
                Scores::F32(scores) => bineval::evaluate(batch.labels, scores, &options)?,
                Scores::F64(scores) => bineval::evaluate(batch.labels, scores, &options)?,
            };
            return Ok(Outcome { evaluation, device_rows: 0 });
        };
        bineval_cpu::validate(batch, Isa::best())?;
        if self.method == Method::Binned {
            let mut binner = bineval_gpu::Binner::new(device, settings)?;
            for_each_stripe(batch, |stripe| binner.count(stripe))?;
            let evaluation = binner.histogram()?.evaluate("score", settings)?;
            return Ok(Outcome { device_rows: evaluation.rows, evaluation });
        }
        let (mut pages, mut host) = (
            PageCounter::new(device, Budget::unlimited())?,
            Counter::new(false, Budget::unlimited(), Isa::best()),
        );
        for_each_stripe(batch, |stripe| pages.count(stripe, |rare| host.count(rare)))?;
        let counted = pages.take_tally()?;
        let device_rows = counted.row_counts().rows();
        host.tally().absorb(counted)?;
        Ok(Outcome {
            evaluation: bineval_cpu::evaluate(host.tally(), "score", settings, Isa::best())?,
            device_rows,
        })
    }
}

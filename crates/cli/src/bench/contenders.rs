//! What is timed: each backend and method, from rows in memory to a full report, as `bineval::evaluate` runs it.

use std::sync::Arc;

use bineval_core::Batch;
use bineval_engine::{RunContext, arrays};
use bineval_gpu::Device;
use bineval_model::{Backend, Error, Evaluation, Interface, Method, Options, Request};

pub(super) struct Contender {
    /// It is opened once, off the clock.
    pub(super) device: Option<Arc<Device>>,
    pub(super) method: Method,
}

impl Contender {
    /// The first is the CPU's exact method, which the others are checked against.
    pub(super) fn all(device: Option<&Arc<Device>>) -> Vec<Self> {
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

    pub(super) fn name(&self) -> String {
        format!("{:?} {:?}", self.backend(), self.method).to_lowercase()
    }

    /// With the number of rows that the device counted.
    pub(super) fn evaluate(&self, batch: Batch) -> Result<(Evaluation, u64), Error> {
        let options = Options::new().threshold(0.1).backend(self.backend()).method(self.method);
        let context = RunContext { device: self.device.clone(), ..RunContext::default() };
        let counted_rows = || self.device.as_deref().map_or(0, Device::take_counted_rows);
        // Those of earlier work.
        counted_rows();
        let evaluation = arrays::evaluate(batch, Request::of_options(&options), &context)?;
        Ok((evaluation.worded_for(Interface::Shell), counted_rows()))
    }
}

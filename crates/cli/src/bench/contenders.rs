//! What is timed: each backend and method, to a full report, by the code that users run.

use std::path::Path;
use std::sync::Arc;

use bineval_core::Batch;
use bineval_engine::inputs::{self, Input};
use bineval_engine::{RunContext, arrays};
use bineval_gpu::Device;
use bineval_model::{Backend, Error, Evaluation, Interface, Method, Options, Request};

pub(super) const METHODS: [Method; 2] = [Method::Exact, Method::Binned];

pub(super) struct Contender {
    pub(super) device: Option<Arc<Device>>,
    pub(super) method: Method,
}

impl Contender {
    /// The first is the CPU's exact method, which the others are checked against.
    pub(super) fn all(device: Option<&Arc<Device>>) -> Vec<Self> {
        let devices = [None].into_iter().chain(device.cloned().map(Some));
        devices.flat_map(|device| METHODS.map(|method| Self { device: device.clone(), method })).collect()
    }

    pub(super) fn backend(&self) -> Backend {
        if self.device.is_some() { Backend::Gpu } else { Backend::Cpu }
    }

    pub(super) fn name(&self) -> String {
        format!("{:?} {:?}", self.backend(), self.method).to_lowercase()
    }

    pub(super) fn evaluate(&self, batch: Batch) -> Result<Evaluation, Error> {
        Ok(arrays::evaluate(batch, self.request(), &self.context())?.worded_for(Interface::Shell))
    }

    pub(super) fn evaluate_file(&self, path: &Path) -> Result<Evaluation, Error> {
        let mut request = self.request();
        request.columns.label = Some("label".to_owned());
        request.columns.scores = vec!["score".to_owned()];
        let report = inputs::evaluate(&Input::Paths(vec![path.to_owned()]), request, &self.context())?;
        Ok(report.worded_for(Interface::Shell).results.swap_remove(0))
    }

    fn request(&self) -> Request {
        Request::of_options(&Options::new().threshold(0.1).backend(self.backend()).method(self.method))
    }

    fn context(&self) -> RunContext {
        RunContext { device: self.device.clone(), ..RunContext::default() }
    }
}

//! The threads and the device that options ask for.

#[cfg(feature = "gpu")]
use std::sync::Arc;

#[cfg(feature = "gpu")]
use bineval_gpu::{Adapter, Device, Tuning};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::{Backend, Error, Options};

const MAX_THREADS: usize = 4096;

pub(crate) struct Resources {
    pool: Option<ThreadPool>,
    #[cfg(feature = "gpu")]
    pub(crate) device: Option<Arc<Device>>,
}

impl Resources {
    /// Checks the options too, so that a mistake is reported before any rows are read.
    pub(crate) fn new(options: &Options) -> Result<Self, Error> {
        options.settings.validate().map_err(Error::new)?;
        let wants_gpu = options.backend == Backend::Gpu;
        if wants_gpu && !cfg!(feature = "gpu") {
            return Err(Error::new("this build has no GPU backend: turn on the crate's `gpu` feature"));
        }
        if !wants_gpu && options.adapter.is_some() {
            return Err(Error::new("--adapter needs --backend gpu"));
        }
        let build = |threads| match threads {
            1..=MAX_THREADS => ThreadPoolBuilder::new().num_threads(threads).build().map_err(Error::new),
            _ => Err(Error::new(format!("threads is {threads}: it must be from 1 to {MAX_THREADS}"))),
        };
        #[cfg(feature = "gpu")]
        let open = || Device::open(Adapter::choose(options.adapter.as_deref())?, Tuning::default());
        Ok(Self {
            pool: options.threads.map(build).transpose()?,
            #[cfg(feature = "gpu")]
            device: wants_gpu.then(open).transpose().map_err(Error::new)?,
        })
    }

    pub(crate) fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match &self.pool {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }

    /// The name of the GPU in use, and whether it is software.
    #[cfg(feature = "loader")]
    pub(crate) fn adapter(&self) -> Option<(&str, bool)> {
        #[cfg(feature = "gpu")]
        if let Some(device) = &self.device {
            return Some((&device.adapter.name, device.adapter.is_software));
        }
        None
    }
}

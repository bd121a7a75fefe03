//! What to compute, and with what resources.

use std::sync::Arc;

use bineval_core::Settings;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::Error;

/// What to compute. A value out of range is an error from the call that the options are given to.
///
/// ```
/// let options = bineval::Options::new().threshold(0.2).threshold(0.5).beta(2.0);
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct Options {
    pub(crate) settings: Settings,
    threads: Option<usize>,
}

impl Options {
    /// Probabilities, a threshold of 0.5, and every core.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a threshold, on the score's own scale. With none, 0.5 is used, or 0 for logits.
    ///
    /// When all scores are `f32`, it is rounded to `f32` before they are compared with it.
    pub fn threshold(mut self, threshold: f64) -> Self {
        self.settings.thresholds.push(threshold);
        self
    }

    /// Adds F-beta to each point.
    pub fn beta(mut self, beta: f64) -> Self {
        self.settings.beta = Some(beta);
        self
    }

    /// Adds the partial AUC up to this false positive rate.
    pub fn max_fpr(mut self, max_fpr: f64) -> Self {
        self.settings.max_fpr = Some(max_fpr);
        self
    }

    /// Log loss clips probabilities to `[eps, 1 - eps]`. The default is 2^-52.
    pub fn eps(mut self, eps: f64) -> Self {
        self.settings.eps = eps;
        self
    }

    /// Whether scores are logits, not probabilities.
    pub fn logits(mut self, logits: bool) -> Self {
        self.settings.logits = logits;
        self
    }

    /// Works on a pool of this many threads, instead of the current rayon pool.
    pub fn threads(mut self, threads: usize) -> Self {
        self.threads = Some(threads);
        self
    }

    /// Checks the options, so that a mistake is reported before any rows are read.
    pub(crate) fn start(&self) -> Result<Workers, Error> {
        self.settings.validate().map_err(Error::new)?;
        let build = |threads| match threads {
            1..=MAX_THREADS => {
                ThreadPoolBuilder::new().num_threads(threads).build().map(Arc::new).map_err(Error::new)
            }
            _ => Err(Error::new(format!("threads is {threads}: it must be from 1 to {MAX_THREADS}"))),
        };
        self.threads.map(build).transpose().map(Workers)
    }
}

const MAX_THREADS: usize = 4096;

#[derive(Clone)]
pub(crate) struct Workers(Option<Arc<ThreadPool>>);

impl Workers {
    pub(crate) fn run<R: Send>(&self, work: impl FnOnce() -> R + Send) -> R {
        match &self.0 {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

//! One score column's counts, by whichever backend and method the options name.

use bineval_core::binned::Histogram;
use bineval_core::tally::Tally;
use bineval_core::{Batch, Settings};
use bineval_cpu::{Binner, Counter, Isa};

use crate::resources::Resources;
use crate::{Error, Evaluation, Method, Options};

pub(crate) enum Engine {
    Exact(Counter),
    Binned(Binner),
    /// The counter takes the rows of rare pages.
    #[cfg(feature = "gpu")]
    GpuExact(Box<bineval_gpu::PageCounter>, Counter),
    #[cfg(feature = "gpu")]
    GpuBinned(Box<bineval_gpu::Binner>),
}

enum Counts<'a> {
    Exact(&'a mut Tally),
    Binned(&'a mut Histogram),
}

impl Engine {
    #[cfg_attr(not(feature = "gpu"), expect(unused_variables))]
    pub(crate) fn new(options: &Options, resources: &Resources, weighted: bool) -> Result<Self, Error> {
        let counter = || Counter::new(weighted, Isa::best());
        #[cfg(feature = "gpu")]
        if let Some(device) = resources.device.clone() {
            let engine = match options.chosen_method() {
                _ if weighted => Err(bineval_gpu::Error::Weights),
                Method::Exact => {
                    bineval_gpu::PageCounter::new(device).map(|pages| Self::GpuExact(pages.into(), counter()))
                }
                Method::Binned => bineval_gpu::Binner::new(device, &options.settings)
                    .map(|binner| Self::GpuBinned(binner.into())),
            };
            return engine.map_err(Error::new);
        }
        Ok(match options.chosen_method() {
            Method::Exact => Self::Exact(counter()),
            Method::Binned => Self::Binned(Binner::new(&options.settings, weighted, Isa::best())),
        })
    }

    /// Takes a valid batch, from any thread.
    pub(crate) fn count(&self, batch: Batch) -> Result<(), Error> {
        match self {
            Self::Exact(counter) => counter.count(batch),
            Self::Binned(binner) => binner.count(batch),
            #[cfg(feature = "gpu")]
            Self::GpuExact(pages, counter) => {
                pages.count(batch, |rare| counter.count(rare)).map_err(Error::new)?
            }
            #[cfg(feature = "gpu")]
            Self::GpuBinned(binner) => binner.count(batch).map_err(Error::new)?,
        }
        Ok(())
    }

    pub(crate) fn merge(&mut self, other: &mut Self) -> Result<(), Error> {
        match (self.settle()?, other.settle()?) {
            (Counts::Exact(ours), Counts::Exact(theirs)) => ours.merge(theirs).map_err(Error::new),
            (Counts::Binned(ours), Counts::Binned(theirs)) => ours.merge(theirs).map_err(Error::new),
            _ => Err(Error::new("counts by the exact and the binned method cannot be merged")),
        }
    }

    pub(crate) fn evaluate(&mut self, score: &str, settings: &Settings) -> Result<Evaluation, Error> {
        let evaluation = match self.settle()? {
            Counts::Exact(tally) => bineval_cpu::evaluate(tally, score, settings, Isa::best()),
            Counts::Binned(histogram) => histogram.evaluate(score, settings),
        };
        evaluation.map_err(Error::new)
    }

    /// Gathers the rows that are still in buffers or on the device.
    fn settle(&mut self) -> Result<Counts<'_>, Error> {
        Ok(match self {
            Self::Exact(counter) => Counts::Exact(counter.tally()),
            Self::Binned(binner) => Counts::Binned(binner.histogram()),
            #[cfg(feature = "gpu")]
            Self::GpuExact(pages, counter) => {
                let tally = counter.tally();
                tally.absorb(pages.take_tally().map_err(Error::new)?).map_err(Error::new)?;
                Counts::Exact(tally)
            }
            #[cfg(feature = "gpu")]
            Self::GpuBinned(binner) => Counts::Binned(binner.histogram().map_err(Error::new)?),
        })
    }
}

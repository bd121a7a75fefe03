//! One score column's counts, by whichever backend and method the options name.

use std::io::{Read, Write};

use bineval_core::binned::Histogram;
use bineval_core::spill::Budget;
use bineval_core::state::{Reader, Writer};
use bineval_core::tally::Tally;
use bineval_core::{Batch, RowCounts, Slice};
use bineval_cpu::{Binner, Counter, Evaluator, Isa};

use crate::counted::Counted;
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
    pub(crate) fn new(
        options: &Options,
        resources: &Resources,
        budget: Budget,
        weighted: bool,
    ) -> Result<Self, Error> {
        #[cfg(feature = "gpu")]
        if let Some(device) = resources.device.clone() {
            let half = budget.with_bytes(budget.bytes / 2);
            let engine = match options.chosen_method() {
                _ if weighted => Err(bineval_gpu::Error::Weights),
                Method::Exact => bineval_gpu::PageCounter::new(device, half.clone())
                    .map(|pages| Self::GpuExact(pages.into(), Counter::new(false, half, Isa::best()))),
                Method::Binned => bineval_gpu::Binner::new(device, &options.settings)
                    .map(|binner| Self::GpuBinned(binner.into())),
            };
            return engine.map_err(Error::new);
        }
        Ok(match options.chosen_method() {
            Method::Exact => Self::Exact(Counter::new(weighted, budget, Isa::best())),
            Method::Binned => Self::Binned(Binner::new(&options.settings, weighted, Isa::best())),
        })
    }

    /// Takes a valid batch, from any thread.
    pub(crate) fn count(&self, batch: Batch) -> Result<(), Error> {
        match self {
            Self::Exact(counter) => counter.count(batch).map_err(Error::new)?,
            Self::Binned(binner) => _ = binner.count(batch),
            #[cfg(feature = "gpu")]
            Self::GpuExact(pages, counter) => {
                pages.count(batch, |rare| counter.count(rare)).map_err(Error::new)?
            }
            #[cfg(feature = "gpu")]
            Self::GpuBinned(binner) => binner.count(batch).map_err(Error::new)?,
        }
        Ok(())
    }

    /// Takes a stripe that may be invalid. After an error the counts are useless.
    pub(crate) fn check_and_count(&self, stripe: Batch, isa: Isa) -> Result<(), Error> {
        let check = || bineval_cpu::check_stripe(stripe, 0, isa).map_err(Error::new);
        match self {
            // Finding bins shows most scores to be numbers, which saves a tenth of the time.
            Self::Binned(binner) if stripe.weights.is_none() => {
                if binner.count(stripe) {
                    Ok(())
                } else {
                    check()
                }
            }
            _ => check().and_then(|()| self.count(stripe)),
        }
    }

    /// Adds the next section of a state that was made by the same method, from any thread.
    pub(crate) fn load(
        &self,
        reader: &mut Reader<impl Read>,
        score: &str,
        resources: &Resources,
    ) -> Result<RowCounts, Error> {
        let row_counts = reader.start_section(score).map_err(Error::new)?;
        let pool = resources.pool.as_ref();
        let loaded = match self {
            Self::Exact(counter) => {
                bineval_cpu::load_section(reader, row_counts, counter.shared_tally(), pool)
            }
            Self::Binned(binner) => reader.histogram(row_counts).and_then(|histogram| binner.add(&histogram)),
            #[cfg(feature = "gpu")]
            Self::GpuExact(_, counter) => {
                bineval_cpu::load_section(reader, row_counts, counter.shared_tally(), pool)
            }
            #[cfg(feature = "gpu")]
            Self::GpuBinned(binner) => {
                reader.histogram(row_counts).and_then(|histogram| binner.add(&histogram))
            }
        };
        loaded.map(|()| row_counts).map_err(Error::new)
    }

    pub(crate) fn save(
        &mut self,
        writer: &mut Writer<impl Write>,
        score: &str,
        resources: &Resources,
    ) -> Result<(), Error> {
        let saved = match resources.run(|| self.counts())? {
            Counts::Exact(tally) => writer
                .start_section(score, &Slice::default(), tally.row_counts())
                .and_then(|()| bineval_cpu::save_section(writer, &tally.view(), resources.pool.as_ref())),
            Counts::Binned(histogram) => writer
                .start_section(score, &Slice::default(), histogram.row_counts())
                .and_then(|()| writer.write_histogram(histogram)),
        };
        saved.map_err(Error::new)
    }

    pub(crate) fn merge(&mut self, other: &mut Self) -> Result<(), Error> {
        match (self.counts()?, other.counts()?) {
            (Counts::Exact(ours), Counts::Exact(theirs)) => ours.merge(theirs).map_err(Error::new),
            (Counts::Binned(ours), Counts::Binned(theirs)) => ours.merge(theirs).map_err(Error::new),
            _ => Err(Error::new("counts by the exact and the binned method cannot be merged")),
        }
    }

    pub(crate) fn with_counts<R>(
        &mut self,
        work: impl FnOnce(Counted) -> Result<R, bineval_core::Error>,
    ) -> Result<R, Error> {
        let outcome = match self.counts()? {
            Counts::Exact(tally) => work(Counted::Exact(&tally.view())),
            Counts::Binned(histogram) => work(Counted::Binned(histogram)),
        };
        outcome.map_err(Error::new)
    }

    pub(crate) fn evaluate(&mut self, score: &str, options: &Options) -> Result<Evaluation, Error> {
        let evaluator = Evaluator::new(&options.settings, Isa::best());
        self.with_counts(|counted| counted.evaluate(&evaluator, score, options, options.plots))
    }

    #[cfg(feature = "loader")]
    pub(crate) fn row_counts(&mut self) -> Result<RowCounts, Error> {
        Ok(match self.counts()? {
            Counts::Exact(tally) => tally.row_counts(),
            Counts::Binned(histogram) => histogram.row_counts(),
        })
    }

    pub(crate) fn flush(&mut self) -> Result<(), Error> {
        self.counts().map(drop)
    }

    /// Gathers the rows that are still in buffers or on the device.
    fn counts(&mut self) -> Result<Counts<'_>, Error> {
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

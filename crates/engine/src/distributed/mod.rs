//! One exact evaluation, divided among the processes of a cluster.
//!
//! The caller moves opaque messages between these steps, and knows nothing of metrics:
//!
//! 1. Each mapper counts its rows into parcels and a summary: [`ClusterJob::count_task`], [`ClusterJob::count_stream`].
//! 2. The summaries merge, and the driver cuts the scores between reducers: [`ClusterJob::merge`], [`ClusterJob::cuts`].
//! 3. Parcels are routed and shuffled, and each reducer adds up its own: [`Router`], [`totals`].
//! 4. The driver lays out what weight lies above each reducer: [`ClusterJob::layout`].
//! 5. Each reducer folds the same parcels into a partial for each section: [`ClusterJob::fold`].
//! 6. The driver combines the partials: [`ClusterJob::report`].
//!
//! A cluster may compute a mapper again at any time, and get other rows. So the totals must add up to the
//! summary's checksum, and what is folded must agree with the totals. A report is thus of exactly the rows
//! that were summarized, each once; otherwise steps 4 and 6 give `None`, and the caller starts again.

mod count;
mod driver;
mod layout;
mod reduce;
mod summary;

use std::path::PathBuf;

use bineval_core::distributed::{Cuts, decode, encode};
use bineval_model::parameter::{LABEL, SCORE};
use bineval_model::{Error, Request};

pub use self::count::MapperOutput;
pub use self::reduce::totals;
use crate::aggregator::Setup;
use crate::capabilities::Purpose;
use crate::job::Job;
use crate::{RunContext, inputs, usage_error};

pub type Message = Vec<u8>;

/// Every process makes the same one, apart from its threads, memory and spill folder.
pub struct ClusterJob {
    job: Job,
    /// The driver's inputs. A table has none, and a mapper is told its files by its task.
    paths: Vec<PathBuf>,
}

impl ClusterJob {
    pub fn new(request: Request, paths: Vec<PathBuf>) -> Result<Self, Error> {
        let job = inputs::check(request, Purpose::MetricsOnSpark)?;
        if !job.request.columns.are_named() {
            return Err(usage_error(format!("name the columns to use with {LABEL} and {SCORE}")));
        }
        Ok(Self { job, paths })
    }

    fn setup(&self) -> Result<Setup, Error> {
        Setup::new(self.job.clone(), &RunContext::default())
    }
}

pub struct Router(Cuts);

impl Router {
    pub fn new(cuts: &[u8]) -> Result<Self, Error> {
        read(cuts).map(Self)
    }

    /// Divides a parcel into one for each reducer that it has scores for.
    pub fn route(&self, parcel: &[u8]) -> Result<Vec<(usize, Message)>, Error> {
        self.0.route(parcel).map(Vec::from_iter).map_err(Error::from)
    }
}

fn read<T: serde::de::DeserializeOwned>(message: &[u8]) -> Result<T, Error> {
    decode(message).map_err(Error::from)
}

fn write(message: &impl serde::Serialize) -> Result<Message, Error> {
    encode(message).map_err(Error::from)
}

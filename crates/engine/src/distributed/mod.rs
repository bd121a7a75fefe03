//! One exact answer, divided among the processes of a cluster.
//!
//! The driver tells a [`Cluster`] which steps to run and what to shuffle between them. That only moves opaque
//! messages to and from [`perform`], and knows nothing of metrics.
//!
//! 1. Each mapper counts its rows into parcels, and the driver cuts the scores between reducers.
//! 2. Each reducer adds up its parcels, and the driver lays out what weight lies above each.
//! 3. *Passes* over the same parcels fold, search, trace or save each reducer's stretch. The driver joins those.
//! 4. For what a tally cannot give, the mappers' rows travel: to the reducer of each of their scores for their
//!    ranks, and to that of their cluster or user.
//!
//! A cluster may compute a mapper again at any time, and get other rows. So whatever a task reports comes with
//! checksums of what it was made from, which must add up to those of the mappers' summaries. An answer is thus of
//! exactly the rows that were summarized, each once. Otherwise there is none, and the caller starts again.

mod cluster;
mod driver;
mod job;
mod layout;
mod summary;
mod tasks;

pub use bineval_core::distributed::{Kind, Letter};
use bineval_core::distributed::{decode, encode};
use bineval_model::Error;

pub use self::cluster::{Cluster, Records};
pub use self::driver::{Outcome, Venue, compare, evaluate, find_thresholds, trace_curves};
pub use self::tasks::perform;

pub type Message = Vec<u8>;

fn read<T: serde::de::DeserializeOwned>(message: &[u8]) -> Result<T, Error> {
    decode(message).map_err(Error::from)
}

fn write(message: &impl serde::Serialize) -> Result<Message, Error> {
    encode(message).map_err(Error::from)
}

//! What the driver needs of Spark.

use std::ops::RangeInclusive;

use bineval_model::Error;

use super::{Kind, Message};

/// The cluster's number for a lazy table of messages, each with its [`Kind`] and its key.
#[derive(Clone, Copy)]
pub struct Records(pub usize);

/// A `step` is a message for [`super::perform`], which is called once for each key in each partition.
pub trait Cluster {
    /// How many tasks it can run at once.
    fn workers(&mut self) -> Result<usize, Error>;

    /// How much bulk the driver may ask for at once.
    fn page_bytes(&mut self) -> Result<usize, Error>;

    /// Gives the step each partition of the caller's table, as an Arrow IPC stream whose key is its number.
    fn read_table(&mut self, step: Message) -> Result<Records, Error>;

    /// Gives the step each of `tasks`, as a partition whose key is its number.
    fn read_files(&mut self, step: Message, tasks: Vec<Message>) -> Result<Records, Error>;

    fn perform(&mut self, records: Records, step: Message) -> Result<Records, Error>;

    fn select(&mut self, records: Records, kinds: RangeInclusive<Kind>) -> Result<Records, Error>;

    fn select_keys(&mut self, records: Records, keys: RangeInclusive<u64>) -> Result<Records, Error>;

    /// Brings the messages of each key together, in the order of their kinds. The keys are below `keys`.
    fn shuffle(&mut self, records: &[Records], keys: usize) -> Result<Records, Error>;

    /// They are computed only once from now on, unless an executor is lost. The caller releases what the driver does not.
    fn keep(&mut self, records: Records) -> Result<(), Error>;

    fn release(&mut self, records: Records) -> Result<(), Error>;

    /// In the order of their keys.
    fn collect(&mut self, records: Records) -> Result<Vec<(u64, Message)>, Error>;

    /// The messages, in no order. If they are many, the step first merges them into a few.
    fn collect_merged(&mut self, records: Records, step: Message) -> Result<Vec<Message>, Error>;
}

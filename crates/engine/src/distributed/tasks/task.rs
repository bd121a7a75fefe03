//! What every step works with.

use bineval_core::distributed::Outbox;
use bineval_model::{Error, Target};
use serde::Serialize;

use crate::aggregator::Setup;
use crate::distributed::job::Studies;
use crate::distributed::layout::Layout;
use crate::distributed::{Kind, write};

pub(super) struct Task {
    pub(super) setup: Setup,
    /// The target of a search for a threshold.
    pub(super) target: Option<Target>,
    /// It is empty until the reducers have added up their parcels.
    pub(super) layout: Layout,
    /// The number of this mapper or reducer.
    pub(super) key: usize,
}

impl Task {
    pub(super) fn studies(&self) -> Studies {
        Studies::of(&self.setup.job)
    }

    pub(super) fn reply(&self, reply: &impl Serialize, outbox: &mut Outbox) -> Result<(), Error> {
        Ok(outbox.send(Kind::Reply, self.key, write(reply)?)?)
    }
}

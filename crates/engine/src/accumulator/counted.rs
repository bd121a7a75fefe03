//! What an accumulator has counted. Others that share its memory may make it spill at any time.

use bineval_model::{Error, ErrorKind};

use crate::aggregator::{Aggregator, Setup};

#[derive(Default)]
pub(super) struct Counted {
    /// It is made for the first rows.
    pub(super) aggregator: Option<Aggregator>,
    /// The spill file has failed, so that some rows may be uncounted.
    pub(super) failure: Option<Error>,
}

impl Counted {
    pub(super) fn spill_if_needed(&mut self) {
        if let (Some(aggregator), None) = (&mut self.aggregator, &self.failure) {
            self.failure = aggregator.spill_if_needed().err();
        }
    }

    pub(super) fn change(
        &mut self,
        setup: &Setup,
        change: impl FnOnce(&mut Aggregator) -> Result<(), Error>,
    ) -> Result<(), Error> {
        self.failure.clone().map_or(Ok(()), Err)?;
        let outcome = change(self.aggregator_on(setup)?);
        self.failure = outcome.clone().err().filter(|error| error.kind() == ErrorKind::Resource);
        outcome
    }

    pub(super) fn aggregator_on(&mut self, setup: &Setup) -> Result<&mut Aggregator, Error> {
        // Its stores keep the cancellation that they are made with, which must not outlive this call.
        let lasting = || Aggregator::new(Setup { cancellation: Default::default(), ..setup.clone() });
        let aggregator = self.aggregator.take().map_or_else(lasting, Ok)?;
        let aggregator = self.aggregator.insert(aggregator);
        aggregator.setup = setup.clone();
        Ok(aggregator)
    }
}

//! For the Python package: columns in memory as the input, and a way to stop a read.
//!
//! None of this is part of the stable interface.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use bineval_loader::Table;

use crate::{Error, Files};

#[doc(hidden)]
impl Files {
    /// The places of the columns that would be read.
    pub fn columns_among(&self, names: &[String]) -> Result<Vec<usize>, Error> {
        self.request.columns_among(names).map_err(Error::new)
    }

    /// Reads this instead of the inputs.
    pub fn table(mut self, table: Table) -> Self {
        self.request.inputs.clear();
        self.request.table = Some(table.into());
        self
    }

    /// Once `stop` is set, the next batch of rows is an error, and no state is saved.
    pub fn until(mut self, stop: Arc<AtomicBool>) -> Self {
        self.request.stop = stop;
        self
    }
}

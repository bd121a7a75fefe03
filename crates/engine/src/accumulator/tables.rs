//! Tables as an accumulator's batches, whose labels and missing values are read as those of a file are.

use std::io::Read;

use bineval_core::provenance::Provenance;
use bineval_core::{KeyedRows, SliceIndex};
use bineval_loader::{Input, MemoryTable, ReadOptions, Sink};
use bineval_model::request::Columns;
use bineval_model::{Cancellation, Error};

use super::Accumulator;
use crate::aggregator::Setup;
use crate::usage_error;

impl Accumulator {
    /// Adds all of the rows or none. The table is read once to check it, which can be cancelled, and again to count it.
    pub fn add_table(
        &mut self,
        table: MemoryTable,
        mut columns: Columns,
        cancellation: &Cancellation,
    ) -> Result<(), Error> {
        if columns.positive.is_none() {
            columns.positive.clone_from(&self.classes.positive);
            columns.one_vs_rest = self.classes.one_vs_rest;
        }
        let setup = self.aggregator.setup.clone();
        let input = Input::Table(table);
        let mut options = ReadOptions {
            columns,
            earlier_classes: self.classes.clone(),
            ..setup.runtime.read_options(&setup.job, cancellation)
        };
        let checking = EachBatch { setup: &setup, take: |_: KeyedRows| Ok(()) };
        let (summary, provenance) =
            setup.runtime.run(|| bineval_loader::load(&input, &options, &checking))?;
        self.classes.check_merge(&provenance.classes)?;
        self.expect_weights(options.columns.weight.is_some())?;

        options.cancellation = Cancellation::default();
        let rows_before = self.rows();
        self.change_counts(|aggregator| {
            let counting = EachBatch { setup: &setup, take: |rows: KeyedRows| aggregator.add_rows(rows) };
            setup.runtime.run(|| bineval_loader::load(&input, &options, &counting))
        })?;
        self.name_own_rows(self.rows() - rows_before);
        self.rows_dropped += summary.rows_dropped;
        self.classes.merge(&provenance.classes);
        Ok(())
    }
}

struct EachBatch<'a, F> {
    setup: &'a Setup,
    take: F,
}

impl<F: Fn(KeyedRows) -> Result<(), Error> + Sync> Sink for EachBatch<'_, F> {
    fn slice_index(&self) -> &SliceIndex {
        &self.setup.slice_index
    }

    fn take_rows(&self, rows: KeyedRows, _: Option<f64>) -> Result<(), Error> {
        (self.take)(rows)
    }

    fn take_state(&self, _: &mut dyn Read, _: Option<f64>) -> Result<Option<Provenance>, Error> {
        Err(usage_error("a state is merged, not added as rows"))
    }
}

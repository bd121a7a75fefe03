//! Tables and streams as an accumulator's batches, whose labels and missing values are read as those of a file are.

use std::io::Read;

use bineval_core::provenance::{Classes, Provenance};
use bineval_core::{KeyedRows, SliceIndex};
use bineval_loader::{Input, ReadOptions, Sink};
use bineval_model::parameter::JOIN;
use bineval_model::request::Columns;
use bineval_model::{Cancellation, Error};

use super::{Accumulator, RowLog, Shape};
use crate::aggregator::Setup;
use crate::usage_error;

impl Accumulator {
    /// `columns`, with the accumulator's own scores and keys where it names none.
    pub fn completed(&self, columns: Columns) -> Columns {
        Shape::of(&columns).or(&self.shape).fill(columns)
    }

    /// Adds all of the rows or none. The scores and keys that `columns` does not name are the accumulator's own.
    ///
    /// It can be cancelled until the last row has been checked.
    pub fn add_table(
        &mut self,
        input: &Input,
        mut columns: Columns,
        cancellation: &Cancellation,
    ) -> Result<(), Error> {
        if columns.mentions_a_join() {
            return Err(usage_error(format!("an accumulator cannot do {JOIN}: join each batch first")));
        }
        if columns.has_two_samples() || columns.save_state.is_some() {
            return Err(usage_error("a batch can neither have a second sample nor save a state"));
        }
        super::shape::refuse_row_costs(&columns)?;
        if columns.positive.is_none() {
            columns.positive.clone_from(&self.classes.positive);
            columns.one_vs_rest = self.classes.one_vs_rest;
        }
        let offered = Shape::of(&columns).or(&self.shape);
        let setup = self.setup_for_batch(&offered, columns.weight.is_some())?;
        let shape = self.shape_beside(&offered);
        let options = ReadOptions {
            columns: shape.fill(columns),
            earlier_classes: self.classes.clone(),
            ..setup.runtime.read_options(&setup.job, cancellation)
        };
        bineval_loader::check(&options.columns)?;
        let (rows_before, slices_before) = (self.rows(), setup.slice_index.count());
        let added = self.check_and_add(input, options, &shape, &setup);
        let (rows_dropped, classes) = added.inspect_err(|_| setup.slice_index.truncate(slices_before))?;
        (self.setup, self.shape) = (setup, shape);
        self.name_own_rows(self.rows() - rows_before);
        self.rows_dropped += rows_dropped;
        self.classes.merge(&classes);
        Ok(())
    }

    /// Returns how many rows were dropped, and the classes of the others.
    fn check_and_add(
        &mut self,
        input: &Input,
        mut options: ReadOptions,
        shape: &Shape,
        setup: &Setup,
    ) -> Result<(u64, Classes), Error> {
        // A second read of a large table takes less than a copy of it would.
        let is_read_twice = matches!(input, Input::Table(table) if self.counts_at_once(shape, table.rows()));
        let staged = RowLog::new(&setup.runtime.memory);
        let checking = EachBatch {
            setup,
            take: |rows: KeyedRows| {
                if is_read_twice { Ok(()) } else { staged.add(rows, setup.job.head.weighted) }
            },
        };
        let check = || bineval_loader::load(input, &options, &checking);
        let (summary, provenance) = match input {
            // Its producer may be waiting for another accumulator, which has the same threads.
            Input::Batches(_) => setup.runtime.run_on_new_threads(check)?,
            _ => setup.runtime.run(check),
        }?;
        // A stream may have ended while nobody was waiting for it any more.
        options.cancellation.check()?;
        self.classes.check_merge(&provenance.classes)?;
        if is_read_twice {
            options.cancellation = Cancellation::default();
            self.counts.add(setup, |aggregator| {
                let counting = EachBatch { setup, take: |rows: KeyedRows| aggregator.add_rows(rows) };
                setup.runtime.run(|| bineval_loader::load(input, &options, &counting)).map(drop)
            })?;
        } else {
            self.add_staged(staged, shape, setup)?;
        }
        Ok((summary.rows_dropped, provenance.classes))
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

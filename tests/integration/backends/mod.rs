//! The GPU backend, against the same oracle as the exact method on the CPU.

mod binned;
mod commands;
mod exact;
mod faults;

use std::sync::Arc;

use bineval::{Backend, Evaluation, Method, Options};
use bineval_engine::{RunContext, arrays};
use bineval_gpu::{Adapter, Device, Error, Tuning};
use bineval_model::{Interface, Request};
use bineval_oracle::Settings;
use bineval_tests::data::Rows;
use bineval_tests::strategies::{Recipe, recipes, seeded, settings};
use proptest::test_runner::TestRunner;

/// `None` skips the test.
fn device(tuning: Tuning) -> Option<Arc<Device>> {
    match Adapter::choose(None) {
        Err(Error::NoAdapter) => {
            crate::skip("there is no GPU adapter");
            None
        }
        adapter => Some(Device::open(adapter.unwrap(), tuning).unwrap()),
    }
}

/// Small limits stand in for billions of rows: uploads of under 1,000 rows, a drain after every few, and room for 7
/// tables in buffers of 2.
fn cramped() -> Tuning {
    Tuning {
        slot_bytes: 4096,
        readers: 3,
        rows_per_drain: 9000,
        shelf_bytes: 2 << 18,
        table_bytes: 7 << 18,
        busy_side_rows: 2,
        ..Tuning::default()
    }
}

/// One that uses subgroups if the adapter has them, and one that does not.
fn devices(tuning: Tuning) -> impl Iterator<Item = Arc<Device>> {
    [true, false].into_iter().filter_map(move |uses_subgroups| device(Tuning { uses_subgroups, ..tuning }))
}

fn on(device: &Arc<Device>) -> RunContext {
    RunContext { device: Some(device.clone()), ..RunContext::default() }
}

fn evaluate(device: &Arc<Device>, rows: &Rows, options: Options, method: Method) -> Evaluation {
    let request = Request::of_options(&options.backend(Backend::Gpu).method(method));
    arrays::evaluate(rows.batch(), request, &on(device)).unwrap().worded_for(Interface::Rust)
}

fn for_each_case(cases: u32, most_rows: usize, test: impl Fn(Recipe, Settings)) {
    let run = |(recipe, settings)| {
        test(recipe, settings);
        Ok(())
    };
    TestRunner::new(seeded(cases)).run(&(recipes(most_rows), settings()), run).unwrap();
}

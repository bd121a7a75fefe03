//! What a device cannot do, or fails to, is an error.

use bineval::{Accumulator, Backend, Method, Options};
use bineval_core::binned::{Bins, Grid};
use bineval_core::memory::MemoryPool;
use bineval_core::tally::Tally;
use bineval_gpu::{BinnedCounter, Counts, Error, ExactCounter, Host, Tuning};
use bineval_tests::data::Rows;
use bineval_tests::refusal::assert_error;
use bineval_tests::shapes::Shape;

use super::{cramped, device};

fn ignore(counts: Counts) -> Result<(), bineval_core::Error> {
    counts.for_each(drop);
    Ok(())
}

#[test]
fn a_lost_device_is_an_error_from_then_on() {
    let Some(device) = device(cramped()) else { return };
    let rows = Rows::draw(Shape::Uniform, 10_000, 0).narrowed(true);
    let pool = MemoryPool::unlimited();
    let host = Host { tally: &Tally::new(false, &pool), count: &|_| Ok(()) };
    let mut binned =
        BinnedCounter::new(device.clone(), &Grid::new(&Default::default(), Bins::FINE), &pool).unwrap();
    let mut exact = ExactCounter::new(device.clone(), &pool);
    binned.count(rows.batch(), None, ignore).unwrap();
    exact.count(rows.batch(), host).unwrap();
    device.destroy();
    for _ in 0..2 {
        for outcome in [exact.flush(host), binned.flush(ignore), binned.count(rows.batch(), None, ignore)] {
            assert!(matches!(outcome, Err(Error::Lost(_))), "{outcome:?}");
        }
    }
}

#[test]
fn a_row_that_the_device_does_not_count_is_a_miscount() {
    // The shaders take these bits for padding. A batch with a NaN is refused before it comes this far.
    let mut rows = Rows::draw(Shape::Uniform, 100, 0).narrowed(true);
    rows.narrow_scores.as_mut().unwrap()[7] = f32::from_bits(u32::MAX);
    let pool = MemoryPool::unlimited();
    let host = Host { tally: &Tally::new(false, &pool), count: &|_| Ok(()) };
    let mut outcomes = Vec::new();
    for (bins, slices) in [(Bins::FINE, None), (Bins::COARSE, Some(&[1; 100][..]))] {
        let Some(device) = device(cramped()) else { return };
        let mut binned = BinnedCounter::new(device, &Grid::new(&Default::default(), bins), &pool).unwrap();
        binned.count(rows.batch(), slices, ignore).unwrap();
        outcomes.push(binned.flush(ignore));
    }
    let mut exact = ExactCounter::new(device(cramped()).unwrap(), &pool);
    exact.count(rows.batch(), host).unwrap();
    outcomes.push(exact.flush(host));
    for outcome in outcomes {
        assert!(matches!(outcome, Err(Error::Miscount { sent: 100, counted: 99 })), "{outcome:?}");
    }
}

#[test]
fn an_accumulator_refuses_what_the_gpu_cannot_do_and_carries_on() {
    let Some(_) = device(Tuning::default()) else { return };
    let mut accumulator =
        Accumulator::new(&Options::new().backend(Backend::Gpu).method(Method::Exact)).unwrap();
    let labels = [false, true];
    assert_error(accumulator.update_weighted(&labels, &[0.1_f32, 0.9], &[1.0; 2]), &["`weight`"]);
    assert_error(accumulator.update(&labels, &[0.1_f64, 0.9]), &["`Method::Binned`"]);
    accumulator.update(&labels, &[0.1_f32, 0.9]).unwrap();
    assert_eq!(
        accumulator.report().unwrap(),
        bineval::evaluate(&labels, &[0.1_f32, 0.9], &Options::new()).unwrap()
    );
}

//! Cancelled work stops with an error of its own kind, in the folds as in the count, and loses nothing.

use bineval::{ErrorKind, Options};
use bineval_core::Error;
use bineval_core::memory::MemoryPool;
use bineval_cpu::{Evaluator, ExactCounter, Isa, Slices, Workspace};
use bineval_engine::{Accumulator, RunContext, arrays};
use bineval_model::{Cancellation, CurveKind, Interface, Request};
use bineval_tests::data::Rows;
use bineval_tests::shapes::Shape;

fn cancelled() -> Cancellation {
    let cancellation = Cancellation::default();
    cancellation.cancel();
    cancellation
}

#[test]
fn a_count_stops() {
    let rows = Rows::draw(Shape::Uniform, 2 * arrays::FEW_ROWS, 1);
    let context = RunContext { cancellation: cancelled(), ..RunContext::default() };
    let error = arrays::evaluate(rows.batch(), Request::default(), &context).err().unwrap();
    assert_eq!(error.kind(), ErrorKind::Cancelled);
}

#[test]
fn a_curve_stops_at_the_next_ranges() {
    let rows = Rows::draw(Shape::AnyBits, 20_000, 1).narrowed(true);
    let mut counter = ExactCounter::new(false, &MemoryPool::unlimited(), Isa::best());
    counter.count(rows.batch()).unwrap();
    let cancellation = Cancellation::default();
    let settings = Default::default();
    let evaluator = Evaluator::new(&settings, Isa::best(), cancellation.clone());
    let mut points = 0;
    let view = counter.tally().view();
    let traced = evaluator.trace(&evaluator.plan(&view).unwrap(), &view, CurveKind::Roc, None, |stretch| {
        points += stretch.len();
        if points > 100 {
            cancellation.cancel();
        }
        Ok(())
    });
    assert!(matches!(traced, Err(Error::Cancelled(_))));
    assert!((100..10_000).contains(&points), "{points} points were traced");
}

#[test]
fn slices_are_not_gathered() {
    let rows = Rows::draw(Shape::Uniform, 1000, 1);
    let mut slices = Slices::new(&Workspace { pool: MemoryPool::unlimited(), cancellation: cancelled() });
    slices.add(rows.batch(), &Vec::from_iter(1..=1000)).unwrap();
    let visited = slices.map(bineval_core::RowCounts::of(rows.batch()), |_, _| Ok(()));
    assert!(matches!(visited, Err(Error::Cancelled(_))));
}

#[test]
fn an_accumulator_is_whole_after_a_report_or_a_save_was_stopped() {
    let rows = Rows::draw(Shape::Uniform, 1000, 1);
    let mut accumulator = Accumulator::new(Request::of_options(&Options::new()), false).unwrap();
    accumulator.add(rows.batch()).unwrap();
    assert_eq!(
        accumulator.report(Default::default(), &cancelled()).err().unwrap().kind(),
        ErrorKind::Cancelled
    );
    assert_eq!(accumulator.save(Vec::new(), &cancelled()).unwrap_err().kind(), ErrorKind::Cancelled);
    let report =
        accumulator.report(Default::default(), &Cancellation::default()).unwrap().worded_for(Interface::Rust);
    let expected = bineval::evaluate(&rows.labels, &rows.scores, &Options::new()).unwrap();
    assert_eq!(report.results[0].metric(bineval::Metric::RocAuc), expected.metric(bineval::Metric::RocAuc));
}

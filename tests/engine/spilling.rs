//! Tallies far over their budget, in each form that rows take on disk.

use bineval_core::memory::MemoryPool;
use bineval_cpu::{ExactCounter, Isa};
use bineval_tests::check::{
    accumulate, assert_matches, evaluation_of, everything, expected, options, update,
};
use bineval_tests::data::Rows;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::{recipes, seeded};
use proptest::prelude::*;
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

/// Float32 or not, and the weights.
const FORMS: [(bool, Option<Weights>); 5] = [
    (true, None),
    (true, Some(Weights::Downsampled)),
    (true, Some(Weights::Float32)),
    (false, None),
    (false, Some(Weights::Ordinary)),
];

fn counter(batches: &[Rows], bytes: usize) -> (ExactCounter, MemoryPool) {
    let pool = MemoryPool::new(bytes, None);
    (ExactCounter::new(batches[0].weights.is_some(), &pool, Isa::best()), pool)
}

#[track_caller]
fn assert_counted(counter: &mut ExactCounter, batches: &[Rows]) {
    let found = evaluation_of(counter, &everything(), Isa::best());
    assert_matches(&found, &expected(batches, &everything()), "spilled");
}

/// Empties the buffers after each batch, so that even a few rows spill. Returns the bytes written.
#[track_caller]
fn spill_and_check(batches: &[Rows], bytes: usize) -> u64 {
    let (mut counter, pool) = counter(batches, bytes);
    for rows in batches {
        counter.count(rows.batch()).unwrap();
        counter.tally().spill_if_needed().unwrap();
    }
    assert_counted(&mut counter, batches);
    pool.spill_file_bytes()
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 50, ..seeded(60) })]

    #[test]
    fn every_shape_spills_to_the_same_answer(recipe in recipes(4000), parts in 1..40usize, bytes in 0..2usize) {
        let rows = recipe.make();
        let has_weight = rows.weights.as_ref().is_none_or(|weights| weights.iter().any(|&weight| weight > 0.0));
        assert_eq!(spill_and_check(&rows.split(parts, recipe.seed), bytes) > 0, has_weight);
    }
}

#[test]
fn rows_within_the_budget_stay_in_memory() {
    assert_eq!(spill_and_check(&[Rows::draw(Shape::Uniform, 2000, 1)], 1 << 20), 0);
}

#[test]
fn float32_spills_as_lists_and_as_tables() {
    let rows = Rows::draw(Shape::OnePage, 300_000, 1).narrowed(true);
    let (list, table) = (rows.slice(0..20_000), rows.slice(20_000..300_000));
    assert_eq!(spill_and_check(std::slice::from_ref(&list), 0), 2 * 20_000);
    let bytes = spill_and_check(&[table, list], 0);
    assert!((1 << 18..2 * 300_000).contains(&bytes), "{bytes} bytes hold no table");
}

#[test]
fn a_page_with_nearly_all_rows_is_read_back_in_ranges() {
    for weights in [None, Some(Weights::Ordinary)] {
        // Moved off the edge of a page, and onto a threshold.
        let mut crowd = Rows::draw(Shape::LastBits(30), 300_000, 1).weighted(weights, 1);
        crowd.scores.iter_mut().for_each(|score| *score += 0.252);
        let mut batches = crowd.split(7, 1);
        batches.push(Rows::draw(Shape::OnePage, 3000, 2).narrowed(true).weighted(weights, 2));
        batches.push(Rows::draw(Shape::Uniform, 100, 3).weighted(weights, 3));
        assert!(spill_and_check(&batches, 100_000) > 8 * 250_000);
    }
}

#[test]
fn one_key_may_span_many_runs_and_ranges() {
    for (float32, weights) in FORMS {
        // Enough rows differ that runs are not collapsed.
        let mut rows = Rows::draw(Shape::OnePage, 400_000, 1);
        rows.scores.chunks_mut(3).for_each(|three| three.iter_mut().skip(1).for_each(|score| *score = 0.752));
        let mut batches = rows.narrowed(float32).weighted(weights, 1).split(20, 1);
        batches.push(Rows::new([(true, 0.752); 1000]).narrowed(float32).weighted(weights, 2));
        assert!(spill_and_check(&batches, 1000) > 0);
    }
}

#[test]
fn short_runs_on_disk_are_joined() {
    for ((float32, weights), row_bytes) in FORMS.into_iter().zip([2, 2, 8, 8, 16]) {
        let rows = Rows::draw(Shape::OnePage, 6000, 1).narrowed(float32).weighted(weights, 1);
        assert!(spill_and_check(&rows.split(100, 1), 0) > row_bytes * 6000, "no row was written twice");
    }
    assert!(spill_and_check(&Rows::draw(Shape::Ties(2), 6000, 1).split(100, 1), 0) > 0);
}

#[test]
fn threads_spill_while_others_count() {
    let threads = ThreadPoolBuilder::new().num_threads(4).build().unwrap();
    for (float32, weights) in FORMS {
        let rows = Rows::draw(Shape::CloseLogits, 80_000, 1).narrowed(float32).weighted(weights, 1);
        let batches = rows.split(200, 1);
        let (mut counter, pool) = counter(&batches, 4000);
        threads.install(|| batches.par_iter().for_each(|rows| counter.count(rows.batch()).unwrap()));
        assert!(pool.spill_file_bytes() > 0);
        assert_counted(&mut counter, &batches);
    }
}

#[test]
fn an_accumulator_that_has_spilled_takes_more_rows_after_a_report() {
    for (float32, weights) in FORMS {
        let rows = Rows::draw(Shape::OnePage, 30_000, 1).narrowed(float32).weighted(weights, 1);
        let batches = rows.split(3, 1);
        let mut accumulator = accumulate(&[], &options(&everything()).memory(10_000).threads(3));
        for (index, rows) in batches.iter().enumerate() {
            update(&mut accumulator, rows).unwrap();
            let expected = expected(&batches[..=index], &everything());
            assert_matches(&accumulator.report().unwrap(), &expected, &format!("batch {index}"));
        }
    }
}

//! The same answer as the oracle, whatever the scores and however the rows arrive.

use bineval::Metric;
use bineval_oracle::Settings;
use bineval_tests::check::{
    accumulate, assert_every_isa_matches, assert_matches, everything, expected, options, update,
};
use bineval_tests::data::Rows;
use bineval_tests::shapes::{Shape, Weights};
use bineval_tests::strategies::{Recipe, few_rows, recipes, seeded, settings};
use proptest::prelude::*;

proptest! {
    #![proptest_config(seeded(600))]

    #[test]
    fn a_few_awkward_rows(rows in few_rows(), settings in settings()) {
        assert_every_isa_matches(&[rows], &settings, "a few rows");
    }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn any_shape_weights_and_settings(recipe in recipes(3000), mut settings in settings()) {
        let rows = recipe.make();
        // A threshold on a score, and just beside it, tells >= from >.
        let score = rows.scores[0];
        settings.thresholds.extend([score, score.next_up(), score.next_down()]);
        assert_every_isa_matches(&[rows], &settings, "one batch");
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn any_order_and_split(recipe in recipes(3000), parts in 1..20usize, settings in settings()) {
        let rows = recipe.make();
        let expected = expected(std::slice::from_ref(&rows), &settings);
        for (order, rows) in [("sorted", rows.sorted()), ("shuffled", rows.shuffled(recipe.seed))] {
            let mut accumulator = accumulate(&rows.split(parts, recipe.seed), &options(&settings));
            assert_matches(&accumulator.report().unwrap(), &expected, order);
        }
    }

    #[test]
    fn batches_of_both_widths(recipe in recipes(3000), narrow in any::<[bool; 4]>(), settings in settings()) {
        let parts = Recipe { float32: false, ..recipe }.make().split(narrow.len(), recipe.seed);
        let batches: Vec<_> = parts.into_iter().zip(narrow).map(|(rows, narrow)| rows.narrowed(narrow)).collect();
        assert_every_isa_matches(&batches, &settings, "both widths");
    }

    #[test]
    fn merges_add_rows_and_keep_their_source(
        recipe in recipes(3000),
        narrow in any::<[bool; 4]>(),
        settings in settings(),
    ) {
        let parts = recipe.make().split(narrow.len(), recipe.seed);
        let parts: Vec<_> = parts.into_iter().zip(narrow).map(|(rows, narrow)| rows.narrowed(narrow)).collect();
        let [mut a, mut b, mut c, mut d] = [0, 1, 2, 3].map(|i| accumulate(&parts[i..=i], &options(&settings)));
        a.merge(&mut b).unwrap();
        d.merge(&mut c).unwrap();
        d.merge(&mut a).unwrap();
        assert_matches(&d.report().unwrap(), &expected(&parts, &settings), "the merge");
        if a.rows() > 0 {
            assert_matches(&a.report().unwrap(), &expected(&parts[..2], &settings), "its source");
        }
    }

    #[test]
    fn rows_can_follow_a_report(recipe in recipes(3000), settings in settings()) {
        let parts = [0, 1, 2].map(|step| Recipe { seed: recipe.seed + step, ..recipe }.make());
        let mut accumulator = accumulate(&[], &options(&settings));
        for (last, rows) in parts.iter().enumerate() {
            update(&mut accumulator, rows).unwrap();
            assert_matches(&accumulator.report().unwrap(), &expected(&parts[..=last], &settings), "so far");
        }
    }

    #[test]
    fn the_functions_on_slices(recipe in recipes(3000), settings in settings()) {
        let rows = Recipe { weights: None, ..recipe }.make();
        let settings = Settings { beta: None, costs: None, ..settings };
        let found = match &rows.narrow_scores {
            Some(scores) => through_slices(&rows.labels, scores, &settings),
            None => through_slices(&rows.labels, &rows.scores, &settings),
        };
        assert_matches(&found, &expected(&[rows], &settings), "slices");
    }
}

/// The full report, once the two shortcuts are seen to agree with it.
fn through_slices<S: bineval::Score>(
    labels: &[bool],
    scores: &[S],
    settings: &Settings,
) -> bineval::Evaluation {
    let found = bineval::evaluate(labels, scores, &options(settings)).unwrap();
    assert_eq!(bineval::roc_auc(labels, scores).unwrap(), found.metric(Metric::RocAuc));
    for point in &found.thresholds {
        assert_eq!(bineval::confusion(labels, scores, point.threshold).unwrap(), *point);
    }
    found
}

#[test]
fn any_number_of_threads() {
    for (shape, float32, weights) in [
        (Shape::Skewed, true, None),
        (Shape::LastBits(24), false, None),
        (Shape::Ties(1000), false, Some(Weights::Ordinary)),
    ] {
        // Threads share a batch only when it has several stripes.
        let batches = [Rows::draw(shape, 800_000, 1).narrowed(float32).weighted(weights, 1)];
        let expected = expected(&batches, &everything());
        for threads in [1, 3, 16] {
            // A pool of the caller's, since the option never gives more threads than there are cores.
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            let found = pool.install(|| accumulate(&batches, &options(&everything())).report().unwrap());
            assert_matches(&found, &expected, &format!("{shape:?} on {threads} threads"));
        }
    }
}

#[test]
fn the_largest_floats_stay_apart_from_the_infinities() {
    let scores = [f64::NEG_INFINITY, f64::MIN, f64::MAX.next_down(), f64::MAX, f64::INFINITY];
    let rows = Rows::new([false, true, false, true, false].into_iter().zip(scores));
    assert_every_isa_matches(&[rows], &Settings { thresholds: scores.to_vec(), ..everything() }, "largest");
}
